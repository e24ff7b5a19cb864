package rate

import "math"

const (
	// The count is chosen so that the busiest member works for the share target of its time, and is raised once that
	// passes the share strained. The gap between them keeps noise from moving it.
	target   = 0.87
	strained = 0.96
	// hold is how long a lower count must have been enough before it is taken, and holdProbe the same for a probe.
	hold      = 20.0
	holdProbe = 5.0
	// chanceQueue is how many records wait for a member near the target by chance alone.
	chanceQueue = 4.0
)

// pacing holds a change back until the reason for it has lasted.
type pacing struct {
	// Short is since when the count has been too low.
	Short float64
	// Spare is since when it has been too high, and Peak the most that was needed in that time.
	Spare float64
	Peak  int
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
	a.Needed = s.carrying(l.rate+l.deviation+l.rise, target*g.Capacity.Rate)

	if a.Replicas, a.Basis = s.raise(a); a.Replicas > s.count {
		g.Pacing.Spare, g.Capacity.Trying = 0, 0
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
			members += min(1, (share*(s.rate+s.rise)+owed/s.wait)*perMember)
		}
	}
	return ceilDiv(s.Shares.even(int(math.Ceil(members-1e-9))), s.threads())
}

// debt returns the backlog as it will stand when a replica that is asked for now starts work.
func (s *sizing) debt() float64 {
	lead, pending := s.lead(), 0.0
	if s.Supply.Asked > 0 {
		waited := min(s.now-s.Supply.Asked, longestLead)
		lead, pending = max(lead, waited), max(0, lead-waited)
	}
	growth := func(members int) float64 { return s.rate - float64(min(members, len(s.Tracks)))*s.Capacity.Rate }
	return s.backlog + growth(len(s.Meters))*pending + growth(s.members)*(lead-pending)
}

// raise returns a higher count if one is called for, and otherwise the present one.
func (s *sizing) raise(a *Advice) (int, Basis) {
	stuckAfter, _ := s.patience()
	if s.Unproven && s.Capacity.Rate == 0 && s.now-s.Began < stuckAfter/2 {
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
	if a.Confirming = s.now-s.Pacing.Short < max(Interval/2, s.wait/100); a.Confirming {
		return s.count, basis
	}
	return wanted, basis
}

// wanted returns the count that a shortage calls for, or zero if there is none.
func (s *sizing) wanted(a *Advice) (int, Basis) {
	lagging := ceilDiv(a.Lagging, s.threads())
	if s.Capacity.Rate == 0 {
		return lagging, ErringHigh
	}
	var (
		wanted int
		basis  = ForArrivals
	)
	sure := s.least() + s.rise
	if s.count == 0 && a.Lag > 0 || s.carrying(sure, strained*s.Capacity.hoped()) > s.count {
		wanted = a.Needed
		if repaying := s.repaying(s.debt()); repaying > wanted {
			wanted, basis = repaying, ForBacklog
		}
	} else if repaying := s.repaying(s.debt() - s.tolerated()); 4*repaying > 5*s.count {
		wanted, basis = repaying, ForBacklog
	}
	if !s.Capacity.Known && wanted > 0 {
		return min(wanted, lagging), ErringHigh
	}
	return wanted, basis
}

// tolerated returns the backlog that is no reason to add replicas while the arrivals fit.
func (s *sizing) tolerated() float64 {
	const rebalanceStall = 60.0 // The longest that is put down to a rebalance.
	members, seconds := float64(s.members), s.wait/5
	if s.Supply.Lowered >= s.since && s.Capacity.Known {
		// Nothing has changed but the count. To answer what its rebalance left with another would never end.
		seconds = max(seconds, rebalanceStall)
	}
	return seconds*members*s.Capacity.Rate + chanceQueue*(members+5*math.Sqrt(members))
}

// lower returns a lower count once that has been enough for a while, and otherwise the present one.
func (s *sizing) lower(a *Advice) (int, Basis) {
	enough, basis, lasting := a.Needed, ForArrivals, hold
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
	daring := s.Capacity.daring(s.now)
	if daring == 0 || s.rise > 0 {
		return s.count
	}
	return max(s.carrying(s.rate, daring), s.count/2, 1)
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
