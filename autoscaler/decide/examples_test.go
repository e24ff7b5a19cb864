package decide_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/lagrig/lagrig/autoscaler/decide"
)

const (
	officeHours = `{type: cron, metadata: {timezone: UTC, start: 0 9 * * *, end: 0 17 * * *, desiredReplicas: "5"}}`
	behavior    = "advanced: {horizontalPodAutoscalerConfig: {behavior: "
)

var errRefused = errors.New("refused")

type example struct {
	name    string
	object  string
	reading decide.Reading
	state   decide.State
	from    int
	cause   decide.Cause

	metric  float64
	active  bool
	desired int
	rule    decide.Rule
}

func workedExamples() []example {
	var (
		none     decide.State
		deep     = spread(12, 5000)
		poll     = decide.Poll
		sync     = decide.Sync
		peaked   = decide.State{Lag: decide.LagState{HPA: decide.HPAState{Recommendations: []decide.Entry{{At: noon.Add(-time.Minute), Replicas: 8}}}}}
		failing  = decide.State{Lag: decide.LagState{Triggers: []decide.TriggerState{{Failures: 3}}}}
		unmoving = decide.State{Lag: decide.LagState{Triggers: []decide.TriggerState{{Commits: []decide.Commit{
			{Topic: "orders", ID: 0, Offset: 1000}, {Topic: "orders", ID: 1, Offset: 1000}, {Topic: "orders", ID: 2, Offset: 1000},
		}}}}}
	)
	return []example{
		{"1 nothing to wake for", "", spread(12, 0), none, 0, poll, 0, false, 0, decide.RuleInactive},
		{"2 wakes to one", "", deep, none, 0, poll, 120, true, 1, decide.RuleWake},
		{"3 one to four", "", deep, none, 1, sync, 120, true, 4, decide.RuleScaleUpLimit},
		{"4 four to eight", "", deep, none, 4, sync, 120, true, 8, decide.RuleScaleUpLimit},
		{"5 capped", "", deep, none, 8, sync, 120, true, 12, decide.RulePartitionCap},
		{"6 empty behavior", behavior + "{}}}", deep, none, 1, sync, 120, true, 5, decide.RuleScaleUpLimit},
		{"7 maximum", "maxReplicaCount: 5", deep, none, 4, sync, 120, true, 5, decide.RuleMaximum},
		{"8 the cap leaks", "", spread(3, 39), none, 3, sync, 39, true, 4, decide.RuleCapLeak},
		{"9 the cap holds", "", spread(3, 40), none, 3, sync, 30, true, 3, decide.RulePartitionCap},
		{"10 inside tolerance", "kafka: {lagThreshold: 50}", spread(3, 55), none, 1, sync, 55, true, 1, decide.RuleTolerance},
		{"11 outside tolerance", "kafka: {lagThreshold: 50}", spread(3, 56), none, 1, sync, 56, true, 2, decide.RuleThreshold},
		{"12 no commits", "kafka: {lagThreshold: 5}", uncommitted(12, 0), none, 1, sync, 12, true, 3, decide.RuleNoCommit},
		{"13 no commits count 0", "kafka: {lagThreshold: 5, scaleToZeroOnInvalidOffset: true}", uncommitted(12, 0), none, 0, poll, 0, false, 0, decide.RuleInactive},
		{"14 earliest", "kafka: {offsetResetPolicy: earliest}", uncommitted(3, 8), none, 1, sync, 24, true, 3, decide.RuleNoCommit},
		{"15 window", "", spread(12, 0), peaked, 8, sync, 0, false, 8, decide.RuleScaleDownWindow},
		{"16 straight to zero", "", spread(12, 0), none, 8, poll, 0, false, 0, decide.RuleScaleToZero},
		{"17 idle consumers", "kafka: {allowIdleConsumers: true}", spread(3, 75), none, 4, sync, 75, true, 8, decide.RuleThreshold},
		{"18 partitions with lag", "kafka: {limitToPartitionsWithLag: true}", lags(150, 150, 0, 0, 0, 0), none, 4, sync, 20, true, 2, decide.RuleLaggingCap},
		{"19 even", "kafka: {ensureEvenDistributionOfPartitions: true}", spread(12, 45), none, 4, sync, 60, true, 6, decide.RuleEvenDistribution},
		{"20 limitation", "kafka: {partitionLimitation: 0-1}", spread(6, 42), none, 1, sync, 14, true, 2, decide.RulePartitionLimitation},
		{"21 persistent lag", "kafka: {excludePersistentLag: true}", spread(3, 90), unmoving, 3, sync, 0, true, 1, decide.RuleMinimum},
		{"22 activation", "kafka: {activationLagThreshold: 20}", spread(3, 15), none, 0, poll, 15, false, 0, decide.RuleInactive},
		{"23 the HPA ignores activity", "{minReplicaCount: 2, kafka: {activationLagThreshold: 100}}", spread(12, 55), none, 3, sync, 55, false, 6, decide.RuleThreshold},
		{"24 wakes to the minimum", "{idleReplicaCount: 0, minReplicaCount: 3}", spread(12, 1), none, 0, poll, 1, true, 3, decide.RuleWake},
		{"25 Value", "triggers: [{type: kafka, metricType: Value}]", spread(12, 20), none, 2, sync, 20, true, 4, decide.RuleThreshold},
		{"26 cron floor", "triggers: [{type: kafka}, " + officeHours + "]", spread(12, 20), none, 3, sync, 20, true, 5, decide.RuleCron},
		{"27 fallback", "fallback: {failureThreshold: 3, replicas: 6}", decide.Reading{Err: errRefused}, failing, 2, sync, 60, true, 4, decide.RuleScaleUpLimit},
		{"28 waking blocked", "annotations: {autoscaling.keda.sh/paused-scale-out: true}", deep, none, 0, poll, 120, true, 0, decide.RulePausedScaleOut},
	}
}

func edgeExamples() []example {
	var none decide.State
	const cpu = `{type: cpu, metricType: Utilization, metadata: {value: "50"}}`
	return []example{
		{"a commit past the end cancels lag", "", lags(-30, 20), none, 1, decide.Sync, 0, false, 1, decide.RuleMinimum},
		{"ten percent up from 50 is 56", behavior + "{scaleUp: {policies: [{type: Percent, value: 10, periodSeconds: 60}]}}}}",
			spread(90, 900), none, 50, decide.Sync, 900, true, 56, decide.RuleScaleUpLimit},
		{"80 percent down from 10 is 1", behavior + "{scaleDown: {policies: [{type: Percent, value: 80, periodSeconds: 60}]}}}}",
			spread(3, 5), none, 10, decide.Sync, 5, true, 1, decide.RuleThreshold},
		{"paused-scale-in changes the way up", "annotations: {autoscaling.keda.sh/paused-scale-in: yes}", spread(12, 5000), none, 1, decide.Sync, 120, true, 5, decide.RuleScaleUpLimit},
		{"forced", "annotations: {autoscaling.keda.sh/force-activation: true}", spread(3, 0), none, 0, decide.Poll, 0, true, 1, decide.RuleWake},
		{"above the maximum", "maxReplicaCount: 2", spread(3, 0), none, 9, decide.Sync, 0, false, 2, decide.RuleMaximum},
		{"a failed read holds", "", decide.Reading{Err: errRefused}, none, 5, decide.Poll, 0, false, 5, decide.RuleReadFailed},
		{"a failed read lets another trigger scale up", "triggers: [{type: kafka}, " + officeHours + "]", decide.Reading{Err: errRefused}, none, 3, decide.Sync, 0, true, 5, decide.RuleCron},
		{"but not down", "triggers: [{type: kafka}, " + officeHours + "]", decide.Reading{Err: errRefused}, none, 8, decide.Sync, 0, true, 8, decide.RuleReadFailed},
		{"no partition in the limitation", "kafka: {partitionLimitation: 7-2147483647}", spread(3, 9), none, 2, decide.Poll, 0, false, 2, decide.RuleReadFailed},
		{"cpu multiplies the ready pods", "triggers: [" + cpu + "]", decide.Reading{Value: 80}, none, 3, decide.Sync, 80, true, 5, decide.RuleThreshold},
		{"cpu beside kafka cannot keep it awake", "triggers: [" + cpu + ", {type: cron, metadata: {timezone: UTC, start: 0 1 * * *, end: 0 2 * * *, desiredReplicas: 1}}]",
			decide.Reading{Value: 80}, none, 3, decide.Poll, 80, false, 0, decide.RuleScaleToZero},
		{"formula", `{advanced: {scalingModifiers: {formula: "a / 2", target: "5"}}, triggers: [{type: kafka, name: a}]}`, spread(12, 30), none, 2, decide.Sync, 30, true, 3, decide.RuleFormula},
	}
}

func TestOneStep(t *testing.T) {
	for _, e := range slices.Concat(workedExamples(), edgeExamples()) {
		t.Run(e.name, func(t *testing.T) {
			seen := decide.Observation{Time: noon, Cause: e.cause, Replicas: decide.Steady(e.from), Triggers: []decide.Reading{e.reading}}
			d := decide.Step(settings(t, e.object), &e.state, &seen)
			if d.Triggers[0].Value != e.metric || d.Active != e.active || d.Replicas != e.desired || d.Rule != e.rule {
				t.Errorf("metric %v, active %v, desired %d by %s; want %v, %v, %d by %s\n%q",
					d.Triggers[0].Value, d.Active, d.Replicas, d.Rule, e.metric, e.active, e.desired, e.rule, d.Words())
			}
		})
	}
}

func TestOnceIsAPollAndThenASync(t *testing.T) {
	for _, e := range workedExamples() {
		if e.state.Lag.Triggers != nil || e.state.Lag.HPA.Recommendations != nil {
			continue
		}
		seen := decide.Observation{Time: noon, Replicas: decide.Steady(e.from), Triggers: []decide.Reading{e.reading}}
		if d := decide.Once(settings(t, e.object), seen, nil); d.Replicas != e.desired || d.Rule != e.rule {
			t.Errorf("%s: %d by %s, want %d by %s", e.name, d.Replicas, d.Rule, e.desired, e.rule)
		}
	}
}

func TestOnceNeedsAnEarlierReadingToCallLagPersistent(t *testing.T) {
	s := settings(t, "kafka: {excludePersistentLag: true}")
	seen := decide.Observation{Time: noon, Replicas: decide.Steady(3), Triggers: []decide.Reading{spread(3, 90)}}
	if d := decide.Once(s, seen, nil); d.Replicas != 3 {
		t.Errorf("one reading gives %d replicas, want 3", d.Replicas)
	}
	if d := decide.Once(s, seen, seen.Triggers); d.Replicas != 1 {
		t.Errorf("two equal readings give %d replicas, want 1", d.Replicas)
	}
}
