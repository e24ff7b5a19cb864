package rate

import "math"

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
	chance := s.byChance()
	if chance {
		wanted, basis = max(a.Needed, ceilDiv(s.Shares.even(s.members+1), s.threads())), ForArrivals
	}
	// The first look at a step sees only a part of it. The second gives the whole, so that one change is enough.
	if s.Pacing.Short == 0 {
		s.Pacing.Short = s.now
	}
	if a.Confirming = s.now-s.Pacing.Short < Interval/2; a.Confirming {
		return s.count, basis
	}
	s.Pacing.Jittery = s.Pacing.Jittery || chance
	return wanted, basis
}

// wanted returns the count that a shortage calls for, or zero if there is none.
func (s *sizing) wanted(a *Advice) (int, Basis) {
	if s.Capacity.Rate == 0 {
		return s.erring(a.Useful, a), ErringHigh
	}
	wanted, basis := 0, ForArrivals
	repaying := func() int { return s.repaying(s.debt(s.Capacity.Rate), max(s.wait, s.lead())/3) }
	if s.count == 0 && a.Lag > 0 || s.overloaded() {
		if wanted = a.Needed; repaying() > wanted {
			wanted, basis = repaying(), ForBacklog
		}
	} else if s.debt(s.Capacity.hoped()) > s.tolerated() && 4*repaying() > 5*s.count {
		wanted, basis = repaying(), ForBacklog
	}
	if wanted > 0 && !s.Capacity.Known {
		return s.erring(wanted, a), ErringHigh
	}
	return wanted, basis
}

// byChance reports whether a shortage is only the queue of busy members under a load that has not changed. To repay
// that and come back would go on for ever, so it gets the next count, for good.
func (s *sizing) byChance() bool {
	const steady, longestQueue = 30, 25 // seconds, and records for each member
	if !s.Capacity.Known || s.Supply.Asked > 0 || s.now-s.since <= steady || s.rise > 0 || s.backlog >= longestQueue*float64(s.members) {
		return false
	}
	busy := s.least() * s.Shares.busiest(s.members, s.hot) / s.Capacity.Rate
	return busy > 0.6 && busy < strained
}

// erring holds a count that rests on no measurement to one member for each partition with lag. After its first second
// it does not creep up as the lag reaches one partition after another, since every newcomer costs a rebalance.
func (s *sizing) erring(wanted int, a *Advice) int {
	// Kafka holds a new group's assignment back for 3 s, and again for as long as members keep coming. Replicas that are
	// asked for this long after the last find the group at work.
	const forming = 7.0
	lagging, unsettled := ceilDiv(a.Lagging, s.threads()), s.Supply.Asked > 0 || s.Capacity.Rate == 0
	delaying := s.count > 0 && len(s.Meters) == 0 && s.now-s.Pacing.Raised < forming
	if creeping := unsettled && lagging < min(wanted, 3*s.count); (creeping || delaying) && s.now-s.Pacing.Woken > 1 {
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
	capacity := s.Capacity.hoped()
	if settled := s.Supply.Asked == 0 && s.count > 0 && s.Supply.Holding == min(s.members, len(s.Tracks)); settled && !s.Capacity.Known {
		// A lower bound is what the busiest member has done, so the worst placement would always seem too much for it.
		return arrivals*s.Shares.dealt(s.Meters) > strained*capacity
	}
	return s.carrying(arrivals, strained*capacity, strainedUnlucky*capacity) > s.count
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
	busy := min(s.rate/capacity, s.target())
	return seconds*capacity + (busy*members+2*math.Sqrt(members)+4)/(2*(1-busy))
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
