package expect

import (
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// describe puts an expectation into words.
func describe(e record.Expectation) string {
	window := " " + human.Between(e.From, e.To)
	switch e.Kind {
	case record.ExpectReplicas:
		return "ready replicas " + bounds(e, record.ReplicaCount) + window
	case record.ExpectLag:
		return "lag " + bounds(e, record.Records) + window
	case record.ExpectWait:
		return "p" + words.Number(e.Percentile) + " wait " + bounds(e, record.Seconds) + window
	case record.ExpectReaches:
		return words.Count(e.Replicas, "replica") + " ready " + deadline(e, e.From > 0)
	case record.ExpectZero:
		return "zero replicas " + deadline(e, e.From < e.By)
	case record.ExpectDrained:
		return "no backlog " + human.Between(e.By, e.To)
	}
	figure, _ := record.FigureNamed(e.Kind)
	text := figure.Label + " " + bounds(e, figure.Unit)
	if e.Baseline != nil {
		text += " (baseline " + human.Value(figure.Unit, e.Baseline) + ")"
	}
	return text
}

func deadline(e record.Expectation, withFrom bool) string {
	if withFrom {
		return "between " + words.Seconds(e.From) + " and " + words.Seconds(e.By)
	}
	return "by " + words.Seconds(e.By)
}

func bounds(e record.Expectation, unit record.Unit) string {
	low, high := human.Value(unit, e.Min), human.Value(unit, e.Max)
	switch {
	case e.Max == nil:
		return "at least " + low
	case e.Min == nil:
		return "at most " + high
	case *e.Min == *e.Max:
		return "exactly " + low
	}
	return "between " + low + " and " + high
}
