package rate

import (
	"math"
	"slices"
	"sort"
)

// shares estimates how the arrivals divide among the partitions.
//
// Kafka evens out the number of partitions that members hold, not their load, so the busiest member may get the
// heaviest ones. With 12 even partitions, 7 to 11 members sustain no more than 6 do, as one of them still holds two.
type shares struct {
	Updated float64
	// Each follows the tracks. Heaviest[k] is the share of the k heaviest partitions together.
	Each, Heaviest []float64
}

// update works the shares out every second after the load has changed, and less often as it stays.
func (s *shares) update(now, since float64, tracks []track) {
	if now-s.Updated >= min(max(1, (now-since)/10), 5) {
		s.estimate(now, tracks)
		s.rank()
	}
}

func (s *shares) estimate(now float64, tracks []track) {
	const (
		memory  = 20.0 // seconds
		records = 2000 // for each partition, below which nothing is forgotten in a hurry
	)
	n := float64(len(tracks))
	var total, squares float64
	for i := range tracks {
		total, squares = total+tracks[i].Weight, squares+tracks[i].Weight*tracks[i].Weight
	}
	// Chance alone makes some partitions look heavy. Keep only the part of the spread that it does not explain.
	var skew float64
	if spread, chance := squares-total*total/n, total*(1+2*math.Sqrt(2/n)); spread > chance {
		skew = 1 - chance/spread
	}
	keep := math.Exp(-(now - s.Updated) / max(memory, min(longestWindow, memory*records*n/(total+1))))
	s.Updated, s.Each = now, s.Each[:0]
	for i := range tracks {
		t, share := &tracks[i], (1-skew)/n
		if skew > 0 {
			share += skew * t.Weight / total
		}
		if t.Weight *= keep; t.Stuck && !t.Marker {
			share = 0
		}
		s.Each = append(s.Each, share)
	}
}

func (s *shares) rank() {
	s.Heaviest = append(append(s.Heaviest[:0], s.Each...), 0)
	slices.Sort(s.Heaviest[:len(s.Each)])
	slices.Reverse(s.Heaviest)
	for k := range s.Each {
		s.Heaviest[k+1] += s.Heaviest[k]
	}
}

// dealt returns the busiest member's share as the partitions now lie.
func (s *shares) dealt(meters []meter) (most float64) {
	for m := range meters {
		var share float64
		for _, i := range meters[m].Partitions {
			share += s.Each[i]
		}
		most = max(most, share)
	}
	return most
}

// hot counts the partitions that each get more than the given share.
func (s *shares) hot(share float64) int {
	return sort.Search(len(s.Each), func(k int) bool { return s.Heaviest[k+1]-s.Heaviest[k] <= share })
}

// members returns the fewest members of which none gets more than the usual share from average partitions, nor more
// than the unlucky share from the heaviest. No count helps a hot partition, so each of those takes one member and is
// otherwise left out.
func (s *shares) members(usual, unlucky float64, hot int) int {
	rest := len(s.Each) - hot
	others := s.Heaviest[len(s.Each)] - s.Heaviest[hot]
	each := sort.Search(rest, func(k int) bool {
		return s.Heaviest[hot+k+1]-s.Heaviest[hot] > unlucky || others*float64(k+1) > usual*float64(rest)
	})
	return hot + ceilDiv(rest, max(1, each))
}

// busiest returns the most that one of so many members may get, hot partitions aside.
func (s *shares) busiest(members, hot int) float64 {
	each := ceilDiv(len(s.Each)-hot, max(1, members-hot))
	return s.Heaviest[hot+each] - s.Heaviest[hot]
}

// even rounds a number of members up to the next that lightens the busiest.
func (s *shares) even(members int) int {
	partitions := len(s.Each)
	if members <= 1 || members >= partitions {
		return min(members, partitions)
	}
	if each := ceilDiv(partitions, members); ceilDiv(partitions, each) < members {
		return ceilDiv(partitions, each-1)
	}
	return members
}
