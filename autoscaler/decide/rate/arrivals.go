package rate

import (
	"math"
	"slices"
)

const (
	// longestWindow bounds the history of arrivals.
	longestWindow = 900.0
	// falseAlarm is about the time in which chance alone passes for a change of load once.
	falseAlarm = 24 * 3600.0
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
	// Before is the load before that, while the change may yet turn out to be a hiccup.
	Before spell `json:",omitzero"`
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
	// recent is the mean over the last third of that time. It is noisier, but trails a slow climb by less.
	recent float64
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

// thin drops a mark whose neighbours are close for their age, which leaves about four for each doubling of it.
func (a *arrivals) thin(now float64) {
	if now-a.Marks[1].Time > longestWindow {
		a.Marks = slices.Delete(a.Marks, 0, 1)
	}
	for i := len(a.Marks) - 2; i > 0; i-- {
		if older, newer := a.Marks[i-1].Time, a.Marks[i+1].Time; newer-older < (now-newer)/3 {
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

// detect moves Since up to the mark that best splits the window into two rates, if that explains the counts better
// than chance would (a G-test). A trickle gives chance fewer tries, so it needs less evidence.
func (a *arrivals) detect(clump float64) {
	marks := a.window()
	first, now := marks[0], marks[len(marks)-1]
	if now.Total == first.Total {
		return
	}
	mean := (now.Total - first.Total) / (now.Time - first.Time)
	split, best := first, 2*math.Log(falseAlarm*min(max(mean, 0.05), 1/Interval))
	for _, m := range marks[1:max(1, len(marks)-1)] {
		before, after := m.Time-first.Time, now.Time-m.Time
		noise := clump + mean*readJitter*readJitter*(1/before+1/after)
		excess := now.Total - m.Total - mean*after
		if excess*excess*(1/before+1/after) < best/2*noise*mean {
			continue // Far from significant, as nearly always, so spare the logarithms.
		}
		if score := (deviance(m.Total-first.Total, mean*before) + deviance(now.Total-m.Total, mean*after)) / noise; score > best {
			split, best = m, score
		}
	}
	if split != first {
		a.change(split, now.Time)
	}
}

func deviance(count, expected float64) float64 {
	if count == 0 {
		return 0
	}
	return 2 * count * math.Log(count/expected)
}

// window returns the marks since the load last changed.
func (a *arrivals) window() []mark {
	return a.Marks[slices.IndexFunc(a.Marks, func(m mark) bool { return m.Time >= a.Since }):]
}

func (a *arrivals) estimate(lead float64) load {
	clump := a.clump()
	a.detect(clump)
	a.mend()
	marks := a.window()
	first, now := marks[0], marks[len(marks)-1]
	l, window := load{since: a.Since}, now.Time-first.Time
	if window == 0 {
		return l
	}
	l.rate, l.recent = between(first, now), between(a.Marks[a.before(len(a.Marks)-1, now.Time-window/3)], now)
	l.deviation = (math.Sqrt(l.rate*window*clump) + l.rate*readJitter) / window
	if level, slope, ok := a.trend(window, clump); ok && slope > 0 {
		l.rise = max(0, min(level+slope*lead, 3*l.rate)-l.rate)
	} else if ok {
		l.rate = min(l.rate, max(level, l.rate/2))
	}
	return l
}

func between(from, to mark) float64 { return (to.Total - from.Total) / (to.Time - from.Time) }

// before returns the mark nearest to t among those before the ith, which must not be the first.
func (a *arrivals) before(i int, t float64) int {
	i--
	for i > 0 && a.Marks[i].Time-t > t-a.Marks[i-1].Time {
		i--
	}
	return i
}

// ample is the rate to size for: on the high side of the estimate, and as it will be once the replicas are there.
func (l load) ample() float64 {
	return min(max(l.rate+l.deviation/2, l.recent), l.rate+3*l.deviation) + l.rise
}

// least is a rate that the load surely reaches.
func (l load) least() float64 { return max(0, l.rate-2*l.deviation) }

// trend finds a climb or a decline that has lasted through four spans, and returns the rate that it has come to and its
// slope. A step leaves at least two spans level, so it is not taken for one. Longer spans are tried until one shows
// more than chance.
func (a *arrivals) trend(window, clump float64) (level, slope float64, ok bool) {
	newest := len(a.Marks) - 1
	now := a.Marks[newest].Time
	for span := max(2, window/8); span <= max(16, 2*window); span *= 2 {
		var rates, ages [4]float64
		later := newest
		for i := range rates {
			if later == 0 {
				return 0, 0, false
			}
			earlier := a.before(later, now-float64(i+1)*span)
			from, to := a.Marks[earlier], a.Marks[later]
			rates[i], ages[i], later = between(from, to), now-(from.Time+to.Time)/2, earlier
		}
		slopeOf := func(i, j int) float64 { return (rates[i] - rates[j]) / (ages[j] - ages[i]) }
		change, whole := rates[0]-rates[3], slopeOf(0, 3)
		if change*change*span <= 16*(rates[0]+rates[3])*clump || min(rates[0], rates[3])*span < 5 {
			continue
		}
		if min(slopeOf(0, 1)/whole, slopeOf(1, 2)/whole, slopeOf(2, 3)/whole) > 0.4 {
			slope = min(whole, slopeOf(0, 1)) // A climb that levels off is believed at once.
			return rates[0] + slope*ages[0], slope, true
		}
	}
	return 0, 0, false
}
