package rate

import (
	"math"
	"slices"
)

const (
	// longestWindow bounds the history of arrivals.
	longestWindow = 900.0
	// sigmas is how far a count must stray to be more than chance. It is high because it is tried at every look.
	sigmas = 4.5
	// readJitter is how far the moment at which the broker was read may lie from the time of the look.
	readJitter = 0.02
)

// arrivals estimates the rate at which records reach all partitions together.
//
// No one window will do: a step must show within a look or two, and a trickle needs minutes to average out. So it
// takes the mean since the load last changed, and tests at every look whether it has changed again.
type arrivals struct {
	// Marks are running totals, oldest first, and the sparser the older they are.
	Marks []mark
	// Since is when the load last changed.
	Since float64
	// Rate and Change are the latest look's rate and its difference from the one before.
	Rate, Change float64
	// Mean and Variance are those of a look's rate, over the last half minute.
	Mean, Variance float64
}

type mark struct{ Time, Total float64 }

// load is an estimate of the arrival rate.
type load struct {
	// rate is the mean since the load last changed, which was at since, and deviation its standard error.
	rate, deviation, since float64
	// rise is what a steady climb will have added by the time that a new replica could help.
	rise float64
}

func (a *arrivals) add(now float64, records int64) {
	if len(a.Marks) == 0 {
		a.Marks, a.Since = append(a.Marks, mark{Time: now}), now
		return
	}
	last := a.Marks[len(a.Marks)-1]
	if now <= last.Time {
		a.Marks[len(a.Marks)-1].Total += float64(records)
		return
	}
	a.Marks = append(a.Marks, mark{now, last.Total + float64(records)})
	a.thin(now)

	// Noise makes a rise and a fall follow each other, which a step or a ramp does not. So the product of successive
	// changes measures the noise alone.
	const weight = Interval / 30
	rate := float64(records) / max(now-last.Time, Interval)
	change := rate - a.Rate
	a.Mean += weight * (rate - a.Mean)
	a.Variance = max(0, a.Variance+weight*(-change*a.Change-a.Variance))
	a.Rate, a.Change = rate, change
}

// thin drops a mark whose neighbours are close for their age, which leaves about three for each doubling of it.
func (a *arrivals) thin(now float64) {
	if now-a.Marks[1].Time > longestWindow {
		a.Marks = slices.Delete(a.Marks, 0, 1)
	}
	for i := len(a.Marks) - 2; i > 0; i-- {
		if older, newer := a.Marks[i-1].Time, a.Marks[i+1].Time; newer-older < (now-newer)/2 {
			a.Marks = slices.Delete(a.Marks, i, i+1)
			return
		}
	}
}

// clump is the variance of a count over its mean: 1 for records that come independently, and about the size of a
// batch for producers that send in batches.
func (a *arrivals) clump() float64 {
	if a.Variance*Interval <= a.Mean || a.Mean < 1e-6 {
		return 1
	}
	return a.Variance * Interval / a.Mean
}

// detect moves Since up to the mark at which the rates before and after differ most, if that is more than chance. It
// compares their roots, whose noise does not depend on the rate, and so is right for a few records as for millions.
func (a *arrivals) detect(clump float64) {
	marks := a.window()
	first, now, most := marks[0], marks[len(marks)-1], sigmas*sigmas
	for _, m := range marks[1:max(1, len(marks)-1)] {
		before, after := 1/(m.Time-first.Time), 1/(now.Time-m.Time)
		was, is := (m.Total-first.Total)*before, (now.Total-m.Total)*after
		variance := clump*(before+after) + readJitter*readJitter*(was*before*before+is*after*after)
		if score := 4 * (was + is - 2*math.Sqrt(was*is)) / variance; score > most {
			a.Since, most = m.Time, score
		}
	}
}

// window returns the marks since the load last changed.
func (a *arrivals) window() []mark {
	return a.Marks[slices.IndexFunc(a.Marks, func(m mark) bool { return m.Time >= a.Since }):]
}

func (a *arrivals) estimate(lead float64) load {
	clump := a.clump()
	a.detect(clump)
	marks := a.window()
	first, now := marks[0], marks[len(marks)-1]
	l := load{since: a.Since}
	if records, seconds := now.Total-first.Total, now.Time-first.Time; seconds > 0 {
		l.rate = records / seconds
		l.deviation = (math.Sqrt(records*clump) + l.rate*readJitter) / seconds
	}
	l.rise = a.rise(l, now.Time-first.Time, lead, clump)
	return l
}

// least is a rate that the load surely reaches.
func (l load) least() float64 { return max(0, l.rate-2*l.deviation) }

// rise extends a climb that has lasted through three spans in a row. A step raises only one span above the last, or
// two unequally, so it is not taken for a climb. Longer spans are tried until one shows more than chance.
func (a *arrivals) rise(l load, window, lead, clump float64) float64 {
	now := a.Marks[len(a.Marks)-1]
	for span := 4.0; 4*span <= now.Time-a.Marks[0].Time; span *= 2 {
		var counts [4]float64
		later := now.Total
		for i := range counts {
			earlier := a.totalAt(now.Time - float64(i+1)*span)
			counts[i], later = later-earlier, earlier
		}
		gain := min(counts[0]-counts[1], counts[1]-counts[2], counts[2]-counts[3])
		if gain > 1.5*math.Sqrt((counts[0]+1)*clump) {
			// The estimate is that of the middle of its window.
			return max(0, min(gain/(span*span)*(lead+window/2), 2*l.rate))
		}
		if span > 2*window {
			break
		}
	}
	return 0
}

// totalAt interpolates between the marks, which must reach back to t.
func (a *arrivals) totalAt(t float64) float64 {
	i := len(a.Marks) - 2
	for i > 0 && a.Marks[i].Time > t {
		i--
	}
	from, to := a.Marks[i], a.Marks[i+1]
	return from.Total + (to.Total-from.Total)*(t-from.Time)/(to.Time-from.Time)
}
