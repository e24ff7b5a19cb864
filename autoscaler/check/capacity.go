package check

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/internal/words"
)

const maxPath = "spec.maxReplicaCount"

// surveyTopics takes partition counts from Strimzi's KafkaTopics. A topic with two different counts has none.
func (c *checker) surveyTopics() {
	c.topicSizes = map[string]int{}
	for _, o := range c.set.Objects {
		if o.Kind != "KafkaTopic" {
			continue
		}
		name := cmp.Or(o.Text("spec.topicName"), o.Name)
		count, _ := strconv.Atoi(o.Text("spec.partitions"))
		if earlier, seen := c.topicSizes[name]; seen && earlier != count || count < 0 || count > MaxPartitions {
			count = 0
		}
		c.topicSizes[name] = count
	}
}

// partitions lists those of a Kafka trigger's topics, each with a boundless lag, or nil if their number is not known.
func (t trigger) partitions() []decide.Partition {
	const boundless = 1 << 40
	var partitions []decide.Partition
	topics := t.settings.Triggers[t.index].Kafka.Topics
	if topics == nil {
		topics = []string{""}
	}
	for _, topic := range topics {
		count := cmp.Or(t.Partitions[topic], t.Partitions[""], t.topicSizes[topic])
		if count == 0 {
			t.unsized = true
			return nil
		}
		for id := range int32(count) { //nolint:gosec // At most MaxPartitions.
			partitions = append(partitions, decide.Partition{Topic: topic, ID: id, End: boundless})
		}
	}
	return partitions
}

// flooded asks the decision what a trigger alone would do with boundless lag, at a number of replicas.
func (t trigger) flooded(partitions []decide.Partition, replicas int) decide.Decision {
	alone := *t.settings
	alone.Triggers, alone.Formula, alone.Fallback, alone.Paused = alone.Triggers[t.index:t.index+1], nil, nil, false
	alone.Min, alone.Max, alone.Idle = 1, max(replicas, alone.Max), nil
	reading := decide.Reading{Partitions: partitions, Group: decide.Group{Members: []decide.Member{{}}}} // apache-kafka may need one.
	return decide.Once(&alone, decide.Observation{Replicas: decide.Steady(replicas), Triggers: []decide.Reading{reading}}, nil)
}

// capacity compares the replica counts with the partitions.
func (s *scaler) capacity() {
	var widest trigger
	var partitions []decide.Partition
	counted, allKnown := 0, true
	for _, t := range s.triggers {
		if s.settings.Triggers[t.index].Kafka == nil {
			continue
		}
		t.lowThreshold()
		own := t.partitions()
		if allKnown = allKnown && own != nil; own == nil {
			continue
		}
		count := t.flooded(own, 1).Triggers[0].Partitions
		if count == 0 {
			t.report(Error, RuleInvalidValue, t.key("partitionLimitation"), "partitionLimitation matches none of the %d partitions, whose ids begin at 0.", len(own)).
				InForcef("no metric: every read fails").Fixf("name partitions that exist")
			continue
		}
		t.evenDistribution(count)
		if count > counted {
			widest, partitions, counted = t, own, count
		}
	}
	if counted > 0 && allKnown {
		widest.abovePartitions(counted)
		widest.stranded(partitions, counted)
	}
}

// capped reports whether the partition cap is what limits the object's count.
func (t trigger) capped() bool {
	resolved := t.settings.Triggers[t.index]
	return (!resolved.Kafka.AllowIdleConsumers || resolved.Kafka.EnsureEvenDistribution) && resolved.MetricType == api.AverageValue &&
		t.settings.Formula == nil && !slices.ContainsFunc(t.spec.Triggers, func(other api.Trigger) bool { return !other.IsKafka() })
}

func (t trigger) abovePartitions(count int) {
	set, partitions := t.settings, words.Count(count, "partition")
	fix := fmt.Sprintf("set maxReplicaCount to %d, or add partitions", count)
	switch {
	case set.Min > count:
		t.report(Warning, RuleAbovePartitions, "spec.minReplicaCount", "minReplicaCount is %d, above the %s, and each partition has only one reader.", set.Min, partitions).
			InForcef("at least %d idle at all times", set.Min-count).Fixf("lower it, and %s", fix)
	case set.Max <= count:
	case t.capped():
		finding := t.report(Warning, RuleAbovePartitions, maxPath, "maxReplicaCount is %d, above the %s: a pod beyond %d would get no partition.", set.Max, partitions, count).
			InForcef("at most %d", count).Fixf("%s", fix)
		if resolved := set.Triggers[t.index]; resolved.Target > 1 && !resolved.Kafka.EnsureEvenDistribution {
			finding.InForcef("at most %d, except that a lag just above %.0f slips through the cap and adds one idle pod, at the cost of a rebalance", count, resolved.Target*float64(count))
		}
		if set.Max > count+1 {
			finding.Problem += fmt.Sprintf(" The maximum of %d is out of reach.", set.Max)
		}
	default:
		t.report(Warning, RuleAbovePartitions, maxPath, "maxReplicaCount is %d, above the %s, and nothing caps the count.", set.Max, partitions).
			InForcef("up to %s without a partition", words.Count(set.Max-count, "pod")).Fixf("%s, unless they have other work", fix)
	}
}

// stranded finds the counts just below the cap at which the capped metric lies within the HPA's tolerance.
func (t trigger) stranded(partitions []decide.Partition, count int) {
	k := t.settings.Triggers[t.index].Kafka
	if !t.capped() || k.EnsureEvenDistribution { // Even distribution never asks for those counts.
		return
	}
	reach := min(count, t.settings.Max)
	first := 1 + sort.Search(reach-1, func(i int) bool { return t.flooded(partitions, i+1).Triggers[0].Recommended <= i+1 })
	if first = max(first, t.settings.Min); first >= reach {
		return
	}
	finding := t.report(Warning, RuleStrandedReplicas, maxPath, "The cap at %d partitions and the HPA's 10%% tolerance together can strand %s: "+
		"at %d replicas or more the capped metric is within tolerance, so even a huge lag adds none.", count, words.Count(reach-first, "pod"), first).
		InForcef("scaling can stop at %d of %d", first, reach).Fixf("set allowIdleConsumers: \"true\" with maxReplicaCount %d", reach)
	if k.LimitToPartitionsWithLag {
		finding.Fix += ", in place of limitToPartitionsWithLag"
	}
}

func (t trigger) evenDistribution(count int) {
	set, path := t.settings, t.key("ensureEvenDistributionOfPartitions")
	if !set.Triggers[t.index].Kafka.EnsureEvenDistribution {
		return
	}
	var divisors []string
	for n := 1; n <= count; n++ {
		if count%n == 0 {
			divisors = append(divisors, strconv.Itoa(n))
		}
	}
	offer := strings.Join(divisors, ", ")
	finding := t.report(Note, RuleEvenDistribution, path, "The count is rounded up to a divisor of the %d partitions.", count).InForcef("the counts on offer are %s", offer)
	if len(divisors) == 2 && count > 2 {
		finding.Severity, finding.Problem = Warning, fmt.Sprintf("%d partitions is a prime count, so even distribution jumps from 1 replica straight to %[1]d.", count)
		finding.Fixf("turn the option off, or use a partition count with more divisors")
	}
	for key, bound := range map[string]int{"minReplicaCount": set.Min, "maxReplicaCount": set.Max} {
		if bound > 0 && bound < count && count%bound != 0 {
			t.report(Warning, RuleEvenDistribution, "spec."+key, "%s, %d, is not a divisor of the %d partitions, so at that count they are spread unevenly.", key, bound, count).
				Fixf("choose one of %s", offer)
		}
	}
}

// lowThreshold points out a range of replicas that any small burst crosses whole.
func (t trigger) lowThreshold() {
	const smallBurst = 100
	set, resolved := t.settings, t.settings.Triggers[t.index]
	lag := resolved.Target*float64(set.Max-1) + 1
	if lag <= smallBurst && set.Max > max(2, set.Min) && resolved.MetricType == api.AverageValue && set.Formula == nil {
		t.report(Note, RuleLowThreshold, t.key("lagThreshold"), "A lag of %.0f already asks for the maximum of %d replicas, given the partitions, so most bursts go straight there.", lag, set.Max).
			InForcef("%s per replica", words.Count(int64(resolved.Target), "record")).Fixf("set lagThreshold to what one pod handles in the time that a record may wait")
	}
}
