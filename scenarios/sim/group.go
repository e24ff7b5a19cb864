package sim

import (
	"math"
	"slices"

	"github.com/lagrig/lagrig/autoscaler/decide"
)

// The states of a group, by Kafka's names.
const (
	empty      = "Empty"
	preparing  = "PreparingRebalance"
	completing = "CompletingRebalance"
	stable     = decide.GroupStable
)

// group follows Kafka's classic protocol. Any change of members starts a rebalance, which the others hear of at their
// next heartbeat, and which ends when all have joined again. Eager members give up everything before they join.
// Cooperative members work on, give up only what the new assignment moves, and then start a second rebalance.
type group struct {
	*world
	eager   bool
	state   string
	members []*member
	// joined counts the members that have joined the present rebalance.
	joined int
	// generation counts the rebalances that have ended, and synced is when the last did.
	generation int
	synced     float64
	// delayed is set while a group that was empty waits for more members, and grown if one came meanwhile.
	delayed, grown bool

	owners []string // scratch
}

// startWith makes a stable group of members that have been at work since before the run.
func (g *group) startWith(members []*member) {
	g.members, g.synced = members, -heartbeat*(1+g.random.Float64())
	for _, m := range members {
		m.listed, g.state = true, stable
	}
	for i, m := range assign(members, g.log.partitions) {
		p := g.log.partitions[i]
		p.owner, m.held = m, append(m.held, p)
	}
	g.publish()
}

// catchUp brings every member up to now.
func (g *group) catchUp() {
	for _, m := range g.members {
		m.catchUp()
	}
}

// interrupt makes every member choose its next work afresh.
func (g *group) interrupt() {
	for _, m := range g.members {
		m.interrupt()
	}
}

// join has a member, new or not, ask for an assignment.
func (g *group) join(m *member) {
	if m.dead || m.joined {
		return
	}
	m.catchUp()
	m.joined = true
	g.joined++
	if !m.listed {
		m.listed, g.members, g.grown = true, append(g.members, m), true
		defer g.publish()
	}
	if g.state == empty {
		g.state, g.delayed = preparing, true
		g.delay(g.now + rebalanceTimeout)
	}
	g.rebalance()
}

// delay holds a first assignment back for as long as members keep coming, up to a deadline.
func (g *group) delay(deadline float64) {
	g.grown = false
	g.inThisGeneration(g.now+initialRebalanceDelay, func() {
		if g.grown && g.now < deadline {
			g.delay(deadline)
			return
		}
		g.delayed = false
		g.rebalance()
	})
}

// remove takes out a member that has left, or that the broker has given up on.
func (g *group) remove(m *member) {
	if !m.listed {
		return
	}
	if m.joined {
		g.joined--
	}
	m.listed, m.joined = false, false
	g.members = slices.DeleteFunc(g.members, func(other *member) bool { return other == m })
	for _, p := range g.log.partitions {
		if p.owner == m {
			p.owner = nil
		}
	}
	if len(g.members) == 0 {
		g.state, g.delayed = empty, false
		g.generation++
	}
	g.rebalance()
	g.publish()
}

// rebalance starts a rebalance if none is under way, and ends it if every member has joined.
func (g *group) rebalance() {
	if g.state == stable {
		g.state = preparing
		g.inThisGeneration(g.nextHeartbeat(), g.rejoin)
		g.inThisGeneration(g.now+rebalanceTimeout, g.expelLate)
		g.publish()
	}
	if g.state == preparing && !g.delayed && g.joined == len(g.members) {
		g.state = completing
		g.inThisGeneration(g.now+groupSync, g.complete)
	}
}

// nextHeartbeat is the same for all members, since each starts its timer when a rebalance ends. A cooperative member
// sends an extra one halfway to the first, to be quick for the second rebalance.
func (g *group) nextHeartbeat() float64 {
	if early := g.synced + heartbeat/2; !g.eager && g.now < early {
		return early
	}
	return g.synced + (math.Floor((g.now-g.synced)/heartbeat)+1)*heartbeat
}

func (g *group) rejoin() {
	for _, m := range g.members {
		switch {
		case m.dead || m.joined || len(m.releasing) > 0:
		case g.eager:
			m.release(m.held, func() { g.join(m) })
		default:
			g.join(m)
		}
	}
}

// expelLate drops the members that a slow record keeps from joining. Each finishes that record, but cannot commit it.
func (g *group) expelLate() {
	for _, m := range slices.Clone(g.members) {
		if m.joined {
			continue
		}
		if m.interrupt(); m.hand.partition != nil {
			m.finishHand()
		}
		m.abandon()
		g.remove(m)
	}
}

// complete hands out the new assignment.
func (g *group) complete() {
	g.catchUp()
	g.state, g.synced, g.joined = stable, g.now, 0
	g.generation++

	gained, lost := map[*member][]*partition{}, map[*member][]*partition{}
	for i, m := range assign(g.members, g.log.partitions) {
		switch p := g.log.partitions[i]; {
		case g.eager || p.owner == nil:
			p.owner, gained[m] = m, append(gained[m], p)
		case p.owner != m:
			p.owner, lost[p.owner] = nil, append(lost[p.owner], p)
		}
	}
	for _, m := range g.members {
		if m.joined = false; m.dead {
			continue
		}
		if m.commitOwed {
			m.commit(m.held, g.now)
			m.commitOwed = false
		}
		if partitions := gained[m]; partitions != nil {
			m.take(partitions)
		}
		if partitions := lost[m]; partitions != nil {
			m.release(partitions, func() { g.join(m) })
		}
	}
	g.setPace()
	g.publish()
}

// inThisGeneration sets an event that is void once the present rebalance has ended.
func (g *group) inThisGeneration(t float64, happen func()) {
	generation := g.generation
	g.withBroker(t, func() {
		if g.generation == generation {
			happen()
		}
	})
}

// publish shows the group to the record and the autoscaler.
func (g *group) publish() {
	g.owners = g.owners[:0]
	for _, p := range g.log.partitions {
		name := ""
		if p.owner != nil {
			name = p.owner.pod.name
		}
		g.owners = append(g.owners, name)
	}
	g.rec.Assignment(g.now, g.state == preparing || g.state == completing, len(g.members), g.owners)
	g.scaler.stale = true
}
