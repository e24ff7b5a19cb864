package record

import (
	"slices"
	"sort"
)

// Range returns the first of the lowest and the first of the highest steps between from and to.
func (s Steps) Range(from, to float64) (lowest, highest Step) {
	lowest = Step{from, s.At(from)}
	highest = lowest
	for step := range s.Between(from, to) {
		if step.Count < lowest.Count {
			lowest = step
		} else if step.Count > highest.Count {
			highest = step
		}
	}
	return lowest, highest
}

// Reaches returns the first time between from and to with at least count.
func (s Steps) Reaches(count int, from, to float64) (t float64, ok bool) {
	step, ok := s.First(from, to, func(n int) bool { return n >= count })
	return step.T, ok
}

// Span is a stretch of the run in which two counts both stay the same.
type Span struct {
	From, To float64
	A, B     int
}

// Spans cuts the time from zero to end wherever a or b changes.
func Spans(a, b Steps, end float64) []Span {
	spans := make([]Span, 0, len(a)+len(b))
	for span := (Span{}); span.To < end; {
		span.From, span.To = span.To, end
		for ; len(a) > 0 && a[0].T <= span.From; a = a[1:] {
			span.A = a[0].Count
		}
		for ; len(b) > 0 && b[0].T <= span.From; b = b[1:] {
			span.B = b[0].Count
		}
		if len(a) > 0 {
			span.To = min(span.To, a[0].T)
		}
		if len(b) > 0 {
			span.To = min(span.To, b[0].T)
		}
		spans = append(spans, span)
	}
	return spans
}

// ZeroSince finds the first stretch that lasts beyond from with no replica desired or ready, and returns its start.
func (e *Evidence) ZeroSince(from float64) (t float64, ok bool) {
	for _, span := range Spans(e.Replicas.Desired, e.Replicas.Ready, e.Seconds) {
		if span.A == 0 && span.B == 0 && (span.To > from || span.To == e.Seconds) {
			return span.From, true
		}
	}
	return 0, false
}

// Samples returns the part of the timeline from from to to, both included.
func (e *Evidence) Samples(from, to float64) []Sample {
	first := sort.Search(len(e.Timeline), func(i int) bool { return e.Timeline[i].T >= from })
	rest := e.Timeline[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].T > to })]
}

// Waits returns the waits of the records finished in the intervals that end after from and start before to.
// If that includes the last interval, the records left unfinished count at their age.
func (e *Evidence) Waits(from, to float64) Histogram {
	var waits Histogram
	start := 0.0
	for i := range e.Intervals {
		if start >= to {
			return waits
		}
		if start = e.Intervals[i].To; start > from {
			waits.Merge(e.Intervals[i].Waits)
		}
	}
	waits.Merge(e.Unfinished)
	return waits
}

// Rebalances returns the time at which each change of assignment began.
func (e *Evidence) Rebalances() []float64 {
	var times []float64
	for i := 1; i < len(e.Assignments); i++ {
		before, after := e.Assignments[i-1], e.Assignments[i]
		// A quick rebalance may start and end between two looks at the group.
		unseen := after.Members > 0 && (after.Members != before.Members || reassigned(before.Owners, after.Owners))
		if after.T > 0 && !before.Rebalancing && (after.Rebalancing || unseen) {
			times = append(times, after.T)
		}
	}
	return times
}

// reassigned reports whether a partition has a new owner. One whose replica is merely gone has none yet.
func reassigned(before, after []int) bool {
	return !slices.EqualFunc(before, after, func(was, is int) bool { return is == was || is == NoOwner })
}

// StopBroker is the kind of the fault during which nothing can be sent or read.
const StopBroker = "stopBroker"

// OutageSeconds returns how much of the time between from and to the scenario kept the broker away, counting the
// time that the broker and its clients may take to come back.
func (s *Setup) OutageSeconds(from, to float64) float64 {
	const recovery = 30
	total := 0.0
	for _, fault := range s.Faults {
		if fault.Kind == StopBroker {
			total += max(min(to, fault.T+fault.Seconds+recovery)-max(from, fault.T), 0)
		}
	}
	return total
}
