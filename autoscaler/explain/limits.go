package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/internal/words"
)

const maxPath = "spec.maxReplicaCount"

// limits finds where more replicas cannot help, or cannot be had.
func (c kafkaCase) limits() {
	partitions := len(c.where(func(row) bool { return true }))
	stuck := c.stuck()
	if hot := stuck == nil && c.hot(partitions); c.figures.AsksFor != nil {
		c.capped(partitions, hot || stuck != nil)
		c.uneven(partitions)
	}
	if stuck == nil {
		c.throughput()
	}
}

func arrived(r row) int64 {
	if r.before == nil {
		return 0
	}
	return r.End - r.before.End
}

func consumed(r row) int64 {
	if r.before == nil || !r.committed() || r.before.Committed == decide.NoCommit {
		return 0
	}
	return r.Committed - r.before.Committed
}

// between is how far apart the two readings are, in words.
func (c kafkaCase) between() string {
	if seconds := c.state.Earlier.SecondsAgo; seconds > 0 {
		return "in " + words.Seconds(seconds)
	}
	return "between the two readings"
}

func (c kafkaCase) stuck() []row {
	stuck := c.where(func(r row) bool { return r.unmoved() && r.readable() > 1 }) // A lag of 1 may be a marker.
	if stuck == nil || c.Replicas == 0 {
		return nil
	}
	offsets := make([]string, len(stuck))
	for i, r := range stuck[:min(len(stuck), longestList)] {
		offsets[i] = fmt.Sprint(r.Committed)
	}
	finding := c.report(check.Warning, RuleStuckPartition, "", "%s: stuck at %s %s, with %s waiting and no commit %s. More replicas cannot help.",
		words.Capital(name(stuck)), english.PluralWord(len(stuck), "offset", ""), some(offsets), words.Count(sum(stuck, row.readable), "record"), c.between()).
		InForcef("that lag asks for replicas all the same; excludePersistentLag would leave it out, but would not get the records processed").
		Fixf("look in the consumer's log for a record that keeps failing there")
	if c.trigger.Kafka.ExcludePersistentLag {
		finding.InForcef("excludePersistentLag leaves that lag out of the metric, which does not get the records processed")
	}
	if sum(c.rows, consumed) == 0 && len(stuck) > 1 {
		finding.Fixf("no partition moved, so see that the consumers run; if they only commit less often than that, read again with a longer --interval")
	}
	return stuck
}

// hot finds a few partitions that hold most of the lag.
func (c kafkaCase) hot(partitions int) bool {
	const most = 0.8
	rows := c.where(func(r row) bool { return r.committed() && r.readable() > 0 })
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.readable(), a.readable()) })
	total, few, held := float64(sum(rows, row.readable)), 0, 0.0
	for ; held < most*total; few++ {
		held += float64(rows[few].readable())
	}
	if few == 0 || few >= partitions || few > max(1, partitions/4) || held <= 2*float64(few)*c.trigger.Target {
		return false
	}
	finding := c.report(check.Warning, RuleHotPartition, "", "%.0f%% of the lag is on %s. A partition has only one reader, so no replica count drains it: more replicas cannot help.",
		100*held/total, name(rows[:few])).
		Fixf("spread the keys or make the consumer faster; limitToPartitionsWithLag only saves the idle pods")
	if asked := c.figures.AsksFor; asked != nil && *asked > few {
		finding.InForcef("the lag asks for %d replicas, of which %d would be idle or nearly", *asked, *asked-few)
	}
	if c.state.Earlier == nil {
		finding.Problem += " A second reading would tell whether it is hot or stuck."
	}
	return true
}

// capped explains the partition cap and its two flaws. A lag that is told of already needs no word on the cap.
func (c kafkaCase) capped(partitions int, told bool) {
	asked, reach := *c.figures.AsksFor, min(partitions, c.settings.Max)
	switch rule := c.figures.rule; {
	case rule == decide.RuleCapLeak && asked > partitions && c.settings.Max > partitions:
		c.report(check.Warning, RuleCapLeak, maxPath, "This lag slips through KEDA's cap, which rounds down while the HPA rounds up, and asks for %d replicas on %s. "+
			"The last pod is idle and costs a rebalance.", asked, words.Count(partitions, "partition")).Fixf("set maxReplicaCount to %d", partitions)
	case rule != decide.RulePartitionCap || told || *c.figures.Waiting <= int64(*c.figures.Metric):
	case c.Rule == decide.RuleTolerance && c.Replicas < reach:
		c.report(check.Warning, check.RuleStrandedReplicas, maxPath, "The partition cap and the HPA's 10%% tolerance together block the last %s: "+
			"the capped metric is within tolerance at %d replicas, so even a huge lag adds none.", words.Count(reach-c.Replicas, "pod"), c.Replicas).
			InForcef("%d of %d", c.Replicas, reach).Fixf("set allowIdleConsumers: \"true\" with maxReplicaCount %d", reach)
	case c.settings.Max >= partitions:
		finding := c.report(check.Note, RulePartitionCap, maxPath, "The lag is %s, but KEDA caps the metric at %s, which asks for one replica on each of %s. "+
			"More replicas cannot help: a further pod would get no partition.", number(*c.figures.Waiting), number(*c.figures.Metric), words.Count(partitions, "partition")).
			Fixf("add partitions, or make the consumer faster")
		if c.settings.Max > partitions {
			finding.Severity, finding.InForce = check.Warning, fmt.Sprintf("the maximum of %d is out of reach", c.settings.Max)
		}
	}
}

// uneven points out replicas that do not lighten the busiest one.
func (c kafkaCase) uneven(partitions int) {
	asked := min(*c.figures.AsksFor, c.settings.Max)
	if asked < 2 || asked >= partitions || c.trigger.Kafka.EnsureEvenDistribution || *c.figures.Waiting == 0 {
		return
	}
	busiest := (partitions + asked - 1) / asked
	if enough := (partitions + busiest - 1) / busiest; enough < asked {
		c.report(check.Note, RuleUnevenPartitions, "", "With %d replicas on %d partitions the busiest still has %d, as it does with %d.", asked, partitions, busiest, enough).
			Fixf("ensureEvenDistributionOfPartitions keeps to counts that divide the partitions, in larger steps")
	}
}

// throughput tells slow from catching up, by the rates between the two readings.
func (c kafkaCase) throughput() {
	rows := c.where(func(r row) bool { return r.committed() && r.before != nil })
	waiting, done := float64(sum(rows, row.readable)), float64(sum(rows, consumed))
	if done <= 0 || waiting <= c.trigger.Target || c.Replicas == 0 {
		return
	}
	seconds := c.state.Earlier.SecondsAgo
	if seconds == 0 {
		c.report(check.Note, RuleThroughput, "", "The commits move, so nothing is stuck. Between the readings %s arrived and %s were consumed.",
			words.Count(sum(rows, arrived), "record"), number(done))
		return
	}
	in, out := float64(sum(rows, arrived))/seconds, done/seconds
	finding := c.report(check.Note, RuleThroughput, "", "Slow, not stuck: %s records/s arrive and %s/s are consumed", words.Number(in), words.Number(out))
	switch {
	case in > out:
		finding.Severity = check.Warning
		finding.Problem += fmt.Sprintf(", so the lag grows by %s/s.", words.Number(in-out))
	case in < out:
		finding.Problem += fmt.Sprintf(", so the lag drains in about %s.", words.Seconds(waiting/(out-in)))
	default:
		finding.Problem += ", so the lag holds."
	}
	// Only a pod that never ran out of records shows its speed.
	if busy := min(c.seen.Replicas.Ready, len(rows)); busy > 0 && !slices.ContainsFunc(rows, func(r row) bool { return r.lag() <= 0 || r.before.End <= r.before.Committed }) {
		c.atFullSpeed(finding, waiting, in, out, out/float64(busy))
	}
}

func (c kafkaCase) atFullSpeed(finding *check.Finding, waiting, in, out, perPod float64) {
	finding.InForcef("each pod does about %s/s, so lagThreshold is %s of one pod's work", words.Number(perPod), words.Seconds(c.trigger.Target/perPod))
	if in > 0 {
		finding.InForce += fmt.Sprintf(", and the load needs at least %s", words.Count(int(math.Ceil(in/perPod)), "pod"))
	}
	if fewer := float64(c.Desired)*perPod - in; c.Desired < c.Replicas && out > in && waiting/(out-in) > c.settings.ScaleDownWindow().Seconds() {
		then := "never"
		if fewer > 0 {
			then = "in about " + words.Seconds(waiting/fewer)
		}
		c.report(check.Warning, RuleSlowDrain, c.key("lagThreshold"), "Replicas follow the shrinking backlog, which slows its end: %d would drain it in about %s, "+
			"and the %d now asked for %s. The count will fall further, and each departure rebalances the group.", c.Replicas, words.Seconds(waiting/(out-in)), c.Desired, then).
			Fixf("lower lagThreshold or slow the scale-in, and use cooperative assignment")
	}
}
