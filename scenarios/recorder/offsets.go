package recorder

import (
	"math"
	"slices"

	"github.com/lagrig/lagrig/reports/record"
)

// AddPartitions extends the order of partitions that Sample and Assignment follow.
func (r *Recorder) AddPartitions(partitions ...record.Partition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.evidence.Partitions = append(r.evidence.Partitions, partitions...)
}

// Sample records a reading of every partition, and the number of distinct records processed so far. Topics start
// empty, so the end offsets add up to what was produced. The caller may reuse offsets.
func (r *Recorder) Sample(t float64, offsets []record.Offsets, consumed int64) {
	sample := r.sample(round(t), offsets, consumed)
	if r.options.OnSample != nil {
		r.options.OnSample(sample)
	}
}

func (r *Recorder) sample(t float64, offsets []record.Offsets, consumed int64) record.Sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	replicas := &r.evidence.Replicas
	sample := record.Sample{
		T:        t,
		Offered:  round(r.options.Offered(t)),
		Consumed: consumed,
		Desired:  replicas.Desired.At(t),
		Ready:    replicas.Ready.At(t),
		Assigned: replicas.Assigned.At(t),
	}
	if needed := replicas.Needed.At(t); len(replicas.Needed) > 0 && needed != record.NoCountKeepsUp {
		sample.Needed = &needed
	}

	interval := r.intervalAt(t)
	interval.To = t
	for _, list := range []*[]int64{&interval.Start, &interval.End, &interval.Committed, &interval.PeakLag} {
		*list = append(*list, make([]int64, len(offsets)-len(*list))...)
	}
	for i, partition := range offsets {
		lag := partition.Lag()
		sample.Produced += partition.End
		sample.Lag += lag
		interval.Start[i], interval.End[i], interval.Committed[i] = partition.Start, partition.End, partition.Committed
		interval.PeakLag[i] = max(interval.PeakLag[i], lag)
	}
	r.evidence.Timeline = append(r.evidence.Timeline, sample)
	r.evidence.Seconds = t
	return sample
}

// Waits counts the waits of records that were first finished in the interval that holds t. They may come late.
func (r *Recorder) Waits(t float64, waits record.Histogram) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.intervalAt(t).Waits.Merge(waits)
}

// intervalAt returns the interval that holds t. An interval includes its end, and the last takes any overrun.
func (r *Recorder) intervalAt(t float64) *record.Interval {
	index := max(int(math.Ceil(min(t, r.options.Seconds)/r.interval))-1, 0)
	if missing := index + 1 - len(r.evidence.Intervals); missing > 0 {
		r.evidence.Intervals = append(r.evidence.Intervals, make([]record.Interval, missing)...)
	}
	return &r.evidence.Intervals[index]
}

// closeIntervals drops the intervals in which the broker could not be read. Their waits go to the next that was
// read or, at the end of the run, to the last.
func (r *Recorder) closeIntervals() {
	var carried record.Histogram
	intervals := r.evidence.Intervals
	for i := range intervals {
		if intervals[i].End == nil {
			carried.Merge(intervals[i].Waits)
			continue
		}
		intervals[i].Waits.Merge(carried)
		carried = record.Histogram{}
	}
	intervals = slices.DeleteFunc(intervals, func(interval record.Interval) bool { return interval.End == nil })
	if n := len(intervals); n > 0 {
		intervals[n-1].Waits.Merge(carried)
	}
	r.evidence.Intervals = intervals
}
