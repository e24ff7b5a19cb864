package figures

import (
	"math"

	"github.com/lagrig/lagrig/reports/record"
)

// Elasticity measures how ready replicas followed needed ones, by the SPEC Research Group's metrics (report
// SPEC-RG-2016-01). It returns nil unless the demand is known for the whole run.
func Elasticity(run *record.Run) *record.Elasticity {
	if !demandKnown(run) {
		return nil
	}
	var e record.Elasticity
	spans := record.Spans(run.Replicas.Needed, run.Replicas.Ready, run.Seconds)
	for i, span := range spans {
		share := (span.To - span.From) / run.Seconds
		excess, base := float64(span.B-span.A), float64(max(span.A, 1))
		if excess < 0 {
			e.UnderReplicas -= share * excess
			e.UnderPercent -= 100 * share * excess / base
			e.UnderTimeshare += share
		} else if excess > 0 {
			e.OverReplicas += share * excess
			e.OverPercent += 100 * share * excess / base
			e.OverTimeshare += share
		}
		before := spans[max(i-1, 0)]
		e.JitterPerMinute += (math.Abs(float64(span.B-before.B)) - math.Abs(float64(span.A-before.A))) / (run.Seconds / 60)
	}
	for _, metric := range []*float64{
		&e.UnderReplicas, &e.OverReplicas, &e.UnderPercent, &e.OverPercent, &e.UnderTimeshare, &e.OverTimeshare,
		&e.JitterPerMinute,
	} {
		*metric = round(*metric)
	}
	return &e
}
