package human

import (
	"cmp"
	"fmt"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/record"
)

// Provenance says where a run was played, what really scaled, and whether the consumer was the user's own.
func Provenance(run *record.Run) string {
	scaler := cmp.Or(map[string]string{
		"lag":  "scaled by lagrig's lag policy, which follows KEDA's rules",
		"rate": "scaled by lagrig's rate policy",
		"keda": "scaled by real KEDA",
		"none": "no autoscaler",
	}[run.Autoscaler], "scaled by "+run.Autoscaler)
	if run.Setup.Scaling.Requested == "keda" && run.Autoscaler != "keda" {
		scaler = "scaled by a model of KEDA (" + run.Autoscaler + "), not KEDA itself"
	}
	consumer := "a model of the consumer"
	if run.Setup.Consumer.Own {
		consumer = "your own consumer"
	}
	return run.Env + " · " + scaler + " · " + consumer
}

// Headline is one of the figures that stand on top of every view.
type Headline struct {
	Label, Value string
	// Note puts the value in context.
	Note string
	// Missed is set if an expectation on this figure was not met.
	Missed bool
}

// Headlines returns the run's main figures. Every run has the same ones, in the same order.
func Headlines(run *record.Run) []Headline {
	summary := &run.Summary
	headline := func(name, label, note string) Headline {
		figure, _ := record.FigureNamed(name)
		h := Headline{Label: label, Value: Value(figure.Unit, figure.Of(summary)), Note: note}
		if run.Setup.Baseline != nil {
			h.Note = "baseline " + Value(figure.Unit, figure.Of(&run.Setup.Baseline.Summary))
		}
		for _, outcome := range run.Expectations {
			h.Missed = h.Missed || outcome.Kind == name && !outcome.Passed
		}
		return h
	}
	latency := headline("timeToCapacitySeconds", "Scale-up latency", "time to capacity")
	if summary.TimeToCapacitySeconds == nil && len(run.Replicas.Needed) > 0 {
		latency.Value = "not reached"
	}
	drain := headline("drainSeconds", "Drain time", "from the peak")
	if summary.DrainSeconds == nil && summary.FinalLag != nil {
		drain.Value = "not drained"
	}
	return []Headline{
		latency,
		headline("peakReplicas", "Peak replicas", neededNote(run)),
		headline("waitP99Seconds", "p99 wait", "p50 "+Value(record.Seconds, summary.WaitP50Seconds)),
		headline("peakLag", "Peak lag", "of "+words.Count(summary.Produced, "record")),
		drain,
		headline("replicaSeconds", "Replica-seconds", idealNote(summary)),
	}
}

func neededNote(run *record.Run) string {
	switch lowest, highest := run.Replicas.Needed.Range(0, run.Seconds); {
	case len(run.Replicas.Needed) == 0:
		return fmt.Sprintf("%d at the end", run.Summary.FinalReplicas)
	case lowest.Count == record.NoCountKeepsUp:
		return "no count keeps up"
	default:
		return fmt.Sprintf("%d needed", highest.Count)
	}
}

func idealNote(summary *record.Summary) string {
	if ideal := summary.IdealReplicaSeconds; ideal != nil && *ideal > 0 {
		return fmt.Sprintf("%.1f× the ideal", summary.ReplicaSeconds / *ideal)
	}
	return "the cost"
}

// Ledger accounts for the run's records in one line.
func Ledger(ledger record.Ledger) string {
	text := fmt.Sprintf("%s produced, %s consumed, %s waiting", words.Number(ledger.Produced), words.Number(ledger.Consumed), words.Number(ledger.Waiting))
	if ledger.Expired > 0 {
		text += ", " + words.Number(ledger.Expired) + " expired"
	}
	if ledger.Lost == nil || ledger.Duplicates == nil {
		return text + "; loss and duplicates " + NotMeasured
	}
	return text + ", " + words.Number(*ledger.Lost) + " lost, " + words.Count(*ledger.Duplicates, "duplicate")
}

// Mark returns the sign for a limit that held or did not.
func Mark(passed bool) string {
	if passed {
		return "✓"
	}
	return "✗"
}
