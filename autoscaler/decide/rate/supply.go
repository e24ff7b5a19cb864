package rate

import "cmp"

// supply follows how replicas turn into members that hold partitions.
type supply struct {
	// Desired, Ready and Members have been as they are, in a stable group, since Since.
	Desired, Ready, Members int
	Since                   float64
	// Asked is when the count was raised, until the new replicas hold partitions. Lowered is when it was last lowered.
	Asked, Lowered float64
	// Holding counts the members that hold partitions, and is zero while any partition lacks an owner.
	Holding int
	// Seats is the most members that the assignor has found a use for, if it has left some without. The range
	// assignor does so when it deals several topics.
	Seats int
}

const (
	// usualLead stands for the lead until one has been seen.
	usualLead = 5.0
	// longestLead keeps a spell without room in the cluster from passing for the time that a start takes.
	longestLead = 180.0
	// settling is how long counts must stand before anything is concluded from them.
	settling = 2.0
)

func (g *Group) threads() int { return max(1, g.Threads) }

func (g *Group) lead() float64 { return cmp.Or(g.Lead, usualLead) }

// useful is the highest count at which every replica can hold a partition.
func (g *Group) useful() int {
	return max(1, ceilDiv(cmp.Or(g.Supply.Seats, len(g.Tracks)), g.threads()))
}

func (g *Group) followSupply(look *Look) {
	s, now := &g.Supply, look.Time
	switch {
	case now == g.Began:
	case look.Desired > s.Desired:
		s.Asked, s.Lowered = g.Seen, 0
	case look.Desired < s.Desired:
		s.Asked, s.Lowered = 0, g.Seen
		g.Pacing.Spare, g.Capacity.Trying, g.Pacing.Trial = 0, g.Pacing.Trial, 0
	}
	if !look.Stable || look.Desired != s.Desired || look.Ready != s.Ready || look.Members != s.Members {
		s.Desired, s.Ready, s.Members, s.Since = look.Desired, look.Ready, look.Members, now
	}
	owned := 0
	for i := range g.Meters {
		owned += len(g.Meters[i].Partitions)
	}
	if s.Holding = 0; look.Stable && owned == len(g.Tracks) {
		s.Holding = len(g.Meters)
	}
	if s.Holding == 0 || s.Ready == 0 || s.Ready != s.Desired {
		return
	}
	if s.Asked > 0 && s.Members >= s.Ready*g.threads() {
		g.Lead, s.Asked = min(now-s.Asked, longestLead), 0
	}
	if now-s.Since < settling {
		return
	}
	// Members of pods that are gone may linger, and pods may share an address, so two signs must agree.
	if s.Members >= s.Ready {
		g.Threads = min(s.Members/s.Ready, max(1, look.Neighbours))
	}
	if s.Holding < min(s.Members, len(g.Tracks)) && now-s.Since > 30+g.CommitGap {
		s.Seats = s.Holding
	} else if s.Holding > s.Seats {
		s.Seats = 0
	}
}
