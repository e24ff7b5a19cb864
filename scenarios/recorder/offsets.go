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

// Sample records a reading of every partition, and the number of distinct records processed so far.
// The caller may reuse offsets.
func (r *Recorder) Sample(t float64, offsets []record.Offsets, consumed int64) {
	r.Relay(r.sample(round(t), offsets, consumed))
}

func (r *Recorder) sample(t float64, offsets []record.Offsets, consumed int64) record.Sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	sample := r.addSample(t, consumed)
	interval, n := r.intervalAt(t), len(offsets)
	if interval.To = t; len(interval.End) < n {
		lists := make([]int64, 4*n)
		copy(lists[3*n:], interval.PeakLag)
		interval.Start, interval.End, interval.Committed, interval.PeakLag = lists[:n:n], lists[n:2*n:2*n], lists[2*n:3*n:3*n], lists[3*n:]
	}
	start, end, committed, peakLag := interval.Start[:n], interval.End[:n], interval.Committed[:n], interval.PeakLag[:n]
	var produced, totalLag int64
	for i, partition := range offsets {
		lag := partition.Lag()
		produced, totalLag = produced+partition.End, totalLag+lag
		start[i], end[i], committed[i], peakLag[i] = partition.Start, partition.End, partition.Committed, max(peakLag[i], lag)
	}
	sample.Produced, sample.Lag = produced-r.options.Past, totalLag
	return *sample
}

// SampleQueue stands in place of Sample for a queue, whose lag is every message that is not yet processed.
func (r *Recorder) SampleQueue(t float64, produced, consumed int64) {
	r.Relay(r.sampleQueue(round(t), produced, consumed))
}

func (r *Recorder) sampleQueue(t float64, produced, consumed int64) record.Sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	sample, interval, none := r.addSample(t, consumed), r.intervalAt(t), []int64{}
	sample.Produced, sample.Lag = produced, produced-consumed
	interval.To, interval.Start, interval.End, interval.Committed, interval.PeakLag = t, none, none, none, none
	return *sample
}

// addSample extends the timeline, and leaves the caller to fill in Produced and Lag.
func (r *Recorder) addSample(t float64, consumed int64) *record.Sample {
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
		if r.needed == nil || *r.needed != needed {
			r.needed = new(needed)
		}
		sample.Needed = r.needed
	}
	r.evidence.Timeline = append(r.evidence.Timeline, sample)
	r.evidence.Seconds = t
	return &r.evidence.Timeline[len(r.evidence.Timeline)-1]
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
