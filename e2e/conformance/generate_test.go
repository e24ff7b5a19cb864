//go:build conformance

package conformance

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
)

// Cases share topics, each named after its partition count, and set their lag by what their own groups commit. Every
// partition has the same end offset.
const (
	endOffset = 400
	// none stands in a list of lags for a partition without a commit.
	none = endOffset - decide.NoCommit
)

var partitionCounts = []int{1, 3, 4, 6, 12}

// The two topics that are not like the rest. The first has lost its oldest records, and the second does not exist.
const (
	trimmedTopic = "trimmed-3"
	absentTopic  = "absent-3"
)

// experiment is a trial that is yet to be run.
type experiment struct {
	trial
	// lags holds, for each stage and trigger, the lag of each partition of each topic.
	lags [len(stageLengths)][]map[string][]int64
	// outage runs it on a broker that is stopped for the second stage.
	outage bool
}

func topicOf(partitions int) string { return fmt.Sprint("partitions-", partitions) }

// generator draws experiments from a seed.
type generator struct {
	*rand.Rand
	now time.Time
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// generate returns n experiments. It passes over those whose answer depends on the phases of KEDA's clocks, which a
// run cannot set, and most of those in which the count never moves.
func generate(seed uint64, n int, now time.Time) (experiments []*experiment) {
	g := generator{rand.New(rand.NewPCG(seed, 0)), now}
	for len(experiments) < n {
		e := g.experiment()
		e.Name = fmt.Sprintf("seed-%d-%d", seed, len(experiments))
		a := e.model(timings()[0])
		lively := len(a.Stages[0].Counts)+len(a.Stages[1].Counts) > 0 || g.oneIn(3)
		if !a.Refused && lively && e.disagreement(a) == "" {
			experiments = append(experiments, e)
		}
	}
	return experiments
}

func (g generator) experiment() *experiment {
	e := &experiment{trial: trial{Created: g.now, Replicas: pick(g, 0, 0, 1, 1, 2, 3, 4, 5, 8, 12, 20), Ready: g.IntN(4)}}
	e.Object.Metadata.Annotations = map[string]string{}
	spec := &e.Object.Spec
	spec.ScaleTargetRef.Name, spec.PollingInterval = "target", new(int32(pollSeconds))
	spec.MinReplicaCount, spec.MaxReplicaCount = pick(g, nil, nil, new(int32(1)), new(int32(3))), pick(g, nil, new(int32(5)), new(int32(16)))
	spec.CooldownPeriod, spec.InitialCooldownPeriod = pick(g, nil, new(int32(0)), new(int32(30))), pick(g, nil, nil, new(int32(600)))
	if spec.MinReplicaCount != nil && g.oneIn(3) {
		spec.IdleReplicaCount = new(int32(0))
	}
	if g.oneIn(6) {
		e.Object.Metadata.Annotations[pick(g, api.AnnotationPausedScaleIn, api.AnnotationPausedScaleOut, api.AnnotationForceActivation)] = "true"
	}
	spec.Advanced = &api.Advanced{}
	if !g.oneIn(3) {
		spec.Advanced.HorizontalPodAutoscalerConfig = &api.HPAConfig{Behavior: &api.Behavior{ScaleUp: g.rules(-1, -1, 0, 20), ScaleDown: g.rules(-1, 0, 0, 0, 20)}}
	}
	for i := range pick(g, 1, 1, 1, 2) {
		g.addTrigger(e, i)
	}
	if len(spec.Triggers) == 2 && g.oneIn(2) {
		spec.Advanced.ScalingModifiers = &api.ScalingModifiers{
			Formula: pick(g, "t0 + t1", "max(t0, t1) / 3", "t0 > 20 ? t1 : 1"), Target: pick(g, "4", "7.5", "20"), ActivationTarget: pick(g, "", "15"),
		}
	}
	if g.oneIn(3) {
		spec.Fallback = &api.Fallback{
			FailureThreshold: new(pick[int32](g, 0, 1, 3)), Replicas: new(pick[int32](g, 0, 2, 6)),
			Behavior: pick(g, "", api.FallbackCurrent, api.FallbackCurrentIfHigher, api.FallbackCurrentIfLower),
		}
	}
	return e
}

// rules takes the window from the choices, where -1 leaves it out.
func (g generator) rules(windows ...int32) *api.ScalingRules {
	rules := &api.ScalingRules{SelectPolicy: pick(g, "", "", "", api.SelectMax, api.SelectMin, api.SelectMin, api.SelectDisabled)}
	if window := pick(g, windows...); window >= 0 {
		rules.StabilizationWindowSeconds = &window
	}
	for range g.IntN(3) {
		policy := pick(g, api.ScalingPolicy{Type: api.Pods, Value: 1 + g.Int32N(6)}, api.ScalingPolicy{Type: api.Percent, Value: pick[int32](g, 10, 30, 50, 80, 200)})
		policy.PeriodSeconds = pick[int32](g, 10, 15, 20, 600)
		rules.Policies = append(rules.Policies, policy)
	}
	return rules
}

func (g generator) addTrigger(e *experiment, i int) {
	trigger := api.Trigger{Name: fmt.Sprint("t", i), Type: pick(g, api.TriggerKafka, api.TriggerKafka, api.TriggerApacheKafka)}
	var lags [len(stageLengths)]map[string][]int64
	if i > 0 && g.oneIn(3) {
		trigger.Type, trigger.Metadata = api.TriggerCron, g.cron()
	} else {
		trigger.Metadata, lags = g.kafka(trigger.Type)
		trigger.UseCachedMetrics, trigger.MetricType = g.oneIn(8), pick(g, "", "", "", "", api.AverageValue, api.Value)
	}
	e.add(trigger, lags)
}

// cron gives a window that is well open or well shut for the whole run.
func (g generator) cron() map[string]string {
	opens := g.now.UTC().Hour() + pick(g, 22, 22, 3)
	return map[string]string{
		"timezone": "UTC", "start": fmt.Sprintf("0 %d * * *", opens%24), "end": fmt.Sprintf("0 %d * * *", (opens+5)%24),
		"desiredReplicas": strconv.Itoa(1 + g.IntN(7)),
	}
}

func (g generator) kafka(triggerType string) (map[string]string, [len(stageLengths)]map[string][]int64) {
	threshold := pick[int64](g, 3, 5, 10, 25, 50)
	topics := []string{topicOf(pick(g, partitionCounts...))}
	if triggerType == api.TriggerApacheKafka && g.oneIn(2) {
		topics = append(topics, trimmedTopic)
	} else if triggerType == api.TriggerKafka && g.oneIn(7) {
		topics = []string{absentTopic}
	}
	metadata := map[string]string{"topic": strings.Join(topics, ","), "lagThreshold": fmt.Sprint(threshold)}
	for _, option := range [][2]string{
		{"allowIdleConsumers", "true"}, {"limitToPartitionsWithLag", "true"}, {"ensureEvenDistributionOfPartitions", "true"},
		{"excludePersistentLag", "true"}, {"scaleToZeroOnInvalidOffset", "true"}, {"offsetResetPolicy", "earliest"},
		{"activationLagThreshold", pick(g, "5", "40")}, {"partitionLimitation", pick(g, "0", "0,2-4", "0-1, 9")},
	} {
		if g.oneIn(5) {
			metadata[option[0]] = option[1]
		}
	}
	lags := [...]map[string][]int64{{}, {}}
	for _, topic := range topics {
		first, second := g.lags(partitionsIn(topic), threshold), g.lags(partitionsIn(topic), threshold)
		for i := range second {
			if second[i] == none { // A commit is never taken back.
				second[i] = first[i]
			}
		}
		lags[0][topic], lags[1][topic] = first, second
	}
	return metadata, lags
}

// lags favours the edges: nothing, near the threshold, near the cap, one hot partition, no commit, a commit past the end.
func (g generator) lags(partitions int, threshold int64) []int64 {
	lags, shape := make([]int64, partitions), g.IntN(8)
	for i := range lags {
		lags[i] = []int64{
			0, 0, g.Int64N(3), g.Int64N(threshold + 1), threshold + g.Int64N(2), g.Int64N(4 * threshold),
			pick(g, 0, 0, 6*threshold, -threshold), pick(g, none, none, g.Int64N(threshold)),
		}[shape]
	}
	return lags
}

func partitionsIn(topic string) int {
	count, _ := strconv.Atoi(topic[strings.LastIndex(topic, "-")+1:])
	return count
}

// add appends a trigger, with the readings that its lags should give. A run replaces those with what it reads.
func (e *experiment) add(trigger api.Trigger, lags [len(stageLengths)]map[string][]int64) {
	if trigger.IsKafka() {
		trigger.Metadata["bootstrapServers"], trigger.Metadata["consumerGroup"] = "unset", "unset"
	}
	e.Object.Spec.Triggers = append(e.Object.Spec.Triggers, trigger)
	for stage, byTopic := range lags {
		var expected reading
		for topic := range strings.SplitSeq(trigger.Metadata["topic"], ",") {
			for id, lag := range byTopic[topic] {
				expected.Partitions = append(expected.Partitions, [3]int64{int64(id), endOffset, endOffset - lag})
			}
			if topic == absentTopic {
				expected.Error, e.Object.Spec.PollingInterval = "no such topic", new(int32(failingPollSeconds))
			}
		}
		e.lags[stage], e.Readings[stage] = append(e.lags[stage], byTopic), append(e.Readings[stage], expected)
	}
}
