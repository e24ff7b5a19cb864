// Package figures derives a run's figures from its evidence. Replica figures come from event times, not samples.
package figures

import (
	"math"

	"github.com/lagrig/lagrig/reports/record"
)

// Summary returns the figures of the whole run.
func Summary(run *record.Run) record.Summary {
	replicas := run.Replicas
	_, peak := replicas.Ready.Range(0, run.Seconds)
	waits := run.Waits(0, math.Inf(1))
	summary := record.Summary{
		TimeToFirstReplicaSeconds: timeToFirstReplica(run),
		TimeToCapacitySeconds:     longestShortage(replicas.Needed, replicas.Ready, run.Seconds),
		TimeToAssignedSeconds:     longestShortage(replicas.Needed, replicas.Assigned, run.Seconds),
		PeakReplicas:              peak.Count,
		FinalReplicas:             replicas.Ready.At(run.Seconds),
		ReplicaSeconds:            integral(replicas.Running, run.Seconds),
		Reversals:                 len(Turns(Points(replicas.Desired, run.Seconds), func(_, _ float64) bool { return true })),
		Rebalances:                len(run.Rebalances()),
		WaitP50Seconds:            Quantile(&waits, 0.5),
		WaitP99Seconds:            Quantile(&waits, 0.99),
		WaitMaxSeconds:            Quantile(&waits, 1),
		Ledger:                    run.Ledger,
	}
	if demandKnown(run) {
		summary.IdealReplicaSeconds = new(integral(replicas.Needed, run.Seconds))
	}
	if n := len(run.Timeline); n > 0 {
		_, highest := LagRange(run.Timeline)
		summary.PeakLag, summary.FinalLag = new(highest.Lag), new(run.Timeline[n-1].Lag)
		summary.DrainSeconds = longestDrain(run.Backlogs())
	}
	return summary
}

// Quantile returns the wait in seconds that the share q of the records did not exceed, or nil if there are none.
func Quantile(waits *record.Histogram, q float64) *float64 {
	if seconds, ok := waits.Quantile(q); ok {
		return new(round(seconds))
	}
	return nil
}

// LagRange returns the first of the samples with the lowest lag and the first with the highest. There must be one.
func LagRange(samples []record.Sample) (lowest, highest *record.Sample) {
	lowest, highest = &samples[0], &samples[0]
	for i := range samples {
		if sample := &samples[i]; sample.Lag < lowest.Lag {
			lowest = sample
		} else if sample.Lag > highest.Lag {
			highest = sample
		}
	}
	return lowest, highest
}

func timeToFirstReplica(run *record.Run) *float64 {
	start, loaded := loadStart(run)
	if ready, ok := run.Replicas.Ready.Reaches(1, start, run.Seconds); ok && loaded {
		return new(round(ready - start))
	}
	return nil
}

// loadStart returns when there was first work to do. The steps of Needed have the exact time, where they are known.
func loadStart(run *record.Run) (t float64, ok bool) {
	if run.Setup.Initial.Backlog > 0 {
		return 0, true
	}
	if step, ok := run.Replicas.Needed.First(0, run.Seconds, func(n int) bool { return n != 0 }); ok {
		return step.T, true
	}
	for i := range run.Timeline {
		if sample := &run.Timeline[i]; sample.Offered > 0 || sample.Lag > 0 {
			return sample.T, true
		}
	}
	return 0, false
}

func longestDrain(backlogs []record.Backlog) *float64 {
	longest := 0.0
	for _, backlog := range backlogs {
		if !backlog.Drained {
			return nil
		}
		longest = max(longest, backlog.To-backlog.Peak.T)
	}
	return new(round(longest))
}

// demandKnown reports whether a count of replicas is known to keep up at every moment of the run.
func demandKnown(run *record.Run) bool {
	lowest, _ := run.Replicas.Needed.Range(0, run.Seconds)
	return len(run.Replicas.Needed) > 0 && lowest.Count != record.NoCountKeepsUp && run.Seconds > 0
}

func integral(steps record.Steps, end float64) float64 {
	total := 0.0
	for _, span := range record.Spans(steps, nil, end) {
		total += float64(span.A) * (span.To - span.From)
	}
	return round(total)
}

// round keeps three decimals, so that sums of event times print as they would be written by hand.
func round(value float64) float64 { return math.Round(value*1000) / 1000 }
