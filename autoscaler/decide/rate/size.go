package rate

import "math"

const (
	// The count is chosen so that the busiest member works for the share target of its time, and is raised once that
	// passes the share strained. The gap between them keeps noise from moving it.
	target   = 0.87
	strained = 0.96
	// hold is the least that a lower count must have been enough for before it is taken, and holdProbe the same while
	// capacity is unknown.
	hold      = 10.0
	holdProbe = 5.0
	// chanceQueue is how many records wait for a member near the target by chance alone.
	chanceQueue = 2.0
)

// pacing holds a change back until the reason for it has lasted.
type pacing struct {
	// Short is since when the count has been too low.
	Short float64
	// Spare is since when it has been too high, and Peak the most that was needed in that time.
	Spare float64
	Peak  int
	// Woken is when the count last began to err high.
	Woken float64
}

// sizing is one look's arithmetic.
type sizing struct {
	*Group
	load
	now, wait float64
	// count is the desired count, and members what that comes to.
	count, members int
	hot            int
	backlog        float64
}

func (g *Group) size(config Config, look *Look, l load, a *Advice) {
	s := sizing{Group: g, wait: config.Wait, load: l, now: look.Time, count: look.Desired, members: look.Desired * g.threads()}
	s.weigh()
	a.Arrivals, a.Forecast, a.Backlog, a.Hot = l.rate, l.rate+l.rise, s.backlog, s.hot
	a.Capacity, a.Measured, a.Useful = g.Capacity.Rate*float64(g.threads()), g.Capacity.Known, g.useful()
	a.Needed = s.carrying(max(l.rate+l.deviation, min(l.recent, l.rate+3*l.deviation))+l.rise, target*g.Capacity.Rate)

	if a.Replicas, a.Basis = s.raise(a); a.Replicas > s.count {
		g.Pacing.Spare, g.Capacity.Trying = 0, 0
		if g.Supply.Asked == 0 {
			g.Pacing.Woken = s.now
		}
	} else if a.Basis != Watching {
		a.Replicas, a.Basis = s.lower(a)
	}
	s.limit(a)
}

// weigh finds the hot partitions, and the backlog that more replicas could do something about.
func (s *sizing) weigh() {
	if s.Capacity.Known && s.least() > 0 {
		share := 1.1 * s.Capacity.hoped() / s.least()
		s.hot = s.Shares.hot(share)
		for i := 0; s.hot > 0 && s.hot < len(s.Tracks)/2 && i < len(s.Meters); i++ {
			s.excuseIfHot(&s.Meters[i], share)
		}
	}
	for i := range s.Tracks {
		if t := &s.Tracks[i]; !t.Stuck {
			s.backlog += t.Backlog
		}
	}
}

// excuseIfHot drops the backlog of a member that holds a hot partition, since it would be behind at any count.
func (s *sizing) excuseIfHot(m *meter, share float64) {
	for _, i := range m.Partitions {
		if s.Shares.Each[i] > share {
			s.drain(m, math.Inf(1))
			return
		}
	}
}

// carrying returns the fewest replicas of which no member gets more than perMember of the arrivals.
func (s *sizing) carrying(arrivals, perMember float64) int {
	if arrivals == 0 {
		return 1
	}
	return ceilDiv(s.Shares.members(perMember/arrivals, s.hot), s.threads())
}

// repaying returns the replicas that take the arrivals and repay a debt within the accepted wait. The debt lies where
// the backlog does, and one partition can use one member at most.
func (s *sizing) repaying(debt float64) int {
	if debt <= 0 {
		return 0
	}
	var members float64
	present, perMember := min(1, debt/max(s.backlog, 1)), 1/s.Capacity.Rate
	for i, share := range s.Shares.Each {
		if t := &s.Tracks[i]; !t.Stuck {
			owed := present*t.Backlog + share*max(0, debt-s.backlog)
			members += min(1, (share*(s.rate+s.rise)+owed/max(s.wait, s.lead()))*perMember)
		}
	}
	return ceilDiv(s.Shares.even(int(math.Ceil(members-1e-9))), s.threads())
}

// debt returns the backlog as it will stand when a replica that is asked for now starts work.
func (s *sizing) debt(perMember float64) float64 {
	lead, pending := s.lead(), 0.0
	if s.Supply.Asked > 0 {
		waited := min(s.now-s.Supply.Asked, longestLead)
		lead, pending = max(lead, waited), max(0, lead-waited)
	}
	growth := func(members int) float64 { return s.rate - float64(min(members, len(s.Tracks)))*perMember }
	return s.backlog + growth(len(s.Meters))*pending + growth(s.members)*(lead-pending)
}

// raise returns a higher count if one is called for, and otherwise the present one.
func (s *sizing) raise(a *Advice) (int, Basis) {
	stuckAfter, _ := s.patience()
	if s.Unproven && s.Capacity.Rate == 0 && s.since == s.Began && s.now-s.Began < stuckAfter/2 {
		return s.count, Watching
	}
	wanted, basis := s.wanted(a)
	if wanted <= s.count {
		s.Pacing.Short = 0
		return s.count, basis
	}
	// The first look at a step sees only a part of it. The second gives the whole, so that one change is enough.
	if s.Pacing.Short == 0 {
		s.Pacing.Short = s.now
	}
	if a.Confirming = s.now-s.Pacing.Short < Interval/2; a.Confirming {
		return s.count, basis
	}
	return wanted, basis
}

// wanted returns the count that a shortage calls for, or zero if there is none.
func (s *sizing) wanted(a *Advice) (int, Basis) {
	if s.Capacity.Rate == 0 {
		return s.erring(a.Useful, a), ErringHigh
	}
	wanted, basis := 0, ForArrivals
	repaying := func() int { return s.repaying(s.debt(s.Capacity.Rate)) }
	if s.count == 0 && a.Lag > 0 || s.overloaded() {
		if wanted = a.Needed; repaying() > wanted {
			wanted, basis = repaying(), ForBacklog
		}
	} else if s.debt(s.Capacity.hoped()) > s.tolerated() && 4*repaying() > 5*s.count {
		wanted, basis = repaying(), ForBacklog
	}
	if !s.Capacity.Known && wanted > 0 {
		return s.erring(wanted, a), ErringHigh
	}
	return wanted, basis
}

// erring holds a count that rests on no measurement to one member for each partition with lag. Every newcomer makes a
// forming group wait longer, so it does not creep up as the lag reaches one partition after another.
func (s *sizing) erring(wanted int, a *Advice) int {
	lagging, unsettled := ceilDiv(a.Lagging, s.threads()), s.Supply.Asked > 0 || s.Capacity.Rate == 0
	if lagging < min(wanted, 3*s.count) && unsettled && s.now-s.Pacing.Woken > 1 {
		return 0
	}
	return min(wanted, lagging)
}

// overloaded reports whether the arrivals are too much for the count. It takes less proof if a backlog bears it out.
func (s *sizing) overloaded() bool {
	if slack := s.slack(); s.now-s.since < slack && s.backlog < slack*float64(s.members)*s.Capacity.Rate {
		return false
	}
	arrivals := s.least()
	if s.backlog > chanceQueue*float64(s.members) {
		arrivals = max(s.rate, s.recent-s.deviation)
	}
	if s.Capacity.Known {
		arrivals += s.rise
	}
	return s.carrying(arrivals, strained*s.Capacity.hoped()) > s.count
}

// slack is for how long a user who accepts a long wait lets a surge run, to see whether it passes.
func (s *sizing) slack() float64 { return s.wait/2 - 15 }

// tolerated returns the backlog that is no reason to add replicas while the arrivals fit.
func (s *sizing) tolerated() float64 {
	const rebalanceStall = 60.0 // The longest that is put down to a rebalance.
	members, seconds := float64(s.members), max(s.wait/15, s.slack())
	if s.Supply.Lowered >= s.since && s.Capacity.Known {
		// Nothing has changed but the count. To answer what its rebalance left with another would never end.
		seconds = max(seconds, rebalanceStall)
	}
	// Records that come at random queue up by chance, and the more so the busier the member.
	capacity := members * s.Capacity.hoped()
	busy := min(s.rate/capacity, target)
	return seconds*capacity + (busy*members+2*math.Sqrt(members)+4)/(2*(1-busy))
}

// lower returns a lower count once that has been enough for a while, and otherwise the present one.
func (s *sizing) lower(a *Advice) (int, Basis) {
	enough, basis, lasting := a.Needed, ForArrivals, s.hold()
	if s.Capacity.Rate == 0 {
		enough, basis = max(1, ceilDiv(a.Lagging, s.threads())), ErringHigh
	} else if !s.Capacity.Known {
		lasting = holdProbe
	}
	if probe := s.probe(); probe < min(enough, s.count) && enough >= s.count {
		enough, basis = probe, Probing
	}
	p := &s.Pacing
	if enough >= s.count {
		p.Spare = 0
		return s.count, s.standing()
	}
	if p.Spare == 0 {
		p.Spare, p.Peak = s.now, 0
	}
	// While capacity is in doubt, what it seemed to call for a moment ago is no guide.
	if p.Peak = max(p.Peak, enough); s.Capacity.Measured == s.now {
		p.Peak = enough
	}
	switch {
	case s.Capacity.Rate > 0 && s.repaying(s.backlog-chanceQueue*float64(p.Peak*s.threads())) > p.Peak:
		return s.count, ForBacklog
	case s.now-p.Spare < lasting:
		return s.count, s.standing()
	case s.Unproven && a.Lagging > 0:
		return s.count, Watching
	case a.Lagging > 0 && s.now-s.Supply.Since < settling:
		return s.count, Rebalancing
	}
	if p.Spare = 0; basis == Probing {
		s.Capacity.Trying = s.rate * s.Shares.busiest(p.Peak*s.threads(), s.hot)
	}
	return p.Peak, basis
}

// hold returns how long a lower count must have been enough. That is longer where replicas are slow to come back, and
// where records are too few to judge by soon.
func (s *sizing) hold() float64 {
	const records, longest = 200, 40
	few := 0.0
	if s.rate > 0 {
		few = min(records/s.rate, 20/s.Capacity.Rate)
	}
	return min(max(hold, s.lead()/4, few), longest)
}

// standing is the basis of a count that is left as it is.
func (s *sizing) standing() Basis {
	switch {
	case s.Capacity.Trying > s.Capacity.Rate:
		return Probing
	case s.Capacity.Rate == 0:
		return ErringHigh
	default:
		return ForArrivals
	}
}

// probe returns a count that would show whether a member can do more than it has, at the risk of a short backlog.
func (s *sizing) probe() int {
	daring, steady := s.Capacity.daring(s.now), 0
	for i := 0; daring > 0 && i < len(s.Meters); i++ {
		if m := &s.Meters[i]; m.Behind && m.Left > chanceQueue {
			return s.count
		} else if m.Steady {
			steady++
		}
	}
	switch {
	case daring == 0 || 2*steady < len(s.Meters) || s.deviation > s.rate/4 && s.now-s.since < 60:
		return s.count
	case s.Supply.Asked > 0: // Replicas that are on their way are called off only if those at work keep up.
		return max(s.carrying(s.rate+s.rise, 1.2*s.Capacity.Rate), s.Supply.Ready)
	default:
		return max(s.carrying(s.rate+s.rise, daring), s.count/2, 1)
	}
}

// limit keeps the count to replicas that would be of use.
func (s *sizing) limit(a *Advice) {
	if a.Replicas > a.Useful || a.Replicas == a.Useful && s.hot == len(s.Tracks) {
		a.Replicas, a.Basis = a.Useful, AtUseful
	}
	most := ceilDiv(s.Ceiling.most(s.now, s.CommitGap+s.lead()), s.threads())
	if most == 0 || a.Replicas < most {
		return
	}
	a.Replicas, a.Basis, a.Ceiling = most, TestingCeiling, s.Ceiling.Rate
	if s.Ceiling.Shown {
		a.Basis = AtCeiling
	}
}
