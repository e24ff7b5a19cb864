package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// The bounds of what a stored record may claim, each far above real use.
const (
	maxSeconds = 10 * 365 * 24 * 3600
	maxBucket  = 2000
)

// Validate says why a record that was read from a file cannot be judged or drawn.
func (r *Run) Validate() error {
	switch {
	case r.Scenario == "" || r.Env == "" || r.Timeline == nil || r.Setup.Seconds <= 0:
		return errors.New("not the record of a run: it needs scenario, env, timeline and setup")
	case r.Seconds < 0 || max(r.Seconds, r.Setup.Seconds) > maxSeconds:
		return errors.New("seconds is out of range")
	case !slices.IsSortedFunc(r.Timeline, func(a, b Sample) int { return cmp.Compare(a.T, b.T) }):
		return errors.New("timeline is not in order of time")
	case !slices.IsSortedFunc(r.Intervals, func(a, b Interval) int { return cmp.Compare(a.To, b.To) }):
		return errors.New("intervals are not in order of time")
	case !r.Unfinished.valid():
		return errors.New("unfinished is not a histogram of waits")
	}
	for name, steps := range r.Replicas.All() {
		if !slices.IsSortedFunc(*steps, func(a, b Step) int { return cmp.Compare(a.T, b.T) }) {
			return fmt.Errorf("replicas.%s is not in order of time", name)
		}
	}
	for i, interval := range r.Intervals {
		if n := len(interval.End); n > len(r.Partitions) ||
			len(interval.Start) != n || len(interval.Committed) != n || len(interval.PeakLag) != n {
			return fmt.Errorf("intervals[%d] does not list each partition once", i)
		}
		if !interval.Waits.valid() {
			return fmt.Errorf("intervals[%d].waits is not a histogram of waits", i)
		}
	}
	return nil
}

func (h *Histogram) valid() bool {
	return h.First >= 0 && h.First <= maxBucket-len(h.Counts) && !slices.ContainsFunc(h.Counts, func(n int64) bool { return n < 0 })
}

// All returns each count by its key in result.json.
func (r *Replicas) All() map[string]*Steps {
	return map[string]*Steps{
		"needed": &r.Needed, "desired": &r.Desired, "running": &r.Running, "ready": &r.Ready, "assigned": &r.Assigned,
	}
}
