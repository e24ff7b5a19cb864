package sim

import (
	"math"
	"sync"

	"github.com/lagrig/lagrig/reports/record"
)

// A wait's bucket is looked up by the leading bits of its float64, since a logarithm would be a fifth of a run's
// time. Those bits tell waits 0.4% apart, a fifth of a bucket.
const (
	droppedBits  = 52 - 8
	shortestBits = (1023 - 10) << 8 // of 2^-10 s, just below the first bucket
	tableSize    = 32 << 8          // up to 2^22 s, which is 48 days
)

var bucketTable = sync.OnceValue(func() *[tableSize]uint16 {
	var table [tableSize]uint16
	for i := range table {
		middle := uint64(shortestBits+i)<<droppedBits | 1<<(droppedBits-1)
		table[i] = uint16(record.BucketOf(math.Float64frombits(middle)))
	}
	return &table
})

// waits counts waits that come in runs, in which they rise or fall evenly.
type waits struct {
	buckets *[tableSize]uint16
	// counts has an entry for every bucket of a record.Histogram. Those from low to before high are in use.
	counts    []int64
	low, high int
	runs      int
}

func newWaits() waits {
	buckets := bucketTable()
	size := int(buckets[tableSize-1]) + 1
	return waits{buckets: buckets, counts: make([]int64, size), low: size}
}

func (w *waits) bucketOf(seconds float64) int {
	return int(w.buckets[min(max(int64(math.Float64bits(seconds))>>droppedBits-shortestBits, 0), tableSize-1)])
}

// add counts n waits that run from first to last. Unless they share a bucket, four of them stand for all, taken at
// other places in each run.
func (w *waits) add(first, last float64, n int64) {
	const points = 4
	from, to := w.bucketOf(first), w.bucketOf(last)
	w.low, w.high = min(w.low, from, to), max(w.high, from+1, to+1)
	if from == to {
		w.counts[from] += n
		return
	}
	w.runs++
	step := (last - first) / points
	wait, share := first+dither(w.runs)*step, n+int64(w.runs%points)
	for i := range int64(points) {
		// The shares add up to n, and the points take turns at what does not divide.
		w.counts[w.bucketOf(wait)] += (share+i*n)/points - (share+(i-1)*n)/points
		wait += step
	}
}

// histogram returns the counts, which it shares until reset.
func (w *waits) histogram() record.Histogram {
	for w.low < w.high && w.counts[w.low] == 0 {
		w.low++
	}
	for w.low < w.high && w.counts[w.high-1] == 0 {
		w.high--
	}
	if w.low >= w.high {
		return record.Histogram{}
	}
	return record.Histogram{First: w.low, Counts: w.counts[w.low:w.high]}
}

func (w *waits) reset() {
	clear(w.counts[min(w.low, w.high):w.high])
	w.low, w.high = len(w.counts), 0
}
