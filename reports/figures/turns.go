package figures

import (
	"iter"

	"github.com/lagrig/lagrig/reports/record"
)

// Turn is a change of direction.
type Turn struct {
	// T is when the value was seen to move back.
	T float64
	// Extreme is the peak or the trough that it moved back from.
	Extreme float64
}

// Turns finds where a series of times and values changes direction. A move from an extreme to a value is ignored
// until counts says that it is large enough.
func Turns(points iter.Seq2[float64, float64], counts func(extreme, value float64) bool) []Turn {
	var turns []Turn
	var extreme, direction float64
	started := false
	for t, value := range points {
		switch move := value - extreme; {
		case !started, move*direction > 0:
			extreme, started = value, true
		case move != 0 && counts(extreme, value):
			if direction != 0 {
				turns = append(turns, Turn{t, extreme})
			}
			extreme, direction = value, move
		}
	}
	return turns
}

// Points yields the time and count of each step before end.
func Points(steps record.Steps, end float64) iter.Seq2[float64, float64] {
	return func(yield func(t, value float64) bool) {
		for step := range steps.Between(0, end) {
			if !yield(step.T, float64(step.Count)) {
				return
			}
		}
	}
}
