package decide

import (
	"math"

	"github.com/lagrig/lagrig/autoscaler/decide/rate"
)

// The rules of policy Rate. It also uses those for pauses, bounds, sleep and failed reads.
const (
	RuleArrivalRate     Rule = "arrival-rate"     // The count that the arrivals need.
	RuleBacklog         Rule = "backlog"          // More than that, to repay a backlog.
	RuleCapacity        Rule = "capacity"         // What one replica finishes.
	RuleUnknownCapacity Rule = "unknown-capacity" // Erring high, or waiting for a commit to judge by.
	RuleProbe           Rule = "probe"            // Fewer than are known to be enough, to learn the capacity.
	RuleRebalance       Rule = "rebalance"        // No scale-in until the group has settled.
	RuleCommitLag       Rule = "commit-lag"       // Lag that is done and not yet committed.
	RuleFalseLag        Rule = "false-lag"        // Lag that holds no record.
	RuleHotPartition    Rule = "hot-partition"    // More arrivals on one partition than a member can take.
	RuleStuckPartition  Rule = "stuck-partition"  // A commit that does not move.
	RuleSharedLimit     Rule = "shared-limit"     // More replicas finish no more.
)

// explain notes what a group's count rests on, and returns the deciding rule.
func (d *Decision) explain(t *Trigger, a *rate.Advice, wait float64) Rule {
	d.explainEstimates(t, a)
	oddity, count := d.explainOddities(t, a), float64(a.Replicas)
	if a.Replicas == 0 {
		return oddity
	}
	switch a.Basis {
	case rate.ForBacklog:
		return d.note(t, RuleBacklog, "a count of %v takes the arrivals and repays the backlog, aiming at %v s", count, wait)
	case rate.ErringHigh:
		return d.note(t, RuleUnknownCapacity, "capacity is not yet measured and %v {partition has|partitions have} lag, so the count is %v", float64(a.Lagging), count)
	case rate.Probing:
		return d.note(t, RuleProbe, "a replica may be able to do more, which a count of %v puts to the test", count)
	case rate.Watching:
		return d.note(t, RuleUnknownCapacity, "the count stays until a commit shows whether the group keeps up")
	case rate.Rebalancing:
		return d.note(t, RuleRebalance, "the count stays until the group has finished its rebalance")
	case rate.AtUseful:
		return d.note(t, RulePartitionCap, "a replica beyond %v would hold no partition", count)
	case rate.AtCeiling:
		return d.note(t, RuleSharedLimit, "more replicas finished no more than %v records/s, so they share a limit downstream and %v {is|are} enough", round(a.Ceiling), count)
	case rate.TestingCeiling:
		return d.note(t, RuleSharedLimit, "the group loses ground at %v records/s; if %v {replica finishes|replicas finish} as much, they share a limit downstream", round(a.Ceiling), count)
	case rate.ForArrivals:
	}
	if a.Needed == a.Replicas {
		d.note(t, RuleArrivalRate, "a count of %v lets the busiest member keep up", count)
	} else {
		d.note(t, RuleArrivalRate, "that asks for %v, but the count is %v until the difference is clear and has lasted", float64(a.Needed), count)
	}
	return oddity
}

func (d *Decision) explainEstimates(t *Trigger, a *rate.Advice) {
	if a.Forecast > a.Arrivals {
		d.note(t, RuleArrivalRate, "%v records/s arrive, rising to %v by the time a new replica could help", round(a.Arrivals), round(a.Forecast))
	} else {
		d.note(t, RuleArrivalRate, "%v records/s arrive", round(a.Arrivals))
	}
	switch {
	case a.Measured:
		d.note(t, RuleCapacity, "a replica finishes %v records/s", round(a.Capacity))
	case a.Capacity > 0:
		d.note(t, RuleCapacity, "a replica finishes at least %v records/s", round(a.Capacity))
	}
	if backlog := math.Round(a.Backlog); a.Hot+a.Stuck == 0 && float64(a.Lag) > backlog {
		d.note(t, RuleCommitLag, "lag is %v, of which about %v wait and the rest only lack a commit", float64(a.Lag), backlog)
	} else {
		d.note(t, RuleLag, "lag is %v", float64(a.Lag))
	}
}

// explainOddities notes the partitions that were set aside. It returns the rule for a count that suits the arrivals,
// which is theirs if there are any, so that their coming and going is logged.
func (d *Decision) explainOddities(t *Trigger, a *rate.Advice) Rule {
	rule := RuleArrivalRate
	if a.Markers > 0 {
		d.note(t, RuleFalseLag, "on %v {partition|partitions} the last offset is never consumed, so it is taken for a transaction marker", float64(a.Markers))
	}
	if a.Hot > 0 {
		rule = d.note(t, RuleHotPartition, "%v hot {partition gets|partitions each get} more than a member can finish, which no count cures", float64(a.Hot))
	}
	if a.Stuck > 0 {
		rule = d.note(t, RuleStuckPartition, "%v stuck {partition is|partitions are} left out: {its|their} owner does not commit", float64(a.Stuck))
	}
	return rule
}

// round keeps of an estimate the digits that mean something.
func round(estimate float64) float64 {
	if estimate >= 10 {
		return math.Round(estimate)
	}
	return math.Round(estimate*100) / 100
}
