package decide

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide/rate"
)

// GroupState is what policy Rate remembers of one consumer group.
type GroupState struct {
	Name  string     `json:"name"`
	Group rate.Group `json:"estimates,omitzero"`
	// Failing is since when the group could not be read.
	Failing time.Time `json:"failing,omitzero"`

	look   rate.Look // scratch
	owners []int     // scratch: for each partition of a reading, its member's index plus one
}

// advise returns what one group asks for, and notes why.
func (g *GroupState) advise(s *Settings, watched *watchedGroup, seen *Observation, d *Decision) demand {
	first := &s.Triggers[watched.triggers[0]]
	g.look = rate.Look{
		Time: float64(seen.Time.UnixMicro()) / 1e6, Partitions: g.look.Partitions[:0], Stable: true,
		Desired: seen.Replicas.Desired, Ready: seen.Replicas.Ready,
	}
	var (
		activation = math.Inf(1)
		unsafe     int
	)
	for n, i := range watched.triggers {
		t := &s.Triggers[i]
		if err := readable(t, i, seen); err != nil {
			d.Triggers[i] = d.failed(t, err)
			return g.fail(s, d)
		}
		activation = min(activation, t.Activation)
		unsafe += g.gather(s, watched.triggers[:n+1], seen, &d.Triggers[i])
	}
	g.Failing = time.Time{}
	if len(g.look.Partitions) == 0 {
		return demand{replicas: 1, active: true, rule: d.note(first, RuleNoCommit, "the group has no topic yet, so one replica must run to show it")}
	}

	a := g.Group.Advise(s.Rate.Config, &g.look)
	wanted := demand{replicas: a.Replicas, rule: d.explain(first, &a, s.Rate.Wait), confirming: a.Confirming}
	// A group that keeps up may show no lag at all.
	wanted.active = float64(max(a.Lag, a.Arrived)) > activation || a.Measured && a.Needed > 1 && a.Arrived > 0 && d.From > 1
	if unsafe > 0 {
		wanted.active = true
		d.note(first, RuleNoCommit, "%v {partition has|partitions have} no commit, so under offsetResetPolicy latest a sleeping group would skip {its|their} records", float64(unsafe))
	}
	for _, i := range watched.triggers {
		m := &d.Triggers[i]
		m.Value, m.Active, m.Rule, m.Recommended = float64(m.Lag), wanted.active, wanted.rule, a.Replicas
	}
	return wanted
}

func readable(t *Trigger, i int, seen *Observation) error {
	switch {
	case i >= len(seen.Triggers):
		return errNoReading
	case seen.Triggers[i].Err != nil:
		return seen.Triggers[i].Err
	case len(t.Kafka.Topics) > 0 && !slices.ContainsFunc(seen.Triggers[i].Partitions, func(p Partition) bool { return t.Kafka.Counts(p.ID) }):
		return errNoPartition
	}
	return nil
}

// gather adds to the look the partitions of the last of the triggers that none before it has. It returns how many of
// them would lose records if the workload slept.
func (g *GroupState) gather(s *Settings, triggers []int, seen *Observation, m *Metric) (unsafe int) {
	last := len(triggers) - 1
	k, reading, look := s.Triggers[triggers[last]].Kafka, &seen.Triggers[triggers[last]], &g.look
	members := reading.Group.Members
	g.owners = slices.Grow(g.owners[:0], len(reading.Partitions))[:len(reading.Partitions)]
	clear(g.owners)
	look.Stable, look.Members, look.Neighbours = look.Stable && reading.Group.State == GroupStable, len(members), 0
	for i := range members {
		for _, p := range members[i].Partitions {
			g.owners[p] = i + 1
		}
		if members[i].Host == members[0].Host {
			look.Neighbours++
		}
	}

	for i := range reading.Partitions {
		p := &reading.Partitions[i]
		if !k.Counts(p.ID) || last > 0 && covered(s, triggers[:last], p) {
			continue
		}
		position := min(max(p.Committed, p.Start), p.End) // What retention has deleted is no lag.
		if p.Committed != NoCommit || k.Earliest {
			m.Lag += p.End - position
		} else if position = rate.Latest; !k.ScaleToZeroOnInvalidOffset {
			unsafe++
		}
		m.Partitions++
		var owner string
		if g.owners[i] > 0 {
			owner = members[g.owners[i]-1].ID
		}
		look.Partitions = append(look.Partitions, rate.Partition{End: p.End, Position: position, Owner: owner})
	}
	return unsafe
}

func covered(s *Settings, triggers []int, p *Partition) bool {
	return slices.ContainsFunc(triggers, func(i int) bool {
		k := s.Triggers[i].Kafka
		return k.Counts(p.ID) && (len(k.Topics) == 0 || slices.Contains(k.Topics, p.Topic))
	})
}

// fail holds the count, until the fallback is due. That takes as long as its failures would under KEDA's polling.
func (g *GroupState) fail(s *Settings, d *Decision) demand {
	g.Failing = cmp.Or(g.Failing, d.Time)
	f, failing := s.Fallback, d.Time.Sub(g.Failing)
	if f == nil || failing < time.Duration(max(1, f.FailureThreshold))*s.PollingInterval {
		return demand{rule: RuleReadFailed, failed: true}
	}
	count := f.count(d.From)
	return demand{replicas: count, active: count > 0, rule: d.note(nil, RuleFallback,
		"reads have failed for %v s, so the fallback asks for %v", math.Round(failing.Seconds()), float64(count))}
}

// count returns what the fallback asks for when the count is current.
func (f *Fallback) count(current int) int {
	switch f.Behavior {
	case api.FallbackCurrent:
		return current
	case api.FallbackCurrentIfHigher:
		return max(f.Replicas, current)
	case api.FallbackCurrentIfLower:
		return min(f.Replicas, current)
	default:
		return f.Replicas
	}
}
