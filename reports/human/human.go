// Package human puts a run's figures into words, for every message and view.
package human

import (
	"math"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/record"
)

// Percent writes a fraction as a percentage.
func Percent(fraction float64) string { return words.Number(math.Round(fraction*1000)/10) + "%" }

// NotMeasured stands for a null figure.
const NotMeasured = "not measured"

// Value writes a figure, with its unit if it is a time.
func Value(unit record.Unit, value *float64) string {
	switch {
	case value == nil:
		return NotMeasured
	case unit == record.Seconds:
		return words.Seconds(*value)
	}
	return words.Number(*value)
}

// Between writes a part of the run: "from 5 s to 45 s".
func Between(from, to float64) string {
	return "from " + words.Seconds(from) + " to " + words.Seconds(to)
}

// Stage says what ends a stage of a scale-up.
func Stage(until string) string {
	return "until " + map[string]string{
		record.StageDecided:   "the autoscaler decided",
		record.StageScheduled: "pods were scheduled",
		record.StageReady:     "pods were ready",
		record.StageAssigned:  "pods held partitions",
		record.StageDrained:   "the backlog drained",
	}[until]
}
