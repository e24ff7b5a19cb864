// Package human puts a run's figures into words, for every message and view.
package human

import (
	"math"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/record"
)

// Seconds writes a time or a length of time: "12 ms", "45.3 s", "12m30s".
func Seconds(seconds float64) string { return words.Seconds(seconds) }

// Number writes three significant digits, or every whole digit if there are more.
func Number[N int | int64 | float64](n N) string { return words.Number(n) }

// Count writes a number of things: "1 replica", "1,200 records".
func Count[N int | int64 | float64](n N, thing string) string { return words.Count(n, thing) }

// Percent writes a fraction as a percentage.
func Percent(fraction float64) string { return Number(math.Round(fraction*1000)/10) + "%" }

// NotMeasured stands for a null figure.
const NotMeasured = "not measured"

// Value writes a figure, with its unit if it is a time.
func Value(unit record.Unit, value *float64) string {
	switch {
	case value == nil:
		return NotMeasured
	case unit == record.Seconds:
		return Seconds(*value)
	}
	return Number(*value)
}

// Between writes a part of the run: "from 5 s to 45 s".
func Between(from, to float64) string { return "from " + Seconds(from) + " to " + Seconds(to) }

// Capital starts text with a capital letter, unless it starts with a percentile such as p99.
func Capital(text string) string { return words.Capital(text) }

// Line makes a user's text safe to print on one line.
func Line(text string) string { return words.Line(text) }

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
