package sim

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/lagrig/lagrig/scenarios"
)

// topic deals its load to its partitions.
type topic struct {
	*scenarios.Topic
	partitions []*partition
	// odds follows partitions. It is nil for records without keys, which go round robin from turn.
	odds []odds
	turn int
	// sent counts the records of the profile that are in the log.
	sent int64
	// retained is the number of the first slice that retention has not deleted.
	retained int
	// committed says that the group has a commit on some partition.
	committed bool
}

// odds describe one partition's draw from the records that the partitions before it have left.
type odds struct {
	// share is its part of what is left, and deviation the standard deviation of its count for a single record.
	share, deviation float64
	// owed is what rounding has kept from it so far.
	owed float64
}

func (t *topic) spread(shares []float64) {
	if !t.Keys.Keyed() {
		return
	}
	t.odds = make([]odds, len(shares))
	var rest float64
	for i := len(shares) - 1; i >= 0; i-- {
		if rest += shares[i]; shares[i] > 0 {
			share := shares[i] / rest
			t.odds[i] = odds{share: share, deviation: math.Sqrt(shares[i] * (1 - share))}
		}
	}
}

// due returns how many records arrive between from and to, in a run that lasts until end.
func (t *topic) due(from, to, end float64, random *rand.Rand) int64 {
	if !t.Poisson {
		return t.Profile.Due(duration(to)) - t.sent
	}
	// Random arrivals keep the profile's total, so each record that is left has the same chance to fall here.
	before, through, whole := t.area(from), t.area(to), t.area(end)
	left := t.Profile.Due(duration(end)) - t.sent
	switch through {
	case before:
		return 0
	case whole:
		return left
	}
	return binomial(left, (through-before)/(whole-before), random)
}

func (t *topic) area(until float64) float64 { return t.Profile.Integral(duration(until)) }

// binomial counts the successes in n trials: by the normal curve if there are many, or else one by one.
func binomial(n int64, chance float64, random *rand.Rand) (successes int64) {
	const many = 30
	if mean := float64(n) * chance; mean > many {
		return min(max(int64(mean+math.Sqrt(mean*(1-chance))*random.NormFloat64()+0.5), 0), n)
	}
	for trial := 0.0; ; successes++ {
		if trial += 1 + math.Floor(random.ExpFloat64()/-math.Log1p(-chance)); trial > float64(n) {
			return successes
		}
	}
}

// span returns the part of a second over which its n records are spread.
func (t *topic) span(n int64, from, to float64) (first, last float64) {
	const dense = 16 // Records that fill their second closely enough to spare the search for their times.
	switch {
	case (n >= dense || t.Poisson) && t.Profile.Rate(duration(from)) > 0 && t.Profile.Rate(duration(to)-time.Nanosecond) > 0:
		return from, to
	case t.Poisson:
		first, last = t.Profile.TimeOfArea(t.area(from)).Seconds(), t.Profile.TimeOfArea(math.Nextafter(t.area(to), 0)).Seconds()
		return first, max(first, min(last, to))
	}
	first, last = t.Profile.TimeOf(t.sent).Seconds(), t.Profile.TimeOf(t.sent+n-1).Seconds()
	// Each record stands in the middle of its part of the span.
	margin := (last - first) / float64(2*max(n-1, 1))
	return max(first-margin, from), min(last+margin, to)
}

// deal adds n records to the topic's partitions, and notes the counts in s.
func (t *topic) deal(n int64, s *slice, random *rand.Rand) {
	if t.odds == nil {
		t.dealInTurn(n, s)
	} else {
		t.dealByKey(n, s, random)
	}
}

func (t *topic) dealInTurn(n int64, s *slice) {
	partitions := len(t.partitions)
	each, extra := n/int64(partitions), int(n%int64(partitions))
	for i, p := range t.partitions {
		count, place := each, i-t.turn
		if place < 0 {
			place += partitions
		}
		if place < extra {
			count++
		}
		s.counts[p.index] = uint32(count)
		p.end += count
	}
	t.turn = (t.turn + extra) % partitions
}

// dealByKey gives each count the mean and the variance that random keys would give it, at a cost that does not depend
// on n. Chance matters: it is what makes a queue form below capacity, and what an autoscaler must see through.
func (t *topic) dealByKey(n int64, s *slice, random *rand.Rand) {
	scale, left := math.Sqrt(float64(n)), n
	for i, p := range t.partitions {
		o := &t.odds[i]
		o.owed += float64(left)*o.share + scale*o.deviation*noise(random)
		count := min(max(int64(o.owed+0.5), 0), left)
		o.owed -= float64(count)
		left -= count
		s.counts[p.index] = uint32(count)
		p.end += count
	}
}

// noise has mean 0 and variance 1. It is the sum of four uniform numbers, which is close enough to normal.
func noise(random *rand.Rand) float64 {
	const top, sqrt3 = math.MaxUint16, 1.7320508075688772
	bits := random.Uint64()
	sum := int(bits&top + bits>>16&top + bits>>32&top + bits>>48)
	return float64(sum-2*top) * (sqrt3 / top)
}

// dither returns the nth of a series of fractions that covers [0, 1) evenly at every length.
func dither(n int) float64 {
	const goldenRatio = 0x9E3779B97F4A7C15 // as a fraction of 2^64
	return float64(int64(uint64(n)*goldenRatio>>11)) / (1 << 53)
}
