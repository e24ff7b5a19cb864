package sim

import "slices"

// setPace works out what a record takes from now on. The members must have caught up.
func (w *world) setPace() {
	pace := w.workTime
	if limit := w.plan.Consumer.SharedLimit; limit > 0 {
		pace = max(pace, 1/w.fairShare(limit))
	}
	if pace == w.pace {
		return
	}
	// A record in progress keeps the share of it that is done.
	for _, m := range w.group.members {
		if start := max(m.free, m.batch.arrival); m.batch.left > 0 && start < w.now {
			m.free = w.now - (w.now-start)*pace/w.pace
		}
	}
	w.pace = pace
}

// fairShare returns the most records a second that one member gets from a service that takes turns. With a limit of
// 300 and members that want 50, 200 and 200, the first gets its 50 and the others 125 each.
func (w *world) fairShare(limit float64) float64 {
	w.demands = w.demands[:0]
	for _, m := range w.group.members {
		w.demands = append(w.demands, m.demand())
	}
	slices.Sort(w.demands)
	left := limit
	for i, demand := range w.demands {
		if share := left / float64(len(w.demands)-i); demand > share {
			return share
		}
		left -= demand
	}
	return limit
}
