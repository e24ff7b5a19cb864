// Package timetable turns a rate profile into the times at which records leave. It reads no clock.
package timetable

import (
	"iter"
	"math"
	"time"

	"github.com/lagrig/lagrig/loadgen/internal/draw"
	"github.com/lagrig/lagrig/loadgen/profile"
)

// Resolution is what scheduled times are cut to. It is that of a Kafka timestamp.
const Resolution = time.Millisecond

// Unbounded is the total of a timetable that nothing ends.
const Unbounded = math.MaxInt64

// Timetable is a profile with the limits of one run.
type Timetable struct {
	Profile profile.Profile
	// Duration and Count each end the run early. Zero is no limit. Count is for all shards together.
	Duration time.Duration
	Count    int64
	Shard    Shard
	// Poisson spaces records at random, by Seed, in place of evenly. The total stays the same.
	Poisson bool
	Seed    uint64
}

// Slot is a moment at which the shard sends.
type Slot struct {
	At time.Duration
	// Through is how many records the shard has sent once this slot's have left.
	Through int64
}

// Until returns when time runs out, which may be [profile.Forever].
func (t Timetable) Until() time.Duration {
	if t.Duration > 0 {
		return min(t.Duration, t.Profile.Duration())
	}
	return t.Profile.Duration()
}

// End returns when the run is over: when time runs out, or the profile reaches Count.
func (t Timetable) End() time.Duration {
	if t.Count > 0 && !t.Profile.Unpaced() && t.Count < t.Profile.Due(t.Until()) {
		// A hair below Count, so as not to wait out a silence that follows the last record.
		return t.Profile.TimeOfArea(float64(t.Count) * (1 - 1e-12)).Round(Resolution)
	}
	return t.Until()
}

// Total returns how many records the shard sends, or [Unbounded].
func (t Timetable) Total() int64 {
	if t.Count == 0 && (t.Until() == profile.Forever || t.Profile.Unpaced()) {
		return Unbounded
	}
	return t.Shard.Of(t.allShards())
}

func (t Timetable) allShards() int64 {
	total := t.Profile.Due(t.Until())
	if t.Count > 0 {
		return min(total, t.Count)
	}
	return total
}

// Between returns how many of the shard's records fall after the slot at from, up to the slot at to. With Poisson
// arrivals it is the expected number.
func (t Timetable) Between(from, to time.Duration) int64 {
	through := func(at time.Duration) int64 { return t.Shard.Of(t.Profile.Due(at.Truncate(Resolution) + Resolution)) }
	return max(0, through(to)-through(from))
}

// Slots yields the shard's slots in order. The profile must be paced.
func (t Timetable) Slots() iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		total := t.allShards()
		var arrivals arrivals = even{}
		if t.Poisson {
			area := min(t.Profile.Integral(t.Until()), float64(total))
			arrivals = &poisson{random: draw.New(t.Seed, "arrivals"), area: area, total: total}
		}
		for sent := int64(0); t.Shard.Record(sent) < total; {
			at := t.Profile.TimeOfArea(arrivals.position(t.Shard.Record(sent)))
			if at == profile.Forever {
				return
			}
			at = at.Truncate(Resolution)
			sent = max(sent+1, t.Shard.Of(min(total, arrivals.before(t.Profile.Integral(at+Resolution)))))
			if !yield(Slot{at, sent}) {
				return
			}
		}
	}
}

// arrivals place records along the area under the profile, which then maps to time. Calls only move forward.
type arrivals interface {
	// position returns where record n lies.
	position(n int64) float64
	// before returns how many records lie before a position.
	before(position float64) int64
}

type even struct{}

func (even) position(n int64) float64      { return float64(n) }
func (even) before(position float64) int64 { return int64(math.Ceil(position)) }

// poisson is a Poisson process given its total, which is the same as total uniform draws over the area, sorted.
// It makes them in order, one at a time: the least of k uniform draws lies a fraction 1 - U^(1/k) along.
type poisson struct {
	random draw.Stream
	area   float64
	total  int64
	// placed records have a position, and the last of them is at latest.
	placed int64
	latest float64
}

func (p *poisson) place() {
	fraction := -math.Expm1(math.Log(1-p.random.Unit(p.placed)) / float64(p.total-p.placed))
	p.latest = min(p.latest+(p.area-p.latest)*fraction, math.Nextafter(p.area, 0))
	p.placed++
}

func (p *poisson) position(n int64) float64 {
	for p.placed <= n {
		p.place()
	}
	return p.latest
}

func (p *poisson) before(position float64) int64 {
	for p.latest < position {
		if p.placed == p.total {
			return p.total
		}
		p.place()
	}
	return p.placed - 1
}
