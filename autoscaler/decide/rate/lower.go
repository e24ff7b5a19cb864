package rate

// A lower count must have been enough for at least hold before it is taken, or holdProbe while capacity is unknown.
const (
	hold      = 6.0
	holdProbe = 3.0
)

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
	// What is left of a backlog has waited already, so it gets a much nearer deadline.
	switch {
	case s.Capacity.Rate > 0 && s.repaying(s.backlog-chanceQueue*float64(p.Peak*s.threads()), s.wait/10) > p.Peak:
		return s.count, ForBacklog
	case s.now-p.Spare < lasting:
		return s.count, s.standing()
	case a.Lagging > 0 && (s.Unproven || s.now-s.Began < s.CommitGap+hold): // Some backlog may not have shown yet.
		return s.count, Watching
	case a.Lagging > 0 && s.now-s.Supply.Since < settling:
		return s.count, Rebalancing
	}
	if p.Trial = 0; basis == Probing {
		p.Trial = s.rate * s.Shares.busiest(p.Peak*s.threads(), s.hot)
	}
	return p.Peak, basis
}

// hold returns how long a lower count must have been enough. That is longer where replicas are slow to come back, and
// where records are too few to judge by soon.
func (s *sizing) hold() float64 {
	const records, longest = 200, 40
	few := 0.0
	if s.rate > 0 {
		few = min(records/s.rate, 20/s.Capacity.Rate, longest/2)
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
	// A count that has stood for a while is not disturbed just because its members happen to look idle.
	stood := s.now - max(s.since, s.Supply.Since)
	switch {
	case !s.Capacity.Known && stood > 45+3*s.CommitGap && stood < trustSteady:
		return s.count
	case daring == 0 || 2*steady < len(s.Meters) || s.deviation > s.rate/4 && s.now-s.since < 60:
		return s.count
	case s.Supply.Asked > 0: // Replicas that are on their way are called off only if those at work keep up.
		return max(s.carrying(s.rate+s.rise, 1.2*s.Capacity.Rate, daring), s.Supply.Ready)
	default:
		return max(s.carrying(s.rate+s.rise, daring, daring), s.count/2, 1)
	}
}
