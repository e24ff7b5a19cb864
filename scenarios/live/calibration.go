package live

import (
	"slices"
	"time"

	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

// enoughBusyTime is the least that members must have been seen busy for their speed to be stated: each end of such
// a stretch is known only to within one look.
const enoughBusyTime = 12 * lookInterval

// calibration works out from commits and membership what a consumer: block would have to say.
//
// A consumer that keeps up shows only the rate that it is offered. So its speed is taken from one commit to the next,
// and only where a member did not get through what was already waiting at the first: then it was busy throughout.
type calibration struct {
	members map[string]*memberCommit
	// busyRecords were finished in busyTime, summed over members.
	busyRecords int64
	busyTime    time.Duration
	gaps        []float64
	startups    []float64
	threads     []float64
	joined      map[string]bool
	assignor    string
}

// memberCommit is a member's latest commit under its present assignment.
type memberCommit struct {
	held []int
	// at is zero until one has been seen to happen.
	at             time.Time
	committed, end int64
}

func (c *calibration) observe(o *Observer, v *view) {
	c.observeJoins(o, v)
	previous := c.members
	c.members = map[string]*memberCommit{}
	if v.group.State != offsets.Stable { // What a rebalance holds up says nothing about speed.
		return
	}
	c.assignor = v.group.Assignor
	for m, member := range v.group.Members {
		now := &memberCommit{held: v.held[m]}
		for _, i := range now.held {
			now.committed, now.end = now.committed+v.offsets[i].End-v.offsets[i].Lag(), now.end+v.offsets[i].End
		}
		switch last := previous[member.ID]; {
		case last == nil || !slices.Equal(last.held, now.held):
		case now.committed <= last.committed:
			now = last
		default:
			now.at = v.at
			c.observeCommit(last, now)
		}
		c.members[member.ID] = now
	}
}

func (c *calibration) observeCommit(last, now *memberCommit) {
	if last.at.IsZero() {
		return
	}
	gap := now.at.Sub(last.at)
	c.gaps = append(c.gaps, gap.Seconds())
	if now.committed < last.end {
		c.busyRecords, c.busyTime = c.busyRecords+now.committed-last.committed, c.busyTime+gap
	}
}

// observeJoins times each replica from its launch to its first member, and counts the members of each.
func (c *calibration) observeJoins(o *Observer, v *view) {
	first := c.joined == nil
	if first {
		c.joined = map[string]bool{}
	}
	members := map[string]int{}
	for _, member := range v.group.Members {
		replica, launched := o.replicaOf(member)
		if launched.IsZero() {
			continue
		}
		members[replica]++
		if !c.joined[replica] && !first { // Those that were there at the first look joined at an unknown time.
			c.startups = append(c.startups, v.at.Sub(launched).Seconds())
		}
		c.joined[replica] = true
	}
	if v.group.State == offsets.Stable && len(members) > 0 {
		c.threads = append(c.threads, float64(len(v.group.Members))/float64(len(members)))
	}
}

func (c *calibration) result() record.Calibration {
	result := record.Calibration{CommitIntervalSeconds: median(c.gaps), StartupSeconds: median(c.startups), Threads: 1}
	if threads := median(c.threads); threads != nil {
		result.Threads = int(*threads + 0.5)
	}
	if c.busyTime >= enoughBusyTime {
		result.WorkTimeSeconds = new(c.busyTime.Seconds() / float64(c.busyRecords))
	}
	switch c.assignor {
	case "range", "roundrobin", "sticky":
		result.Rebalance = scenarios.Eager
	default:
		result.Rebalance = scenarios.Cooperative
	}
	return result
}

func median(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	return &values[len(values)/2]
}
