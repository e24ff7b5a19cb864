package rate

import "math"

// meter watches one member's commits for what they tell of its capacity.
//
// A member that keeps up finishes what arrives, which is only a lower bound. One that is behind at two commits in a
// row has worked all the time between them, which is a measurement.
type meter struct {
	ID         string
	Partitions []int
	// Assigned is when it got these partitions.
	Assigned float64
	// Committed is when it last committed, or had nothing to commit, or was assigned. Left is what it had waiting then,
	// and Behind says that this was more than the records in passing.
	Committed, Left float64
	Behind          bool
	// Fresh says that all its partitions were new to it, so that its first commit holds no earlier work.
	Fresh bool
	// Steady says that it has committed since the last rebalance.
	Steady bool
	// Arrived counts its records since Committed.
	Arrived int64
	// Stretch is its work, not yet passed on, since it has been behind.
	Stretch work
	// Opened is the start of the window over which a lower bound is taken.
	Opened float64
}

// boundWindow is long enough for the time between two looks to matter little.
const boundWindow = 5.0

// followOwners starts the meters afresh when partitions have changed hands. A broker shows no owners during a
// rebalance, so until it ends the members are taken to work on.
func (g *Group) followOwners(look *Look, changed bool) {
	if !look.Stable && look.Members > 0 {
		for i := range g.Meters {
			g.Meters[i].Assigned = look.Time
		}
		return
	}
	defer func() { g.Shown = look.Time }()
	if !changed {
		return
	}
	forming := len(g.Meters) == 0
	g.Meters = nil
	index := map[string]int{}
	for i := range g.Tracks {
		t, owner := &g.Tracks[i], look.Partitions[i].Owner
		moved := owner != t.Owner && look.Time > g.Began
		if t.Owner = owner; owner == "" {
			continue
		}
		if _, known := index[owner]; !known {
			index[owner] = len(g.Meters)
			g.Meters = append(g.Meters, meter{ID: owner, Assigned: look.Time, Committed: look.Time, Opened: g.Seen, Fresh: true})
		}
		m := &g.Meters[index[owner]]
		// A partition that stays may hold work that was done earlier. One that moves was committed first, but may
		// have moved in an early round of the rebalance.
		if t.Base = t.End; moved {
			t.Base, t.Backlog = t.Position, float64(t.lag())
		}
		if moved && !forming {
			m.Opened = min(m.Opened, max(t.Moved-Interval, g.Shown))
		}
		m.Partitions, m.Left = append(m.Partitions, i), m.Left+t.Backlog
		m.Fresh = m.Fresh && moved && look.Time-m.Opened < 1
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
			m.Committed, m.Left, m.Behind, m.Arrived = now, 0, false, 0
			g.open(m, now)
		default:
			g.drain(m, served)
		}
		if m.Behind && m.Steady {
			behind++
		}
	}
	settled := behind > 0 && behind == g.Supply.Holding && g.Supply.Asked == 0 && g.Capacity.Pool.Opened > g.Supply.Since
	if perMember, ok := g.Capacity.conclude(now); ok && settled {
		g.Ceiling.measure(now, behind, perMember, l.rate)
	}
}

// skip passes over a look in which a commit may be a former owner's, or may cover only the partitions that move.
func (g *Group) skip(m *meter, now float64) {
	m.Steady, m.Committed, m.Arrived, m.Stretch = false, now, 0, work{}
	for _, i := range m.Partitions {
		t := &g.Tracks[i]
		t.Base = max(t.Base, t.Position)
	}
}

func (g *Group) commit(m *meter, now, done float64, l load) {
	w, overdue := work{done, float64(m.Arrived), now - m.Committed}, g.overdue(m)
	left, proven, window := g.Trail.discount(overdue, w), g.proven(m), now-m.Opened
	g.CommitGap, g.Unproven = max(w.Seconds, 0.95*g.CommitGap), false
	g.Capacity.bound(now, proven, window)
	g.Capacity.glimpse(left > 0)
	if m.Steady {
		g.Trail.add(now, overdue, w)
	}

	busy := g.busy(m, left, w)
	losing := left > m.Left+2*math.Sqrt(done*g.clump()) && l.since <= m.Committed
	if !busy {
		m.Stretch = work{}
	}
	if busy || losing {
		g.Capacity.limit(now, w)
	}
	switch {
	case busy && m.Steady:
		// The time of a commit is known only to a look, and its work only to a record.
		if m.Stretch.add(w); m.Stretch.Seconds >= max(1, 0.8*g.CommitGap) && m.Stretch.Done >= 4 {
			g.Capacity.sample(now, m.Stretch)
			m.Stretch = work{}
		}
	case window >= boundWindow/2 && (busy && m.Fresh || losing && w.Seconds >= boundWindow/2):
		g.Capacity.reached(now, proven/(now-max(m.Opened, m.Assigned)))
	case done == 1 && m.Arrived == 1 && m.Left == 0:
		g.Capacity.single(now, w.Seconds)
	}
	keptUp := m.Steady && !m.Behind
	m.Committed, m.Left, m.Behind, m.Steady, m.Arrived = now, left, left >= math.Sqrt(done), true, 0
	if window >= boundWindow+g.Trail.Seconds && proven >= 10 || m.Behind && keptUp {
		g.open(m, g.Seen)
	}
}

// busy reports whether a member has had work all the time since its last commit.
//
// A queue strays by about the root of the records that pass through it. One that was at a and is now at b has touched
// zero in between with a chance of exp(-2ab/records).
func (g *Group) busy(m *meter, left float64, w work) bool {
	records := max(w.Done, g.Capacity.Rate*w.Seconds) // Going by Done alone would pick the commits with little in them.
	return m.Left > records+1 && left > 0 || (m.Left-1)*max(0, left-1) >= 2*records*g.clump()
}

// clump is that of one member's arrivals.
func (g *Group) clump() float64 { return max(1, g.Arrivals.clump()/float64(len(g.Meters))) }

// overdue counts the records that a member has left waiting. It leaves out the worst of the partitions that the commit
// did not move, which may be stuck while the member has time to spare.
func (g *Group) overdue(m *meter) float64 {
	var total, suspect int64
	for _, i := range m.Partitions {
		if t := &g.Tracks[i]; !t.Stuck && t.lag() > 0 {
			total += t.overdue()
			if t.Advance == 0 && t.overdue() > 2 {
				suspect = max(suspect, t.overdue())
			}
		}
	}
	return float64(total - suspect)
}

// open starts a window. Records that are there may be finished or in hand, so they do not count. Those that trail are
// the exception, since as many will trail at the window's end.
func (g *Group) open(m *meter, at float64) {
	m.Opened = at
	for _, i := range m.Partitions {
		switch t := &g.Tracks[i]; {
		case t.Advance == 0:
			t.Base = t.End
		case g.Trail.Seconds > 0 && !m.Behind:
			t.Base = min(t.Position+1, t.End)
		default:
			t.Base = min(max(t.Position+1, t.Earlier[1]), t.End)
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
