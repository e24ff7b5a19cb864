package rate

import "slices"

// hiccup is the longest pause of a broker, a producer or a member that is not taken for a change.
const hiccup = 4.0

// spell is a load that lasted until a moment ago.
//
// Records that are held up, by a garbage collection or an election, come all at once afterwards. That looks like a fall
// and then a surge, though the total never gets ahead of the load as it was. So for a while a change can be taken back.
type spell struct{ Since, Until, Rate float64 }

// change notes that the load changed at a mark.
func (a *arrivals) change(at mark, now float64) {
	if first := a.window()[0]; at.Time-first.Time >= hiccup {
		a.Before = spell{a.Since, now, between(first, at)}
	}
	a.Since = at.Time
}

// mend takes the latest changes back if a surge does little more than make up for records that were missing.
func (a *arrivals) mend() {
	newest, usual := len(a.Marks)-1, a.Before.Rate
	earliest := a.Marks[newest].Time - 3*hiccup // It may take twice as long to catch up.
	if a.Since == a.Before.Since || a.Before.Until < earliest {
		return
	}
	top, bottom := a.deepestSag(0.95*usual, earliest) // A little less, so that it does not reach back over usual looks.
	surging := bottom < newest && between(a.Marks[bottom], a.Marks[newest]) > 1.1*usual
	if surging && -a.missing(usual, bottom, newest) < 1.5*a.missing(usual, top, bottom) {
		a.Marks, a.Since = slices.Delete(a.Marks, top+1, newest), a.Before.Since
	}
}

// deepestSag returns the two marks, not before a time, between which the most records are missing.
func (a *arrivals) deepestSag(rate, earliest float64) (top, bottom int) {
	high := slices.IndexFunc(a.Marks, func(m mark) bool { return m.Time >= earliest })
	for i := high; i < len(a.Marks); i++ {
		if missing := a.missing(rate, high, i); missing <= 0 {
			high = i
		} else if missing > a.missing(rate, top, bottom) {
			top, bottom = high, i
		}
	}
	return top, bottom
}

// missing returns by how many the records between two marks fall short of a rate.
func (a *arrivals) missing(rate float64, from, to int) float64 {
	return rate*(a.Marks[to].Time-a.Marks[from].Time) - (a.Marks[to].Total - a.Marks[from].Total)
}
