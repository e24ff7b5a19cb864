package rate

// track follows one partition.
//
// Its lag is a sawtooth: a member that keeps up with 2,000 records a second and commits every 5 s shows up to 10,000.
// Lag is true only at the moment of a commit. Between commits, Backlog is carried forward as a queue that arrivals
// fill and the owner's capacity drains, which also shows an overload long before the next commit does.
type track struct {
	End, Position int64
	// Earlier holds the end offset one and two looks ago.
	Earlier [2]int64
	// Advance is how far the position moved at the latest look, and Moved when it last did.
	Advance int64
	Moved   float64
	Backlog float64
	Owner   string
	// Still is since when an owner has left its lag uncommitted.
	Still float64
	// Stuck says that this has lasted too long, and Marker that the lag is taken to be no record.
	Stuck, Marker bool
	// Weight counts recent arrivals, for shares.
	Weight float64
	// Base is the offset beyond which all work was done within its owner's window, for meter.
	Base int64
}

func newTrack(p Partition, now float64) track {
	t := track{End: p.End, Position: p.Position, Earlier: [2]int64{p.End, p.End}, Still: now}
	if p.Position == Latest {
		t.Position = p.End
	}
	return t
}

func (t *track) lag() int64 { return max(0, t.End-t.Position) }

// overdue counts the records that were there well before the latest commit, and are not in it.
func (t *track) overdue() int64 { return max(0, t.Earlier[1]-t.Position) }

// follow moves the tracks on to a look's offsets, and counts them up. It reports whether any has changed hands.
func (g *Group) follow(look *Look, a *Advice) (moved bool) {
	stuckAfter, markerAfter := g.patience()
	for i := range g.Tracks {
		t, p := &g.Tracks[i], &look.Partitions[i]
		a.Arrived, moved = a.Arrived+t.move(p, look.Time), moved || t.Owner != p.Owner
		if !look.Stable || t.Owner == "" {
			t.Still += look.Time - g.Seen // Time without an owner does not count.
		}
		still, lag := look.Time-t.Still, t.lag()
		t.Stuck = lag > 0 && (t.Stuck || still > stuckAfter)
		// A transaction ends in a marker that takes an offset, and that most clients never commit past.
		t.Marker = lag == 1 && (t.Marker || still > markerAfter)
		switch {
		case t.Marker:
			a.Markers++
			continue
		case t.Stuck:
			a.Stuck++
		case lag > 0:
			a.Lagging++
		}
		a.Lag += lag
	}
	return moved
}

// move returns how many records have arrived.
func (t *track) move(p *Partition, now float64) int64 {
	if p.End < t.End || p.Position != Latest && p.Position < t.Position { // A new topic, or a group that was rewound.
		owner := t.Owner
		*t = newTrack(*p, now)
		t.Owner, t.Backlog, t.Base = owner, float64(t.lag()), t.End
		return 0
	}
	arrived, idle := p.End-t.End, t.lag() == 0 || t.Marker
	t.Earlier, t.End = [2]int64{t.End, t.Earlier[0]}, p.End
	t.Advance = max(0, p.Position-t.Position)
	if t.Advance > 0 {
		t.Position, t.Moved = p.Position, now
	}
	if t.Advance > 0 || idle && arrived > 0 || t.lag() == 0 {
		t.Still, t.Stuck, t.Marker = now, false, false
	}
	t.Backlog = min(t.Backlog+float64(arrived), float64(t.lag()))
	t.Weight += float64(arrived)
	return arrived
}

// patience returns how long a commit may stand still before its partition is stuck, and before a lag of one is taken
// to be no record. That lets the workload sleep, so with no commit to judge by it takes as long as Kafka gives a
// member for one poll.
func (g *Group) patience() (stuck, marker float64) {
	if g.CommitGap == 0 {
		return 65, 300
	}
	return max(15, 4*g.CommitGap), max(30, 10*g.CommitGap)
}

// drain takes the records that a member can have finished off the backlog of its partitions.
func (g *Group) drain(m *meter, records float64) {
	var backlog float64
	for _, i := range m.Partitions {
		backlog += g.Tracks[i].Backlog
	}
	left := 0.0
	if backlog > records {
		left = 1 - records/backlog
	}
	for _, i := range m.Partitions {
		g.Tracks[i].Backlog *= left
	}
}

// correct sets the backlog of a member's partitions to what its commit has shown.
func (g *Group) correct(m *meter) {
	waiting := 1.0
	if g.Trail.Seconds > 0 && m.Behind {
		waiting = m.Left / g.overdue(m)
	}
	for _, i := range m.Partitions {
		t := &g.Tracks[i]
		if t.Backlog = 0; m.Behind {
			// The member has time for no more, so a partition that waits its turn is not stuck.
			t.Backlog, t.Still = waiting*float64(t.lag()), max(t.Still, m.Committed-g.CommitGap)
		}
	}
}
