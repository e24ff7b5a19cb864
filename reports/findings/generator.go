package findings

import (
	"fmt"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/record"
)

// Undelivered says how the load fell short of its profile, or returns "" if it did not: sending was over 3 s late, or
// over one record in a thousand is missing. The scenario's own broker outages excuse lateness.
func Undelivered(run *record.Run) string {
	const lateSeconds, missingShare = 3, 0.001
	delivery := run.Delivery
	outage := run.Setup.OutageSeconds(0, run.Seconds)
	switch {
	case float64(delivery.Scheduled-delivery.Acknowledged) > missingShare*float64(delivery.Scheduled):
		return fmt.Sprintf("the broker acknowledged %s of the %s scheduled",
			words.Number(delivery.Acknowledged), words.Count(delivery.Scheduled, "record"))
	case delivery.MaxBehindSeconds > lateSeconds+outage:
		return "sending fell " + words.Seconds(delivery.MaxBehindSeconds) + " behind its timetable"
	}
	return ""
}

func generatorBehind(s *study) *record.Finding {
	shortfall := Undelivered(s.Run)
	if shortfall == "" || s.CutShort != "" {
		return nil
	}
	return &record.Finding{
		Message:  "The load generator did not keep to the profile, so the consumers met a different load.",
		Evidence: words.Capital(shortfall) + ".",
		Advice:   "Run on a machine with more CPU to spare, lower the rate or the record size, or use --env sim.",
		To:       s.Seconds,
	}
}
