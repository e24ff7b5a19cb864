package sim

import (
	"math"
	"math/rand/v2"

	"github.com/lagrig/lagrig/loadgen/keys"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

// log holds the records of all topics, as counts.
type log struct {
	topics     []*topic
	partitions []*partition
	// slices are numbered from the start of the run. The first forgotten of them are no longer held.
	slices    []slice
	forgotten int
	spare     []uint32 // room for the counts of coming slices
	// The load is due up to scheduledTo, and in the log up to deliveredTo. They differ while the broker is down.
	scheduledTo, deliveredTo float64
	end                      float64
	// lost and expired count the records that were passed over.
	lost, expired int64

	shares func(keys.Distribution, int) []float64
	random *rand.Rand
}

// slice is the load of one second. Its records are taken to be evenly spaced between from and to.
type slice struct {
	from, to float64
	// counts follows log.partitions, as far as they existed.
	counts []uint32
}

func (s *slice) count(p *partition) int64 {
	if p.index >= len(s.counts) {
		return 0
	}
	return int64(s.counts[p.index])
}

func newLog(plan *scenarios.Plan, shares func(keys.Distribution, int) []float64) log {
	l := log{end: plan.Duration.Seconds(), shares: shares, random: rand.New(rand.NewPCG(plan.Seed, loadStream))}
	for i := range plan.Topics {
		t := &topic{Topic: &plan.Topics[i], committed: plan.Committed}
		l.topics = append(l.topics, t)
		l.addPartitions(t, t.Partitions)
	}
	if plan.Committed {
		for _, p := range l.partitions {
			p.committed = 0
		}
	}
	for _, t := range l.topics {
		for left := t.Backlog; left > 0; left -= math.MaxUint32 {
			t.deal(min(left, math.MaxUint32), l.addSlice(0, 0), l.random)
		}
	}
	return l
}

// addPartitions returns the new partitions, which have no commit.
func (l *log) addPartitions(t *topic, n int) []*partition {
	added := make([]partition, n)
	for i := range added {
		p := &added[i]
		*p = partition{topic: t, id: len(t.partitions), index: len(l.partitions), committed: record.NoCommit, slice: l.length()}
		p.phase = dither(p.index + 1)
		t.partitions, l.partitions = append(t.partitions, p), append(l.partitions, p)
	}
	t.spread(l.shares(t.Keys, len(t.partitions)))
	return l.partitions[len(l.partitions)-n:]
}

func (l *log) length() int { return l.forgotten + len(l.slices) }

func (l *log) slice(number int) *slice { return &l.slices[number-l.forgotten] }

func (l *log) addSlice(from, to float64) *slice {
	const atOnce = 64
	n := len(l.partitions)
	if len(l.spare) < n {
		l.spare = make([]uint32, n*atOnce)
	}
	l.slices, l.spare = append(l.slices, slice{from: from, to: to, counts: l.spare[:n]}), l.spare[n:]
	return &l.slices[len(l.slices)-1]
}

// deliver deals what is scheduled, in a slice for each second that has any records.
func (l *log) deliver() {
	for l.deliveredTo < l.scheduledTo {
		from, to := l.deliveredTo, min(l.deliveredTo+1, l.scheduledTo)
		var s *slice
		for _, t := range l.topics {
			n := t.due(from, to, l.end, l.random)
			if n <= 0 {
				continue
			}
			first, last := t.span(n, from, to)
			if s == nil {
				s = l.addSlice(first, last)
			}
			s.from, s.to = min(s.from, first), max(s.to, last)
			t.deal(n, s, l.random)
			t.sent += n
		}
		l.deliveredTo = to
	}
}

// arriving returns the slice whose records are still coming in at t, if any, and the share of them that has come.
func (l *log) arriving(t float64) (*slice, float64) {
	if len(l.slices) == 0 {
		return nil, 0
	}
	switch s := &l.slices[len(l.slices)-1]; {
	case t >= s.to:
		return nil, 0
	case t <= s.from:
		return s, 0
	default:
		return s, (t - s.from) / (s.to - s.from)
	}
}

// expire moves the start offsets past what retention has deleted by t, and reports whether any moved.
func (l *log) expire(t float64) (moved bool) {
	for _, topic := range l.topics {
		for topic.Retention > 0 && topic.retained < l.length() {
			s := l.slice(topic.retained)
			if s.to+topic.Retention.Seconds() > t {
				break
			}
			for _, p := range topic.partitions {
				p.start += s.count(p)
			}
			topic.retained++
			moved = true
		}
	}
	return moved
}

// forget drops the slices that nothing refers to any more, so that memory follows the backlog and not the run.
func (l *log) forget() {
	oldest := l.length()
	for _, p := range l.partitions {
		l.advance(p, 0)
		oldest = min(oldest, p.slice)
		if p.topic.Retention > 0 {
			oldest = min(oldest, p.topic.retained)
		}
	}
	l.slices, l.forgotten = l.slices[oldest-l.forgotten:], oldest
}

// delivery is the load generator's account. Only a broker that is down at the end leaves records unsent.
func (l *log) delivery() (d record.Delivery) {
	for _, t := range l.topics {
		d.Acknowledged += t.sent
		if l.deliveredTo < l.scheduledTo {
			d.Failed += max(t.Profile.Due(duration(l.scheduledTo))-t.sent, 0)
		}
	}
	d.Scheduled = d.Acknowledged + d.Failed
	return d
}

func (l *log) waiting() (n int64) {
	for _, p := range l.partitions {
		n += p.end - p.next
	}
	return n
}

// ages returns how old the waiting records are at t.
func (l *log) ages(t float64) record.Histogram {
	ages := newWaits()
	for number := l.forgotten; number < l.length(); number++ {
		s, n := l.slice(number), int64(0)
		for _, p := range l.partitions {
			if p.slice <= number {
				n += s.count(p)
			}
			if p.slice == number {
				n -= p.taken
			}
		}
		ages.add(t-s.to, t-s.from, n)
	}
	return ages.histogram()
}
