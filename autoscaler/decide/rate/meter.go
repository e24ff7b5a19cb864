package rate

import (
	"math"
	"slices"
)

// meter watches one member's commits for what they tell of its capacity.
//
// A member that keeps up finishes what arrives, which is only a lower bound. One that is behind at two commits in a
// row has worked all the time between them, which is a measurement.
type meter struct {
	ID         string
	Partitions []int
	// Assigned is when it got these partitions.
	Assigned float64
	// Committed is when it last committed, or had nothing to commit, or was assigned. Behind is how it stood then.
	Committed float64
	Behind    bool
	// Steady says that it has committed since the last rebalance.
	Steady bool
	// Arrived counts its records since Committed.
	Arrived int64
	// Opened is the start of the window over which a lower bound is taken.
	Opened float64
}

// boundWindow is long enough for the time between two looks to matter little.
const boundWindow = 5.0

// followOwners starts the meters afresh when partitions have changed hands. A broker shows no owners during a
// rebalance, so until it ends the members are taken to work on.
func (g *Group) followOwners(look *Look) {
	if !look.Stable && look.Members > 0 {
		for i := range g.Meters {
			g.Meters[i].Assigned = look.Time
		}
		return
	}
	same := func(t track, p Partition) bool { return t.Owner == p.Owner }
	if slices.EqualFunc(g.Tracks, look.Partitions, same) {
		return
	}
	g.Meters = nil
	index := map[string]int{}
	for i := range g.Tracks {
		t, owner := &g.Tracks[i], look.Partitions[i].Owner
		// A partition that stays may hold work that was done earlier. One that moves was committed first.
		if t.Base = t.End; owner != t.Owner && look.Time > g.Began {
			t.Base = t.Position
		}
		if t.Owner = owner; owner == "" {
			continue
		}
		if _, known := index[owner]; !known {
			index[owner] = len(g.Meters)
			g.Meters = append(g.Meters, meter{ID: owner, Assigned: look.Time, Committed: look.Time, Opened: g.Seen})
		}
		m := &g.Meters[index[owner]]
		m.Partitions, m.Behind = append(m.Partitions, i), m.Behind || t.Base < t.End && t.Backlog >= 2
	}
}

// readMeters updates the capacity and the backlog from the commits of one look.
func (g *Group) readMeters(now float64, l load) {
	const blind = 8 * Interval // After a longer gap between looks, the time of a commit is not known.
	served, behind := g.Capacity.hoped()*(now-g.Seen), 0
	for i := range g.Meters {
		m := &g.Meters[i]
		var done, lag int64
		for _, i := range m.Partitions {
			t := &g.Tracks[i]
			done, lag, m.Arrived = done+t.Advance, lag+t.lag(), m.Arrived+t.End-t.Earlier[0]
		}
		switch {
		case m.Assigned >= g.Seen || now-g.Seen > blind:
			g.skip(m, now)
			g.drain(m, served)
		case done > 0:
			g.commit(m, now, float64(done), l)
			g.correct(m)
		case lag == 0:
			m.Committed, m.Behind, m.Arrived = now, false, 0
			g.open(m, now)
		default:
			g.drain(m, served)
		}
		if m.Behind && m.Steady {
			behind++
		}
	}
	if perMember, ok := g.Capacity.conclude(now); ok && behind == len(g.Meters) && behind == g.Supply.Holding {
		g.Ceiling.measure(now, behind, perMember, l.rate)
	}
}

// skip passes over a look in which a commit may be a former owner's, or may cover only the partitions that move.
func (g *Group) skip(m *meter, now float64) {
	m.Steady, m.Committed, m.Arrived = false, now, 0
	for _, i := range m.Partitions {
		t := &g.Tracks[i]
		t.Base = max(t.Base, t.Position)
	}
}

func (g *Group) commit(m *meter, now, done float64, l load) {
	seconds, wasBehind := now-m.Committed, m.Behind
	// A queue that comes and goes by chance stays within about the root of the records that pass through it.
	m.Behind = g.overdue(m) >= 2*math.Sqrt(done)
	g.CommitGap, g.Unproven = max(seconds, 0.95*g.CommitGap), false

	if m.Steady && wasBehind && m.Behind {
		g.Capacity.sample(now, done, float64(m.Arrived), seconds)
	}
	proven, window := g.proven(m), now-m.Opened
	g.Capacity.bound(now, proven, window)
	if !m.Steady && m.Behind && seconds >= boundWindow/2 && (wasBehind || l.since <= m.Committed) {
		g.Capacity.reached(now)
	}
	if window >= boundWindow && proven >= 10 || m.Behind && !wasBehind {
		g.open(m, g.Seen)
	}
	m.Committed, m.Steady, m.Arrived = now, true, 0
}

// overdue counts the records that a member has left waiting. It leaves out the worst of the partitions that the commit
// did not move, which may be stuck while the member has time to spare.
func (g *Group) overdue(m *meter) float64 {
	var total, suspect int64
	for _, i := range m.Partitions {
		if t := &g.Tracks[i]; !t.Stuck && t.lag() > 0 {
			total += t.overdue()
			if t.Advance == 0 {
				suspect = max(suspect, t.overdue())
			}
		}
	}
	return float64(total - suspect)
}

// open starts a window. A partition that was not just committed may hold finished work, so only its new records count.
func (g *Group) open(m *meter, at float64) {
	m.Opened = at
	for _, i := range m.Partitions {
		t := &g.Tracks[i]
		if t.Base = t.End; t.Advance > 0 {
			t.Base = min(t.Position+1, t.End) // The record in hand was begun earlier.
		}
	}
}

// proven counts the records that a member has surely finished within its window.
func (g *Group) proven(m *meter) float64 {
	var records int64
	for _, i := range m.Partitions {
		records += max(0, g.Tracks[i].Position-g.Tracks[i].Base)
	}
	return float64(records)
}
