package trace

import (
	"math"
	"slices"
	"time"
)

// Fill says what the rate was during a gap. The zero value refuses a trace that has one.
type Fill string

// The ways to fill a gap.
const (
	// Zero takes it that nothing arrived.
	Zero Fill = "zero"
	// Hold keeps the rate from before the gap.
	Hold Fill = "hold"
	// Linear draws a line across it.
	Linear Fill = "linear"
)

const gapAdvice = "say what fills the gap with --gaps zero, --gaps hold or --gaps linear"

// fillGaps fills missing values, and rows that are missing from a trace with a regular interval.
func fillGaps(samples []sample, absolute bool, fill Fill) ([]sample, error) {
	if i := slices.IndexFunc(samples, missing); i >= 0 && fill == "" {
		return nil, atLine(samples[i].line, "the value is missing; %s", gapAdvice)
	}
	interval := regularInterval(samples)
	// Offsets may be the corners of a curve that someone typed, so only a long stretch counts as a gap there.
	longest := 5 * interval
	if absolute {
		longest = interval + interval*3/4
	}
	filled := samples[:1:1]
	for i, s := range samples[1:] {
		if before := samples[i]; interval > 0 && s.At-before.At > longest {
			if fill == "" {
				return nil, atLine(s.line, "%v pass before this row, where the others are %v apart; %s", s.At-before.At, interval, gapAdvice)
			}
			first := before.At + interval
			filled = append(filled, sample{Point: Point{first, math.NaN()}}, sample{Point: Point{max(first, s.At-interval), math.NaN()}})
		}
		filled = append(filled, s)
	}
	for start := 0; start < len(filled); start++ {
		end := start
		for end < len(filled) && missing(filled[end]) {
			end++
		}
		fillRun(filled, start, end, fill)
		start = end
	}
	return filled, nil
}

// fillRun fills samples[start:end]. At either end of the trace, the one neighbour stands for both.
func fillRun(samples []sample, start, end int, fill Fill) {
	before, after := samples[max(start-1, 0)], samples[min(end, len(samples)-1)]
	if missing(before) {
		before = after
	} else if missing(after) {
		after = before
	}
	for i := start; i < end; i++ {
		switch s := &samples[i]; {
		case fill == Zero:
			s.Rate = 0
		case fill == Hold || after.At == before.At:
			s.Rate = before.Rate
		default:
			s.Rate = before.Rate + (after.Rate-before.Rate)*float64(s.At-before.At)/float64(after.At-before.At)
		}
	}
}

// regularInterval returns the time between rows if most are that far apart, and otherwise 0.
func regularInterval(samples []sample) time.Duration {
	intervals := make([]time.Duration, len(samples)-1)
	for i := range intervals {
		intervals[i] = samples[i+1].At - samples[i].At
	}
	slices.Sort(intervals)
	median := intervals[(len(intervals)-1)/2]
	alike := 0
	for _, interval := range intervals {
		if (interval - median).Abs() <= median/10 {
			alike++
		}
	}
	if alike < 2 || alike*3 < len(intervals)*2 {
		return 0
	}
	return median
}
