package sim_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

func oneOf[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

// anyScenario has all its load and faults within 200 s, and then rests for the given seconds.
func anyScenario(t *rapid.T, workTime float64, rest int) string {
	partitions, highest := rapid.IntRange(1, 12).Draw(t, "partitions"), rapid.IntRange(1, 16).Draw(t, "max")
	var steps, faults []string
	for range 4 {
		rate := oneOf(t, "members' worth", 0, 0.02, 0.5, 1, 3) / workTime
		steps = append(steps, fmt.Sprintf("%f:%s", rate, oneOf(t, "length", "0.5s", "12.25s", "50s")))
	}
	for range rapid.IntRange(0, 4).Draw(t, "faults") {
		fault := oneOf(t, "fault", "kill: 2", "restartAutoscaler: true", "addPartitions: 2", "stopBroker: true, for: 20s",
			"slowConsumer: 3, for: 40s", "blockPartition: 0, for: 30s", "quota: 1, for: 40s")
		faults = append(faults, fmt.Sprintf("{at: %dms, %s}", rapid.IntRange(0, 150_000).Draw(t, "at"), fault))
	}
	return fmt.Sprintf(`
		duration: %ds
		topic: {partitions: %d, retention: %s}
		load: {rate: "%s", keys: "%s", arrivals: %s}
		initial: {replicas: %d, backlog: %d, committed: %t}
		consumer: {workTime: %fs, threads: %d, startup: %s, commitInterval: %s, commitFirst: %t, sharedLimit: %f,
		 rebalance: %s, rebalanceStall: %s, sessionTimeout: 10s, terminationGrace: %s}
		faults: [%s]`,
		200+rest, partitions, oneOf(t, "retention", "0s", "0s", "20s"),
		strings.Join(steps, ","), oneOf(t, "keys", "none", "uniform:5", "zipf:100"), oneOf(t, "arrivals", "even", "poisson"),
		rapid.IntRange(0, highest).Draw(t, "replicas"), int(oneOf(t, "backlog", 0, 20.0)/workTime), rapid.Bool().Draw(t, "committed"),
		workTime, oneOf(t, "threads", 1, 3), oneOf(t, "startup", "0s", "20s"), oneOf(t, "commit", "100ms", "5s"),
		oneOf(t, "commit first", false, false, true), oneOf(t, "limit", 0, 0, 1.5)/workTime,
		oneOf(t, "rebalance", "eager", "cooperative"), oneOf(t, "stall", "0s", "4s"), oneOf(t, "grace", "1s", "30s"),
		strings.Join(faults, ", ")) +
		scaled(fmt.Sprintf(`maxReplicaCount: %d, pollingInterval: 3, cooldownPeriod: 10,
			advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 15}}}}`, highest),
			fmt.Sprintf(`offsetResetPolicy: earliest, allowIdleConsumers: "true", lagThreshold: "%.0f"`, math.Ceil(5/workTime)))
}

func anyOptions(t *rapid.T) scenarios.Options {
	return scenarios.Options{Autoscaler: oneOf(t, "autoscaler", scenarios.Lag, scenarios.Rate), Seed: rapid.Uint64().Draw(t, "seed")}
}

func TestProperties(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		workTime := oneOf(t, "work time", 0.0001, 0.01, 0.7, 5)
		text, options := anyScenario(t, workTime, 0), anyOptions(t)
		run := playWith(t, text, options)
		if run.Verdict == record.Inconclusive { // As it is when the ledger does not add up.
			t.Fatalf("%s\n%s", run.Cause, text)
		}
		checkRecords(t, run)
		checkReplicas(t, run, workTime)
		if again := playWith(t, text, options); !reflect.DeepEqual(run, again) {
			t.Fatal("the same seed gave another record")
		}
	})
}

func checkRecords(t *rapid.T, run *record.Run) {
	var waits int64
	previous := run.Intervals[0]
	for _, interval := range run.Intervals {
		waits += interval.Waits.Total()
		for i := range previous.End {
			if interval.End[i] < previous.End[i] || interval.Committed[i] < previous.Committed[i] ||
				max(interval.Committed[i], interval.Start[i]) > interval.End[i] {
				t.Fatalf("partition %d went from %+v to %+v", i, previous, interval)
			}
		}
		previous = interval
	}
	if waits != run.Ledger.Consumed || run.Unfinished.Total() != run.Ledger.Waiting {
		t.Fatalf("%d waits and %d ages for %+v", waits, run.Unfinished.Total(), run.Ledger)
	}
}

func checkReplicas(t *rapid.T, run *record.Run, workTime float64) {
	for _, steps := range []record.Steps{run.Replicas.Desired, run.Replicas.Ready} {
		if low, high := steps.Range(0, run.Seconds); low.Count < 0 || high.Count > run.Setup.Scaling.MaxReplicas {
			t.Fatalf("replicas are out of bounds: %v", steps)
		}
	}
	for i, sample := range run.Timeline[1:] {
		_, running := run.Replicas.Running.Range(sample.T-1, sample.T)
		working := min(running.Count*run.Setup.Consumer.Threads, len(run.Partitions))
		if finished := sample.Consumed - run.Timeline[i].Consumed; float64(finished) > float64(working)*(1/workTime+1) {
			t.Fatalf("%d records by at most %d members in the second to %v", finished, working, sample.T)
		}
	}
}

// No mix of faults leaves the group stuck, and only committing first loses records.
func TestEveryBacklogDrains(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := anyScenario(t, oneOf(t, "work time", 0.01, 0.7), 1200)
		run := playWith(t, text, anyOptions(t))
		if run.Ledger.Waiting > 0 || *run.Summary.FinalLag > 0 || *run.Ledger.Lost > 0 && !strings.Contains(text, "commitFirst: true") {
			t.Fatalf("%+v with %d lost and a lag of %d\n%s", run.Ledger, *run.Ledger.Lost, *run.Summary.FinalLag, text)
		}
	})
}
