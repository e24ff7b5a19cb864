package rate

import "math"

// A surge is the best chance to learn capacity: until the new replicas come, those at work do all that they can. Their
// next regular commit may be far off, but the rebalance makes them commit what they give up. So a window opens at the
// surge, and the first commit of any kind closes it.

// openAtSurge starts a member's window where the load has just changed, which shows within two looks.
func (g *Group) openAtSurge(m *meter, now float64, l load) {
	const recent = 2.0 // seconds, within which later looks may still move the time of the change
	if m.Behind || l.since <= m.Opened || now-l.since > recent || m.Surged && now-m.Opened < recent+1 {
		return
	}
	m.Opened, m.Surged = g.Seen-Interval, true
	for _, i := range m.Partitions {
		g.Tracks[i].Base = g.Tracks[i].Earlier[1]
	}
}

// readHandover reads each member's first commit in a rebalance. A later one may be a new owner's.
func (g *Group) readHandover(now float64) {
	for i := range g.Meters {
		if m := &g.Meters[i]; !m.Handed && now-g.Seen < blind && (m.Surged || g.Arrivals.Since > m.Opened-1) {
			m.Handed = g.readSurge(m, now)
		}
	}
}

// readSurge takes in what a member has finished in its window, and reports whether it has committed at all.
//
// A cooperative member commits only the partitions that move. If those had 60% of its arrivals and show 120 records
// done, it has finished about 200.
func (g *Group) readSurge(m *meter, now float64) (committed bool) {
	var done, left float64
	var moved []int
	for _, i := range m.Partitions {
		if t := &g.Tracks[i]; t.Advance > 0 {
			done, left, moved = done+float64(max(0, t.Position-t.Base)), left+float64(t.overdue()), append(moved, i)
		}
	}
	window := now - m.Opened
	if len(moved) == 0 || window < 6*Interval || g.Capacity.Known {
		return len(moved) > 0
	}
	// Where each partition has only a record or two, one that did not move says nothing of what was committed.
	covered := g.Shares.of(moved) / g.Shares.of(m.Partitions)
	if telling := covered > 0.4 && done >= 3*float64(len(moved)); !telling && len(moved) < len(m.Partitions) {
		g.Capacity.bound(now, done, window)
		return true
	}
	whole := done
	if covered > 0 {
		whole /= covered
	}
	g.Capacity.bound(now, whole, window)
	if done >= 8 && left > max(done/5, 3*math.Sqrt(done*g.clump())) {
		g.Capacity.reached(now, whole/(now-max(m.Opened, g.Arrivals.Since)-Interval/2))
	}
	return true
}
