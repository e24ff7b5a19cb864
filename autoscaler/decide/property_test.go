package decide_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/autoscaler/decide"
)

func drawSettings(t *rapid.T) *decide.Settings {
	least := rapid.IntRange(0, 3).Draw(t, "min")
	option := rapid.SampledFrom([]string{
		"allowIdleConsumers", "excludePersistentLag", "limitToPartitionsWithLag", "ensureEvenDistributionOfPartitions", "unsafeSsl",
	}).Draw(t, "option")
	advanced := rapid.SampledFrom([]string{
		"", behavior + "{}}}",
		behavior + "{scaleUp: {stabilizationWindowSeconds: 40}, scaleDown: {stabilizationWindowSeconds: 20, policies: [{type: Pods, value: 2, periodSeconds: 45}]}}}}",
	}).Draw(t, "advanced")
	return settings(t, fmt.Sprintf("minReplicaCount: %d\nmaxReplicaCount: %d\npollingInterval: %d\ncooldownPeriod: %d\n"+
		"triggers: [{type: kafka, useCachedMetrics: %t, metadata: {lagThreshold: %d, %s: true}}]\n%s",
		least, rapid.IntRange(max(1, least), 20).Draw(t, "max"), rapid.IntRange(1, 40).Draw(t, "poll"),
		rapid.IntRange(0, 60).Draw(t, "cooldown"), rapid.Bool().Draw(t, "cached"), rapid.IntRange(1, 50).Draw(t, "threshold"), option, advanced))
}

func drawReading(t *rapid.T) decide.Reading {
	if rapid.IntRange(0, 9).Draw(t, "fault") == 9 {
		return decide.Reading{Err: rapid.SampledFrom([]error{errRefused, decide.ErrUnreachable}).Draw(t, "error")}
	}
	reading := spread(rapid.IntRange(5, 6).Draw(t, "partitions"), max(0, rapid.Int64Range(-200, 400).Draw(t, "lag")))
	reading.Partitions[0].Committed -= rapid.Int64Range(0, 1).Draw(t, "moved")
	return reading
}

func TestAnyHistoryKeepsTheInvariants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSettings(t)
		state, replicas, lastActive := decide.NewState(s, noon), s.Min, time.Time{}
		for range 40 {
			seen := decide.Observation{Time: state.Next.At, Cause: state.Next.Cause, Replicas: decide.Steady(replicas), Triggers: []decide.Reading{drawReading(t)}}
			restored := roundTrip(t, state)
			d := decide.Step(s, state, &seen)
			if d.Active && d.Cause == decide.Poll {
				lastActive = d.Time
			}
			again := decide.Step(s, restored, &seen)
			for claim, holds := range map[string]bool{
				"the count is within bounds":           s.Min <= d.Replicas && d.Replicas <= s.Max,
				"a failed read never lowers it":        d.Triggers[0].Err == nil || d.Replicas >= d.From,
				"only a poll crosses zero":             d.Cause == decide.Poll || (d.Replicas == 0) == (d.From == 0),
				"zero waits for the cooldown":          d.Replicas > 0 || d.From == 0 || d.Time.Sub(lastActive) >= s.Cooldown,
				"time moves on":                        d.Next.At.After(d.Time) || d.Next.At.Equal(d.Time) && d.Next.Cause == decide.Sync && d.Cause == decide.Poll,
				"the deciding rule is among reasons":   slices.ContainsFunc(d.Reasons, func(r decide.Reason) bool { return r.Rule == d.Rule }),
				"a state from JSON decides just alike": again.Replicas == d.Replicas && slices.Equal(again.Words(), d.Words()),
			} {
				if !holds {
					t.Fatalf("not so: %s\n%s %d -> %d by %s: %q", claim, d.Cause, d.From, d.Replicas, d.Rule, d.Words())
				}
			}
			replicas = d.Replicas
		}
	})
}

func roundTrip(t failer, state *decide.State) *decide.State {
	data, err := json.Marshal(state)
	if err != nil {
		t.Fatalf("%v", err)
	}
	restored := new(decide.State)
	if err := json.Unmarshal(data, restored); err != nil {
		t.Fatalf("%v", err)
	}
	return restored
}

func TestTheCapLeaksAtMostOneReplica(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		partitions := rapid.IntRange(1, 40).Draw(t, "partitions")
		s := settings(t, fmt.Sprintf("kafka: {lagThreshold: %d}", rapid.IntRange(1, 100).Draw(t, "threshold")))
		reading := spread(partitions, rapid.Int64Range(1, 5000).Draw(t, "lag"))
		d := decide.Once(s, decide.Observation{Time: noon, Replicas: decide.Steady(partitions), Triggers: []decide.Reading{reading}}, nil)
		if d.Replicas > partitions+1 || (d.Replicas > partitions) != (d.Rule == decide.RuleCapLeak) {
			t.Fatalf("%d replicas on %d partitions by %s", d.Replicas, partitions, d.Rule)
		}
	})
}

func BenchmarkStep(b *testing.B) {
	for _, partitions := range []int{12, 64, 640} {
		b.Run(fmt.Sprint(partitions, " partitions"), func(b *testing.B) {
			s := settings(b, "{pollingInterval: 15, kafka: {lagThreshold: 100}}")
			state := decide.NewState(s, noon)
			seen := decide.Observation{Triggers: []decide.Reading{spread(partitions, 500)}}
			b.ReportAllocs()
			for b.Loop() {
				seen.Time, seen.Cause = state.Next.At, state.Next.Cause
				seen.Triggers[0].Partitions[0].End = 1000 + seen.Time.Unix()%997
				seen.Replicas = decide.Steady(decide.Step(s, state, &seen).Replicas)
			}
		})
	}
}
