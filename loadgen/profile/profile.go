// Package profile describes a rate that changes over time, as a pure function of the time since it began.
//
// Records are numbered from 0, and record n is scheduled when the area under the rate curve starts to exceed n. So
// the first record leaves as soon as the rate is above zero, and the total is the area, rounded up:
// "0:30s,1:1s,0:20s" sends one record, at 30 s.
package profile

import (
	"iter"
	"math"
	"sort"
	"time"
)

// Forever is the duration of an endless profile, and the time of a record that is never sent.
const Forever = time.Duration(math.MaxInt64)

// Profile is a rate curve. It is immutable and cheap to copy. The zero value sends nothing and ends at once.
type Profile struct {
	text string
	// pieces follow each other without gaps from time 0.
	pieces  []Piece
	repeats bool
	// unpaced is "max", which has no curve.
	unpaced bool
}

// Unpaced reports whether this is "max": as fast as possible. Such a profile is endless, has no pieces, an
// infinite rate, and every record due at once.
func (p Profile) Unpaced() bool { return p.unpaced }

// Endless reports whether the profile goes on until something else stops it.
func (p Profile) Endless() bool { return p.Duration() == Forever }

// Duration returns when the profile ends, or [Forever].
func (p Profile) Duration() time.Duration {
	if p.repeats || p.unpaced {
		return Forever
	}
	return p.last().End
}

// Rate returns the records a second at t. At a step it is the new rate; outside the profile it is 0.
func (p Profile) Rate(t time.Duration) float64 {
	switch {
	case t < 0 || t >= p.Duration():
		return 0
	case p.unpaced:
		return math.Inf(1)
	}
	piece, _, into := p.locate(t)
	return piece.rate(into)
}

// Integral returns the area under the curve up to t: the records so far, with their fraction.
func (p Profile) Integral(t time.Duration) float64 {
	switch {
	case t <= 0:
		return 0
	case p.unpaced:
		return math.Inf(1)
	case t >= p.Duration() && !p.repeats:
		return p.last().after
	}
	piece, cycles, into := p.locate(t)
	return snap(cycles*p.last().after + piece.before + piece.area(into))
}

// Due returns how many records are scheduled before t. Due(Duration()) is the total.
func (p Profile) Due(t time.Duration) int64 {
	if area := p.Integral(t); area < math.MaxInt64 {
		return int64(math.Ceil(area))
	}
	return math.MaxInt64
}

// TimeOf returns when record n is scheduled, or [Forever] if the profile holds no such record.
func (p Profile) TimeOf(n int64) time.Duration { return p.TimeOfArea(float64(n)) }

// TimeOfArea returns when the integral starts to exceed area, or [Forever] if it never does.
func (p Profile) TimeOfArea(area float64) time.Duration {
	if p.unpaced {
		return 0
	}
	whole := p.last()
	var offset time.Duration
	if p.repeats && whole.after > 0 {
		cycles := math.Floor(snap(area / whole.after))
		if fromSeconds((cycles+1)*whole.End.Seconds()) == Forever {
			return Forever
		}
		area, offset = area-cycles*whole.after, time.Duration(cycles)*whole.End
	}
	i := sort.Search(len(p.pieces), func(i int) bool { return p.pieces[i].after > max(area, 0) })
	if i == len(p.pieces) {
		return Forever
	}
	piece := p.pieces[i]
	return offset + piece.Start + min(fromSeconds(piece.secondsToArea(area-piece.before)), piece.End-piece.Start-1)
}

// Peak returns the highest rate before until, which may be [Forever].
func (p Profile) Peak(until time.Duration) float64 {
	if p.unpaced {
		return math.Inf(1)
	}
	var peak float64
	for piece := range p.Pieces(min(until, p.last().End)) {
		peak = max(peak, piece.From, piece.To)
	}
	return peak
}

// Pieces yields the pieces that start before until, in order. One that runs past until is cut there. They stop at
// the end of the profile, after which the rate is 0.
func (p Profile) Pieces(until time.Duration) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for piece := range p.uncut(until) {
			if piece.End > until {
				piece.To, piece.End = piece.rate((until - piece.Start).Seconds()), until
			}
			if !yield(piece) {
				return
			}
		}
	}
}

// uncut yields the whole pieces that start before until, repeating them if the profile does.
func (p Profile) uncut(until time.Duration) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		period := p.last().End
		for offset := time.Duration(0); ; offset += period {
			for _, piece := range p.pieces {
				piece.Start, piece.End = piece.Start+offset, piece.End+offset
				if piece.Start >= until || !yield(piece) {
					return
				}
			}
			if !p.repeats || offset > Forever-2*period {
				return
			}
		}
	}
}

// locate returns the piece that holds t, the whole cycles before it, and the seconds into it.
func (p Profile) locate(t time.Duration) (piece Piece, cycles, into float64) {
	if p.repeats {
		period := p.last().End
		cycles, t = float64(t/period), t%period
	}
	piece = p.pieces[sort.Search(len(p.pieces), func(i int) bool { return p.pieces[i].End > t })]
	return piece, cycles, (t - piece.Start).Seconds()
}

func (p Profile) last() Piece {
	if len(p.pieces) == 0 {
		return Piece{}
	}
	return p.pieces[len(p.pieces)-1]
}
