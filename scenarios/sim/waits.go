package sim

import (
	"math"

	"github.com/lagrig/lagrig/reports/record"
)

// waits counts waits that come in runs, in which they rise or fall evenly.
type waits struct {
	// counts has an entry for every bucket of a record.Histogram. Those from low to before high are in use.
	counts    []int64
	low, high int
	// The latest wait and its bucket are kept, since all members that keep up have the same.
	latest float64
	bucket int
	runs   int
}

// add counts n waits that run from first to last. A few of them stand for all, taken at other places in each run.
func (w *waits) add(first, last float64, n int64) {
	const resolution, maxPoints = 0.02, 6
	if n == 0 {
		return
	}
	if first == last {
		w.addEqual(first, n)
		return
	}
	w.runs++
	points := min(1+int64(math.Abs(last-first)/(resolution*max(first, last))), maxPoints, n)
	step, offset := (last-first)/float64(points), dither(w.runs)
	each, extra := n/points, n%points
	for i := range points {
		count := each
		if (i+int64(w.runs))%points < extra {
			count++
		}
		w.addEqual(first+(float64(i)+offset)*step, count)
	}
}

func (w *waits) addEqual(seconds float64, n int64) {
	if seconds != w.latest {
		w.latest, w.bucket = seconds, record.BucketOf(seconds)
	}
	if missing := w.bucket + 1 - len(w.counts); missing > 0 {
		w.counts = append(w.counts, make([]int64, missing)...)
	}
	if w.high == 0 {
		w.low = w.bucket
	}
	w.counts[w.bucket] += n
	w.low, w.high = min(w.low, w.bucket), max(w.high, w.bucket+1)
}

// histogram returns the counts, which it shares until reset.
func (w *waits) histogram() record.Histogram {
	return record.Histogram{First: w.low, Counts: w.counts[w.low:w.high]}
}

func (w *waits) reset() {
	clear(w.counts[w.low:w.high])
	w.low, w.high = 0, 0
}
