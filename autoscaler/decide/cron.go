package decide

import (
	"time"
	_ "time/tzdata" // The controller's image holds nothing but the binary.

	"github.com/robfig/cron/v3"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// CronTrigger asks for a fixed count inside a recurring window.
type CronTrigger struct {
	Replicas int

	location   *time.Location
	start, end cron.Schedule
}

// cronSpan caches a stretch of time that lies wholly inside or outside the window: finding one takes microseconds.
type cronSpan struct {
	of          *CronTrigger
	from, until time.Time
	inside      bool
}

func newCronTrigger(params api.Params, path string, faults *api.FieldErrors) *CronTrigger {
	path += ".metadata."
	schedule := func(key string) cron.Schedule {
		parsed, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(params.Text(key) + " ")
		if err != nil {
			faults.Addf(path+key, "%q is not a five-field cron schedule: %v", params.Text(key), err)
		}
		return parsed
	}
	c := &CronTrigger{Replicas: int(params.Number("desiredReplicas")), start: schedule("start"), end: schedule("end")}
	var err error
	if c.location, err = time.LoadLocation(params.Text("timezone")); err != nil {
		faults.Addf(path+"timezone", "%q is not an IANA time zone, such as Europe/Paris", params.Text("timezone"))
	}
	if params.Text("start") == params.Text("end") {
		faults.Addf(path+"end", "must differ from start")
	}
	if c.Replicas == 0 {
		faults.Addf(path+"desiredReplicas", "must not be 0")
	}
	return c
}

// measure is inside the window when the next start is not earlier than the next end.
func (c *CronTrigger) measure(t *Trigger, span *cronSpan, now time.Time, d *Decision) Metric {
	if span.of != c || now.Before(span.from) || !now.Before(span.until) {
		start, end := c.start.Next(now.In(c.location)), c.end.Next(now.In(c.location))
		*span = cronSpan{of: c, from: now, until: start}
		if !start.Before(end) {
			span.until, span.inside = end, now.After(start) || now.Before(end)
		}
	}
	if !span.inside {
		return Metric{Rule: d.note(t, RuleCron, "outside its window")}
	}
	value := float64(max(0, c.Replicas))
	return Metric{Value: value, Active: true, Rule: d.note(t, RuleCron, "inside its window, which asks for %v", value)}
}
