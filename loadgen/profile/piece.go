package profile

import (
	"math"
	"time"
)

// Piece is a stretch of a profile over which the rate only rises, only falls, or holds.
type Piece struct {
	// Start and End are times from the start of the profile. End is [Forever] for a rate that holds for good.
	Start, End time.Duration
	// From and To are the rates at Start and just before End, in records a second.
	From, To float64

	// eased makes the rate follow half a cosine wave in place of a straight line.
	eased bool
	// before and after are the area under the profile up to Start and up to End.
	before, after float64
}

func (p Piece) seconds() float64 { return (p.End - p.Start).Seconds() }

// rate returns the rate s seconds into the piece.
func (p Piece) rate(s float64) float64 {
	progress := s / p.seconds()
	if p.eased {
		progress = (1 - math.Cos(math.Pi*progress)) / 2
	}
	return p.From + (p.To-p.From)*progress
}

// area returns the records in the first s seconds of the piece. A ramp from 100 to 300 over 10 s has reached 200
// after 5 s, so it has sent 5 × (100 + 200) / 2 = 750.
func (p Piece) area(s float64) float64 {
	if p.eased {
		radius := p.seconds() / math.Pi
		return p.From*s + (p.To-p.From)*(s-radius*math.Sin(s/radius))/2
	}
	return s * (p.From + p.rate(s)) / 2
}

// secondsToArea is the inverse of area.
func (p Piece) secondsToArea(area float64) float64 {
	switch {
	case area <= 0:
		return 0
	case p.eased:
		return p.searchArea(area)
	}
	// This form of the quadratic formula stays exact as the slope nears zero.
	slope := (p.To - p.From) / p.seconds()
	return 2 * area / (p.From + math.Sqrt(max(0, p.From*p.From+2*slope*area)))
}

// searchArea inverts area by Newton's method, and bisects whenever a step would leave what is known.
func (p Piece) searchArea(area float64) float64 {
	low, high := 0.0, p.seconds()
	s := high / 2
	for range 100 {
		excess := p.area(s) - area
		if excess > 0 {
			high = s
		} else {
			low = s
		}
		next := s - excess/p.rate(s)
		if !(low <= next && next <= high) {
			next = (low + high) / 2
		}
		if math.Abs(next-s) < 1e-10 {
			return next
		}
		s = next
	}
	return s
}

// fromSeconds rounds to the nanosecond, and gives Forever for what a Duration cannot hold.
func fromSeconds(s float64) time.Duration {
	if s >= Forever.Seconds()-1 {
		return Forever
	}
	return time.Duration(math.Round(s * 1e9))
}

// snap removes the rounding error from an area that is meant to be whole: 0.1/s for 30 s is 3 records, not a
// little over 3, which would make a fourth one due.
func snap(area float64) float64 {
	if whole := math.Round(area); math.Abs(area-whole) <= whole*1e-13 {
		return whole
	}
	return area
}
