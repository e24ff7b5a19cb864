package findings

import (
	"fmt"
	"sort"

	"github.com/lagrig/lagrig/reports/record"
)

// study is a run, cut into windows that are long enough to hide the sawtooth of commits.
type study struct {
	*record.Run
	windows []window
	// capacity is the records per second that one group member processes, or zero if that is unknown.
	capacity float64

	// Sums over all partitions are kept by window, since a rule may ask for them once for each partition.
	traffic  map[window]map[string]traffic // by topic
	backlogs map[window]map[int]int        // by replica
}

// traffic is what one topic received.
type traffic struct {
	rate       float64
	partitions int
}

// window lies between two readings of the same partitions.
type window struct {
	first, last *record.Interval
	// group is the assignment that held for the whole window, or nil if there was a change, its stall or an outage.
	group *record.Assignment
}

func newStudy(run *record.Run) *study {
	s := &study{Run: run, traffic: map[window]map[string]traffic{}, backlogs: map[window]map[int]int{}}
	if work := run.Setup.Consumer.WorkTimeSeconds; work > 0 {
		s.capacity = 1 / work
	}
	length := 1.5 * run.Setup.Consumer.CatchUpSeconds()
	for first, last := 0, 1; last < len(run.Intervals); last++ {
		w := window{first: &run.Intervals[first], last: &run.Intervals[last]}
		if len(w.first.End) != len(w.last.End) {
			first = last
		} else if w.seconds() >= length {
			w.group = s.steadyGroup(w.first.To, w.last.To)
			s.windows, first = append(s.windows, w), last
		}
	}
	return s
}

func (s *study) steadyGroup(from, to float64) *record.Assignment {
	settled := from - s.Setup.Consumer.RebalanceStallSeconds
	next := sort.Search(len(s.Assignments), func(i int) bool { return s.Assignments[i].T > settled })
	changed := next < len(s.Assignments) && s.Assignments[next].T < to
	if next == 0 || changed || s.Assignments[next-1].Rebalancing || s.Setup.OutageSeconds(from, to) > 0 {
		return nil
	}
	return &s.Assignments[next-1]
}

// backlogged counts, by replica, the partitions on which it was working off a backlog for the whole window.
func (s *study) backlogged(w window) map[int]int {
	counts, known := s.backlogs[w]
	if known || w.group == nil {
		return counts
	}
	counts = map[int]int{}
	for p := range w.partitions() {
		if owner := w.owner(p); owner != record.NoOwner && w.behind(p) && w.served(p) > 0 {
			counts[owner]++
		}
	}
	s.backlogs[w] = counts
	return counts
}

// name returns "partition 3", with the topic if there are several.
func (s *study) name(p int) string {
	if len(s.Setup.Topics) > 1 {
		return fmt.Sprintf("partition %d of %s", s.Partitions[p].Partition, s.Partitions[p].Topic)
	}
	return fmt.Sprintf("partition %d", s.Partitions[p].Partition)
}

// threads returns the group members in one replica.
func (s *study) threads() int { return max(s.Setup.Consumer.Threads, 1) }

func offsets(interval *record.Interval, p int) record.Offsets {
	return record.Offsets{Start: interval.Start[p], End: interval.End[p], Committed: interval.Committed[p]}
}

func (w window) partitions() int  { return len(w.last.End) }
func (w window) seconds() float64 { return w.last.To - w.first.To }

// arrivals returns the records per second that a partition received.
func (w window) arrivals(p int) float64 { return float64(w.last.End[p]-w.first.End[p]) / w.seconds() }

// served returns the records per second that were committed on a partition.
func (w window) served(p int) float64 {
	return float64(max(w.last.Committed[p]-max(w.first.Committed[p], w.first.Start[p]), 0)) / w.seconds()
}

// servedBehind is served for a partition that was behind, and zero for one whose consumer had time to spare.
func (w window) servedBehind(p int) float64 {
	if w.behind(p) {
		return w.served(p)
	}
	return 0
}

// behind reports whether records that were there when the window began were still not committed when it ended.
func (w window) behind(p int) bool { return max(w.last.Committed[p], w.last.Start[p]) < w.first.End[p] }

// losing reports whether a partition was behind, and more so at the end than at the start.
func (w window) losing(p int) bool {
	return w.behind(p) && offsets(w.last, p).Lag() > offsets(w.first, p).Lag()
}

// owner returns the replica that held a partition for the whole window, or record.NoOwner.
func (w window) owner(p int) int {
	if w.group == nil || p >= len(w.group.Owners) {
		return record.NoOwner
	}
	return w.group.Owners[p]
}

// total sums a rate over all partitions.
func (w window) total(rate func(p int) float64) float64 {
	sum := 0.0
	for p := range w.partitions() {
		sum += rate(p)
	}
	return sum
}

// count returns the number of partitions that match.
func (w window) count(match func(p int) bool) int {
	n := 0
	for p := range w.partitions() {
		if match(p) {
			n++
		}
	}
	return n
}

// longest returns the longest unbroken series of windows that match, as one window. Its group is that of the last.
func (s *study) longest(match func(window) bool) (series window, length int) {
	start := 0
	for i, w := range s.windows {
		if !match(w) {
			start = i + 1
			continue
		}
		if w.partitions() != s.windows[start].partitions() {
			start = i
		}
		if i+1-start > length {
			series, length = window{s.windows[start].first, w.last, w.group}, i+1-start
		}
	}
	return series, length
}
