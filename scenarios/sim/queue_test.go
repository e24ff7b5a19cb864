package sim_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

// onQueue is scaled for an SQS trigger.
func onQueue(spec, metadata string) string {
	return strings.Replace(scaled(spec, metadata),
		"kafka, metadata: {bootstrapServers: b, consumerGroup: g, topic: orders", "aws-sqs-queue, metadata: {queueURL: q, awsRegion: r", 1)
}

func TestMessagesInFlightCountUnlessTheTriggerSaysOtherwise(t *testing.T) {
	for inFlight, want := range map[bool]int{true: 2, false: 1} {
		run := play(t, `
			load: {rate: "0:10s,3:1s,0:139s"}
			consumer: {workTime: 20s}`+
			onQueue("pollingInterval: 5, cooldownPeriod: 30", fmt.Sprintf(`queueLength: "2", scaleOnInFlight: "%t"`, inFlight)))
		if s := run.Summary; s.PeakReplicas != want || s.FinalReplicas != 0 || s.Consumed != 3 {
			t.Errorf("scaleOnInFlight %t: %d replicas at most, %d at the end, and %d consumed", inFlight, s.PeakReplicas, s.FinalReplicas, s.Consumed)
		}
	}
}

func TestAQueueSplitsAnyWay(t *testing.T) {
	run := play(t, `
		load: {rate: "250:5s,5000000:60s"}
		consumer: {workTime: 10ms, threads: 100}`+onQueue("minReplicaCount: 500, maxReplicaCount: 500", ""))
	if want := (record.Steps{{T: 0, Count: 1}, {T: 5, Count: 500}}); !slices.Equal(run.Replicas.Needed, want) {
		t.Errorf("needed is %v, want %v", run.Replicas.Needed, want)
	}
	between(t, "the longest wait", *run.Summary.WaitMaxSeconds, 0.01, 0.02)
}

func TestAMessageInHandWhenItsReplicaEnds(t *testing.T) {
	// The trigger sees nothing once the message is taken, so the replica is stopped a few seconds into its 20.
	object := onQueue("pollingInterval: 1, cooldownPeriod: 5", `scaleOnInFlight: "false"`)
	const backlog = "load: {rate: '0:200s'}\ninitial: {backlog: 1, replicas: 1}\n"

	run := play(t, backlog+"consumer: {workTime: 20s}"+object)
	between(t, "the stop", *run.Pods[0].Stopping, 1, 10)
	between(t, "the end of the pod", *run.Pods[0].Gone, 20, 22)
	between(t, "the wait", *run.Summary.WaitMaxSeconds, 19.8, 20.3)

	run = play(t, backlog+"consumer: {workTime: 20s, terminationGrace: 5s}"+object)
	if run.Ledger.Waiting != 1 || len(run.Pods) < 3 {
		t.Errorf("a message that outlasts the grace period should come back for ever: %+v, %d pods", run.Ledger, len(run.Pods))
	}

	run = play(t, backlog+"consumer: {workTime: 20s}\nfaults: [{at: 10s, kill: 1}]"+onQueue("", ""))
	between(t, "the wait after a kill", *run.Summary.WaitMaxSeconds, 59, 61) // 10 s, the visibility timeout, and 20 s.
}

func TestThreadsOnAQueueShareALimit(t *testing.T) {
	run := play(t, `
		load: {rate: "1000:20s"}
		consumer: {workTime: 10ms, threads: 2, sharedLimit: 300}`+onQueue("minReplicaCount: 10, maxReplicaCount: 10", ""))
	between(t, "consumed", run.Ledger.Consumed, 5950, 6000)
}

// The closed form agrees with handing each message to the thread that is free first.
func TestAQueueMatchesOneMessageAtATime(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		threads, workTime := rapid.IntRange(1, 30).Draw(t, "threads"), oneOf(t, "work time", 0.0137, 0.2113, 3.0071)
		backlog, rates := rapid.IntRange(0, 300).Draw(t, "backlog"), rapid.SliceOfN(rapid.IntRange(16, 400), 8, 8).Draw(t, "rates")
		arrivals, steps := make([]float64, backlog), []string{}
		for second, rate := range rates {
			steps = append(steps, fmt.Sprintf("%d:1s", rate))
			for i := range rate {
				arrivals = append(arrivals, float64(second)+(float64(i)+0.5)/float64(rate))
			}
		}
		run := playWith(t, fmt.Sprintf("load: {rate: '%s'}\ninitial: {backlog: %d}\nconsumer: {workTime: %gs, threads: %d}",
			strings.Join(steps, ","), backlog, workTime, threads)+onQueue("", ""), scenarios.Options{Autoscaler: scenarios.None})

		var want record.Histogram
		free, finished := make([]float64, threads), make([]int64, len(run.Timeline))
		for _, arrival := range arrivals {
			first := slices.Index(free, slices.Min(free))
			if free[first] = max(free[first], arrival) + workTime; free[first] <= run.Seconds+1e-9 {
				want.Add(free[first]-arrival+0.005, 1)
				finished[int(math.Ceil(free[first]-1e-9))]++
			}
		}
		for i, sample := range run.Timeline[1:] {
			if got := sample.Consumed - run.Timeline[i].Consumed; got != finished[i+1] {
				t.Fatalf("%d consumed in the second to %v, want %d", got, sample.T, finished[i+1])
			}
		}
		var got record.Histogram
		for _, interval := range run.Intervals {
			got.Merge(interval.Waits)
		}
		// Four points stand for a run of waits, so the mean of a single run can be a quarter off.
		if math.Abs(mean(got)/mean(want)-1) > 0.25 {
			t.Fatalf("the mean wait is %v, want %v", mean(got), mean(want))
		}
	})
}

func mean(waits record.Histogram) (seconds float64) {
	for i, n := range waits.Counts {
		seconds += record.BucketSeconds(waits.First+i) * float64(n) / float64(waits.Total())
	}
	return seconds
}

func TestQueueProperties(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		workTime := oneOf(t, "work time", 0.0001, 0.01, 0.7, 5)
		var steps, faults []string
		for range 4 {
			steps = append(steps, fmt.Sprintf("%f:%s", oneOf(t, "threads' worth", 0, 0.02, 0.5, 1, 3)/workTime, oneOf(t, "length", "0.5s", "12.25s", "50s")))
		}
		for range rapid.IntRange(0, 4).Draw(t, "faults") {
			fault := oneOf(t, "fault", "kill: 2", "restartAutoscaler: true", "slowConsumer: 3, for: 40s", "quota: 1, for: 40s")
			faults = append(faults, fmt.Sprintf("{at: %dms, %s}", rapid.IntRange(0, 150_000).Draw(t, "at"), fault))
		}
		seconds := oneOf(t, "seconds", 160.5, 1400)
		text := fmt.Sprintf(`
			duration: %gs
			load: {rate: "%s", arrivals: %s}
			initial: {replicas: %d, backlog: %d}
			consumer: {workTime: %fs, threads: %d, startup: %s, sharedLimit: %f, terminationGrace: %s}
			faults: [%s]`,
			seconds, strings.Join(steps, ","), oneOf(t, "arrivals", "even", "poisson"),
			rapid.IntRange(0, 2).Draw(t, "replicas"), int(oneOf(t, "backlog", 0, 20.0)/workTime),
			workTime, oneOf(t, "threads", 1, 3), oneOf(t, "startup", "0s", "20s"), oneOf(t, "limit", 0, 0, 1.5)/workTime,
			oneOf(t, "grace", "1s", "30s"), strings.Join(faults, ", ")) +
			onQueue(fmt.Sprintf(`maxReplicaCount: %d, pollingInterval: 3, cooldownPeriod: 10,
				advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 15}}}}`, oneOf(t, "max", 2, 16)),
				fmt.Sprintf(`queueLength: "%.0f"`, math.Ceil(5/workTime)))
		options := anyOptions(t)
		run := playWith(t, text, options)
		if err := run.Validate(); err != nil || run.Verdict != record.Passed { // It is inconclusive if the ledger does not add up.
			t.Fatalf("%v: %s\n%s", err, run.Cause, text)
		}
		checkRecords(t, run)
		for _, interval := range run.Intervals {
			if shortest, ok := interval.Waits.Quantile(0); ok && shortest < 0.98*workTime {
				t.Fatalf("a wait of %v by %v s\n%s", shortest, interval.To, text)
			}
		}
		if seconds > 1000 && run.Ledger.Waiting > 0 {
			t.Fatalf("%d messages were left\n%s", run.Ledger.Waiting, text)
		}
		for _, word := range []string{"partition", "commit", "rebalanc"} {
			if said := fmt.Sprint(run.Findings, run.Decisions, run.Facts); strings.Contains(said, word) {
				t.Fatalf("%q is in %s", word, said)
			}
		}
		if again := playWith(t, text, options); !reflect.DeepEqual(run, again) {
			t.Fatal("the same seed gave another record")
		}
	})
}
