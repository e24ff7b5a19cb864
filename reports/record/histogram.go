package record

import (
	"math"
	"slices"
)

// The buckets of a Histogram: bucket i holds the waits nearest to 1 ms x 1.02^i, so a quantile is within 1%.
const (
	shortestWait = 0.001
	bucketGrowth = 1.02
)

var bucketsPerLog = 1 / math.Log(bucketGrowth)

// Histogram counts waits. It stores only the range of buckets in use, since a run holds thousands of them.
// The zero value is empty.
type Histogram struct {
	// First is the bucket that Counts starts at. Bucket i stands for 0.001 x 1.02^i seconds.
	First  int     `json:"first"`
	Counts []int64 `json:"counts,omitempty"`
}

// BucketOf returns the bucket that a wait falls in.
func BucketOf(seconds float64) int {
	return int(math.Log(max(seconds, shortestWait)/shortestWait)*bucketsPerLog + 0.5)
}

// BucketSeconds returns the wait that a bucket stands for.
func BucketSeconds(bucket int) float64 { return shortestWait * math.Exp(float64(bucket)/bucketsPerLog) }

// Add counts n records that waited this long.
func (h *Histogram) Add(seconds float64, n int64) { h.AddToBucket(BucketOf(seconds), n) }

// AddToBucket counts n records in one bucket.
func (h *Histogram) AddToBucket(bucket int, n int64) {
	if n != 0 {
		h.cover(bucket)
		h.Counts[bucket-h.First] += n
	}
}

// cover extends Counts to hold bucket.
func (h *Histogram) cover(bucket int) {
	if len(h.Counts) == 0 {
		h.First = bucket
	}
	if missing := h.First - bucket; missing > 0 {
		h.First, h.Counts = bucket, slices.Insert(h.Counts, 0, make([]int64, missing)...)
	}
	if missing := bucket - h.First + 1 - len(h.Counts); missing > 0 {
		h.Counts = append(h.Counts, make([]int64, missing)...)
	}
}

// Merge adds the counts of other.
func (h *Histogram) Merge(other Histogram) {
	if len(other.Counts) == 0 {
		return
	}
	h.cover(other.First)
	h.cover(other.First + len(other.Counts) - 1)
	counts := h.Counts[other.First-h.First:]
	for i, n := range other.Counts {
		counts[i] += n
	}
}

// Total returns the number of records counted.
func (h *Histogram) Total() int64 {
	var total int64
	for _, n := range h.Counts {
		total += n
	}
	return total
}

// Quantile returns the wait that the share q of the records did not exceed, or false if there are none.
func (h *Histogram) Quantile(q float64) (seconds float64, ok bool) {
	rank := max(int64(math.Ceil(q*float64(h.Total()))), 1)
	for i, n := range h.Counts {
		if rank -= n; rank <= 0 {
			return BucketSeconds(h.First + i), true
		}
	}
	return 0, false
}
