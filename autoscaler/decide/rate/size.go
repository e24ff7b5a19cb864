package rate

import "math"

const (
	// The count is chosen so that a member with a full hand of partitions works for the share target of its time, and is
	// raised once that passes the share strained. The gap between them keeps noise from moving it.
	target   = 0.94
	strained = 0.98
	// The same two for a member that is unlucky enough to get the heaviest partitions.
	targetUnlucky   = 0.96
	strainedUnlucky = 1.0
	// A member is left more idle time where records take long, or where queues have formed by chance.
	targetSlow    = 0.85
	targetJittery = 0.8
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
	// Trial is the load that the advised probe would put on the busiest member. A minimum may yet forbid it.
	Trial float64
	// Raised is when the count last went up, and Woken when it last began to, with no replicas on their way.
	Raised, Woken float64
	// Jittery says that chance alone has once called for more, so the count that it was is not taken again.
	Jittery bool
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
	a.Needed = s.carrying(l.ample(), s.target()*g.Capacity.Rate, targetUnlucky*g.Capacity.Rate)

	if a.Replicas, a.Basis = s.raise(a); a.Replicas > s.count {
		g.Pacing.Spare, g.Capacity.Trying, g.Pacing.Raised = 0, 0, s.now
		if g.Supply.Asked == 0 {
			g.Pacing.Woken = s.now
		}
	} else if a.Basis != Watching {
		a.Replicas, a.Basis = s.lower(a)
	}
	s.limit(a)
}

// target returns the share of its time that a member is to work. Records that come at random queue up, and at a share
// b one in a hundred waits for about 3/(1-b) of them. With 1 s a record and a wait of 30 s, that allows 0.9.
func (s *sizing) target() float64 {
	if s.Pacing.Jittery {
		return targetJittery
	}
	return min(max(1-3/(s.Capacity.Rate*s.wait), targetSlow), target)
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

// carrying returns the fewest replicas that keep a member's arrivals within the usual rate, and the unlucky at worst.
func (s *sizing) carrying(arrivals, usual, unlucky float64) int {
	if arrivals == 0 {
		return 1
	}
	return ceilDiv(s.Shares.members(usual/arrivals, unlucky/arrivals, s.hot), s.threads())
}

// repaying returns the replicas that take the arrivals and repay a debt by a deadline. The debt lies where
// the backlog does, and one partition can use one member at most.
func (s *sizing) repaying(debt, deadline float64) int {
	if debt <= 0 {
		return 0
	}
	var members float64
	present, perMember := min(1, debt/max(s.backlog, 1)), 1/s.Capacity.Rate
	for i, share := range s.Shares.Each {
		if t := &s.Tracks[i]; !t.Stuck {
			owed := present*t.Backlog + share*max(0, debt-s.backlog)
			members += min(1, (share*(s.rate+s.rise)+owed/deadline)*perMember)
		}
	}
	return ceilDiv(s.Shares.even(int(math.Ceil(members-1e-9))), s.threads())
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
