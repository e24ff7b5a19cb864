package scenarios

import (
	"slices"
	"time"

	"github.com/lagrig/lagrig/reports/record"
)

// demand works out how many replicas a scenario needs.
type demand struct {
	*Scenario
	shares map[topicSize][]float64
	piles  []pile // scratch
	steps  record.Steps
}

type topicSize struct{ topic, partitions int }

// pile is one topic's rate, and the shares of it that are not yet given to a member, lightest first.
type pile struct {
	rate   float64
	shares []float64
}

// top returns the rate of its heaviest partition, or -1 if none is left.
func (p *pile) top() float64 {
	if len(p.shares) == 0 {
		return -1
	}
	return p.shares[len(p.shares)-1] * p.rate
}

// neededOver returns the needed replicas over the whole run, with each change placed to the millisecond.
func neededOver(s *Scenario) record.Steps {
	d := demand{Scenario: s, shares: map[topicSize][]float64{}}
	edges := d.edges()
	for i, from := range edges[:len(edges)-1] {
		// An edge itself is left out: a ramp from zero needs its first replica at once.
		from, to := from+time.Nanosecond, edges[i+1]-time.Nanosecond
		first := d.at(from)
		d.set(from, first)
		d.bisect(from, to, first, d.at(to))
	}
	return d.steps
}

// edges cuts the run into stretches over which the need only rises or only falls.
func (d *demand) edges() []time.Duration {
	edges := []time.Duration{0, d.Duration}
	for _, topic := range d.Topics {
		for piece := range topic.Profile.Pieces(d.Duration) {
			edges = append(edges, piece.End)
			// One topic's rise can hide another's fall, so such a stretch is looked at every second.
			for t := piece.Start; len(d.Topics) > 1 && piece.From != piece.To && t < piece.End; t += time.Second {
				edges = append(edges, t)
			}
		}
	}
	for _, fault := range d.Faults {
		edges = append(edges, fault.At, min(fault.At+fault.For, d.Duration))
	}
	slices.Sort(edges)
	return slices.Compact(edges)
}

// bisect finds the changes between two times whose needs are known.
func (d *demand) bisect(from, to time.Duration, first, last int) {
	switch {
	case first == last:
	case to-from <= time.Millisecond/2:
		d.set(to, last)
	default:
		middle := from + (to-from)/2
		need := d.at(middle)
		d.bisect(from, middle, first, need)
		d.bisect(middle, to, need, last)
	}
}

func (d *demand) set(t time.Duration, need int) {
	d.steps.Set(float64(t.Round(time.Millisecond).Milliseconds())/1000, need)
}

// at returns the fewest replicas whose busiest member keeps up at t.
//
// A group balances the number of partitions, not their load, so the busiest member may get the heaviest ones. With
// 500 records/s over 12 even partitions and 100/s a member, two partitions (83/s) fit and three do not: 6 members.
func (d *demand) at(t time.Duration) int {
	const slack = 1 + 1e-9 // A member at exactly its capacity keeps up, whatever rounding makes of it.
	offered := d.Offered(t)
	if offered == 0 {
		return 0
	}
	if limit := d.Consumer.SharedLimit; limit > 0 && offered > limit*slack {
		return record.NoCountKeepsUp
	}
	room := slack / (d.Consumer.WorkTime.Seconds() * d.Slowdown(t))
	if d.Queue != nil {
		return d.competingFor(offered, room)
	}
	partitions := d.pileUp(t)
	perMember := d.heaviestWithin(room)
	if perMember == 0 {
		return record.NoCountKeepsUp
	}
	return ceilDiv(ceilDiv(partitions, perMember), d.Consumer.Threads)
}

// pileUp lays out every topic's partitions at t, and counts them.
func (d *demand) pileUp(t time.Duration) (partitions int) {
	d.piles = d.piles[:0]
	for i := range d.Topics {
		topic := &d.Topics[i]
		size := topicSize{i, d.PartitionsAt(topic, t)}
		if d.shares[size] == nil {
			d.shares[size] = slices.Sorted(slices.Values(topic.Keys.Shares(size.partitions)))
		}
		d.piles = append(d.piles, pile{topic.Profile.Rate(t), d.shares[size]})
		partitions += size.partitions
	}
	return partitions
}

// heaviestWithin counts the partitions that fit in a rate, heaviest first. It looks at no others, since a long run
// asks millions of times and a member seldom takes more than a few.
func (d *demand) heaviestWithin(room float64) (taken int) {
	for {
		heaviest, rival := &d.piles[0], 0.0
		for i := 1; i < len(d.piles); i++ {
			other := &d.piles[i]
			if other.top() > heaviest.top() {
				heaviest, other = other, heaviest
			}
			rival = max(rival, other.top())
		}
		if len(heaviest.shares) == 0 {
			return taken
		}
		for load := heaviest.top(); load >= rival; load = heaviest.top() {
			if room -= load; room < 0 {
				return taken
			}
			heaviest.shares = heaviest.shares[:len(heaviest.shares)-1]
			taken++
		}
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
