package expect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/findings"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

func whyPassed(run *record.Run) string {
	text := fmt.Sprintf("All %d expectations held", len(run.Expectations))
	if len(run.Expectations) == 1 {
		text = "The expectation held"
	}
	if latency := run.Summary.TimeToCapacitySeconds; latency != nil && *latency > 0 {
		text += ": capacity caught up with the load within " + words.Seconds(*latency)
	} else if latency != nil {
		text += ": there were always enough replicas"
	}
	if len(run.Findings) > 0 {
		return text + ". " + run.Findings[0].Message
	}
	return text + "."
}

// whyFailed gives the first miss, and what most likely lies behind it.
func whyFailed(run *record.Run, miss record.Outcome) string {
	joint := "; measured "
	if miss.Measured == nil || miss.By > 0 {
		joint = "; "
	}
	return strings.TrimSpace("Expected " + miss.Limit + joint + miss.Observed + ". " + explain(run, miss))
}

// explain picks a finding that could cause the miss or else, if replicas came too late, the stage that held them up.
func explain(run *record.Run, miss record.Outcome) string {
	needsMore := func(o record.Outcome) bool { return o.Kind == "idealReplicaSeconds" && o.Baseline != nil }
	if miss.Baseline != nil && slices.ContainsFunc(run.Missed(), needsMore) {
		return "The same load needs more replicas than in the baseline, so each replica has become slower."
	}
	var rules []string
	excess := miss.Max != nil && miss.Measured != nil && *miss.Measured > *miss.Max
	switch miss.Kind {
	case "lost", "duplicates", "produced", "idealReplicaSeconds":
		if excess {
			return map[string]string{
				"lost":       "Their offsets were committed, but they were never processed: commit only finished work.",
				"duplicates": "They were processed but not yet committed when their partition changed hands.",
			}[miss.Kind]
		}
		return ""
	case "reversals", "rebalances":
		rules = []string{findings.Flapping}
	case record.ExpectZero, record.ExpectReplicas, "peakReplicas", "finalReplicas", "replicaSeconds":
		if excess || miss.Kind == record.ExpectZero {
			rules = findings.Costly
		}
	}
	slow := rules == nil
	if slow {
		rules = findings.Slowing
	}
	from, to := troubleOf(run, miss)
	for _, finding := range run.Findings {
		if slices.Contains(rules, finding.Rule) && finding.From <= to && (finding.To >= from || !slow) {
			return finding.Message
		}
	}
	begun := slices.DeleteFunc(slices.Clone(run.ScaleUps), func(s record.ScaleUp) bool { return s.T > to || s.T+max(s.TotalSeconds, s.ShortSeconds) < from })
	if longest := figures.Longest(begun); slow && longest != nil && len(run.Replicas.Needed) > 0 {
		return slowestStage(run, longest)
	}
	return ""
}

// troubleOf returns the part of the run in which the cause of a miss must lie: from the start of the backlog in
// which it was missed until the end of its window.
func troubleOf(run *record.Run, miss record.Outcome) (from, to float64) {
	if miss.When == nil {
		return 0, run.Seconds
	}
	from = *miss.When
	if miss.By > 0 {
		from = miss.From
	}
	for _, backlog := range run.Backlogs() {
		if backlog.From < from && backlog.To+run.Setup.Consumer.CatchUpSeconds() >= from {
			return backlog.From, cmp.Or(miss.To, run.Seconds)
		}
	}
	return from, cmp.Or(miss.To, run.Seconds)
}

func slowestStage(run *record.Run, scaleUp *record.ScaleUp) string {
	if len(scaleUp.Stages) == 0 {
		_, most := run.Replicas.Desired.Range(scaleUp.T, scaleUp.T+scaleUp.ShortSeconds)
		return fmt.Sprintf("The load needed %s, and the autoscaler asked for at most %d.",
			words.Count(scaleUp.To, "replica"), most.Count)
	}
	if len(scaleUp.Stages) < 3 {
		return fmt.Sprintf("The autoscaler asked for %s, but they were not all %s in time.",
			words.Count(scaleUp.To, "replica"), record.Stages[len(scaleUp.Stages)])
	}
	slowest := slices.MaxFunc(scaleUp.Stages, func(a, b record.Stage) int { return cmp.Compare(a.Seconds, b.Seconds) })
	if slowest.Seconds == 0 {
		return ""
	}
	return fmt.Sprintf("Going from %d to %s, the longest part was %s %s.",
		scaleUp.From, words.Count(scaleUp.To, "replica"), words.Seconds(slowest.Seconds), human.Stage(slowest.Until))
}
