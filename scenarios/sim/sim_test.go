package sim_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/sim"
)

var simulator sim.Environment

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// scaled returns a scenario's scaledObject key, with more keys for its spec and for its trigger's metadata.
func scaled(spec, metadata string) string {
	return fmt.Sprintf(`
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec: {scaleTargetRef: {name: orders}, triggers: [{type: kafka, metadata: {bootstrapServers: b, consumerGroup: g, topic: orders, %s}}], %s}
`, metadata, spec)
}

func plan(t fataler, text string, options scenarios.Options) *scenarios.Plan {
	t.Helper()
	text = strings.ReplaceAll(text, "\t", "") + "\nexpect: [{lost: {max: 0}}]"
	scenario, err := scenarios.Parse("test.yaml", []byte(text), nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	plan, err := scenario.Plan(&simulator, options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return plan
}

func playWith(t fataler, text string, options scenarios.Options) *record.Run {
	t.Helper()
	run, err := plan(t, text, options).Run(context.Background(), nil)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return run
}

// play runs a scenario whose clocks both tick at 1 s, and wants a verdict.
func play(t *testing.T, text string) *record.Run {
	t.Helper()
	run := playWith(t, text, scenarios.Options{Seed: 1, Clocks: &record.Clocks{PollSeconds: 1, SyncSeconds: 1}})
	if run.Verdict == record.Inconclusive {
		t.Fatal(run.Cause)
	}
	return run
}

func between[N int | int64 | float64](t *testing.T, what string, got, low, high N) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s is %v, want %v to %v", what, got, low, high)
	}
}

func consumedBetween(run *record.Run, from, to int) int64 {
	return run.Timeline[to].Consumed - run.Timeline[from].Consumed
}

// The closed form must agree with a queue that is worked through record by record.
func TestWaitsMatchAQueueOfSingleRecords(t *testing.T) {
	for _, c := range []struct{ rate, workTime string }{
		{"50:20s,180:20s,30:60s", "10ms"},
		{"0..400:60s,0:60s", "5ms"},
		{"0.1:100s,2:20s,0:100s", "3s"},
		{"300:30s", "10ms"}, // Ends with a backlog.
	} {
		text := fmt.Sprintf(`
			topic: {partitions: 3}
			load: {rate: "%s"}
			consumer: {workTime: %s}
			initial: {replicas: 1}`, c.rate, c.workTime)
		p, run := plan(t, text, scenarios.Options{}), play(t, text)

		var waits []float64
		var consumed int64
		free, end := 0.0, p.Duration.Seconds()
		for n := range p.Topics[0].Profile.Due(p.Duration) {
			arrival := p.Topics[0].Profile.TimeOf(n).Seconds()
			free = max(free, arrival) + p.Consumer.WorkTime.Seconds()
			if waits = append(waits, min(free, end)-arrival); free <= end {
				consumed++
			}
		}
		slices.Sort(waits)
		between(t, c.rate+": consumed", run.Summary.Consumed, consumed-1, consumed+1)
		for q, got := range map[float64]*float64{0.5: run.Summary.WaitP50Seconds, 0.99: run.Summary.WaitP99Seconds} {
			want := waits[int(math.Ceil(q*float64(len(waits))))-1]
			between(t, fmt.Sprint(c.rate, ": quantile ", q), *got, want*0.96, want*1.04+0.02)
		}
	}
}

func TestLagIsASawtoothOfCommits(t *testing.T) {
	run := play(t, `
		topic: {partitions: 2}
		load: {rate: "100:60s"}
		consumer: {workTime: 1ms, commitInterval: 10s}
		initial: {replicas: 1}`)
	var drops int
	for i, sample := range run.Timeline[1:] {
		if sample.Lag < run.Timeline[i].Lag {
			drops++
		}
	}
	between(t, "drops", drops, 5, 6)
	between(t, "peak lag", *run.Summary.PeakLag, 900, 1001)
	between(t, "p99 wait", *run.Summary.WaitP99Seconds, 0.001, 0.03)
}

func TestOneRecordWakesFromZero(t *testing.T) {
	run := play(t, `
		topic: {partitions: 6}
		load: {rate: "0:10s,1:1s,0:120s"}
		consumer: {workTime: 2s, startup: 4s}`+scaled("cooldownPeriod: 30", ""))
	// Polls come at 1 s and 31 s. Then the pod starts, the group waits 3 s, and the record takes 2 s.
	between(t, "wake", run.Replicas.Desired[1].T, 31, 31)
	between(t, "wait", *run.Summary.WaitMaxSeconds, 21+0.5+4+3+2, 21+2+4+3+2)
	between(t, "consumed", run.Summary.Consumed, 1, 1)
	between(t, "final replicas", run.Summary.FinalReplicas, 0, 0)
}

func TestKEDADoublesAtEachSync(t *testing.T) {
	run := play(t, `
		topic: {partitions: 12}
		load: {rate: "800:120s"}
		consumer: {workTime: 10ms}`+scaled("", `lagThreshold: "100"`))
	want := record.Steps{{T: 0, Count: 0}, {T: 1, Count: 4}, {T: 16, Count: 8}, {T: 31, Count: 12}}
	if diff := cmp.Diff(want, run.Replicas.Desired); diff != "" {
		t.Error(diff)
	}
}

func TestSlowRecordAtScaleIn(t *testing.T) {
	// Both replicas are busy when the first sync removes one.
	const text = `
		topic: {partitions: 2}
		load: {rate: "0:1500s"}
		initial: {replicas: 2, backlog: 2}
		consumer: {workTime: 600s, terminationGrace: %s, commitFirst: %t}`
	object := scaled("minReplicaCount: 1, maxReplicaCount: 1", "")

	killed := play(t, fmt.Sprintf(text, "300s", false)+object)
	between(t, "end of the killed pod", killed.Replicas.Running[1].T, 301, 301)
	between(t, "wait behind the other record", *killed.Summary.WaitMaxSeconds, 1185, 1215)
	between(t, "consumed after a kill", killed.Summary.Consumed, 2, 2)

	spared := play(t, fmt.Sprintf(text, "700s", false)+object)
	between(t, "end of the spared pod", spared.Replicas.Running[1].T, 600, 602)
	between(t, "wait with enough grace", *spared.Summary.WaitMaxSeconds, 590, 610)

	early := play(t, strings.Replace(fmt.Sprintf(text, "300s", true), "600s", "600s, commitInterval: 100ms", 1)+object)
	between(t, "lost by committing first", *early.Summary.Lost, 1, 1)
}

func TestEagerRebalancesStallEveryMember(t *testing.T) {
	const text = `
		topic: {partitions: 8}
		load: {rate: "0:30s"}
		initial: {replicas: 3, backlog: 100000}
		consumer: {workTime: 10ms, rebalance: %s, rebalanceStall: 10s}`
	for protocol, working := range map[string]int64{"eager": 0, "cooperative": 3} {
		run := play(t, fmt.Sprintf(text, protocol)+scaled("minReplicaCount: 4, maxReplicaCount: 4", ""))
		between(t, protocol+" during the stall", consumedBetween(run, 6, 11), working*500-3, working*500+3)
		between(t, protocol+" afterwards", consumedBetween(run, 20, 30), 3996, 4004)
		between(t, protocol+" duplicates", *run.Summary.Duplicates, 0, 0)
	}
}

func TestThreadsAreMembers(t *testing.T) {
	run := play(t, `
		topic: {partitions: 6}
		load: {rate: "0:10s"}
		initial: {replicas: 2, backlog: 100000}
		consumer: {workTime: 10ms, threads: 4}`)
	between(t, "consumed by 6 of 8 members", run.Summary.Consumed, 6000, 6000)
}

func TestSharedLimit(t *testing.T) {
	run := play(t, `
		topic: {partitions: 12}
		load: {rate: "200:30s,900:30s", keys: "zipf:1000"}
		initial: {replicas: 12}
		consumer: {workTime: 1ms, sharedLimit: 300}`)
	between(t, "below the limit", consumedBetween(run, 0, 30), 5950, 6000)
	between(t, "at the limit", consumedBetween(run, 30, 60), 8900, 9020)
}

func TestRetention(t *testing.T) {
	run := play(t, `
		topic: {partitions: 1, retention: 20s}
		load: {rate: "300:100s"}
		initial: {replicas: 1}
		consumer: {workTime: 10ms}`)
	between(t, "consumed", run.Summary.Consumed, 9990, 10000)
	between(t, "waiting", run.Summary.Waiting, 5800, 6400)
	between(t, "expired", run.Summary.Expired, 13600, 14200)
}

func TestKeysAndArrivalsVaryAroundTheirMeans(t *testing.T) {
	for _, load := range []string{`rate: "3:2000s"`, `rate: "3:2000s", arrivals: poisson`, `rate: "30k:2000s", arrivals: poisson`} {
		text := "topic: {partitions: 8}\nconsumer: {workTime: 1us}\ninitial: {replicas: 1}\nload: {keys: 'zipf:100', " + load + "}"
		p, run := plan(t, text, scenarios.Options{}), play(t, text)
		total := float64(p.Topics[0].Profile.Due(p.Duration))
		between(t, load+": produced", float64(run.Summary.Produced), total, total)
		for i, share := range p.Topics[0].Keys.Shares(8) {
			mean, spread := total*share, 4*math.Sqrt(total*share)
			between(t, fmt.Sprint(load, ": partition ", i), float64(run.Intervals[len(run.Intervals)-1].End[i]), mean-spread, mean+spread)
		}
		if !p.Topics[0].Poisson {
			continue
		}
		var squares float64
		for i, sample := range run.Timeline[1:] {
			squares += math.Pow(float64(sample.Produced-run.Timeline[i].Produced)-total/2000, 2)
		}
		between(t, load+": variance over mean", squares/total, 0.85, 1.15)
	}
}

func TestTriggersSeeWhatABrokerShows(t *testing.T) {
	const idle = `
		topic: {partitions: 12}
		load: {rate: "0:90s"}
		consumer: {workTime: 10ms}
		initial: {committed: false}`
	run := play(t, idle+scaled("", `lagThreshold: "5"`))
	between(t, "replicas for 12 partitions without a commit", run.Summary.FinalReplicas, 3, 3)

	run = play(t, `
		topic: {partitions: 6}
		load: {rate: "500:90s"}
		consumer: {workTime: 10ms, group: other}`+scaled("", ""))
	between(t, "replicas when the trigger watches another group", run.Summary.PeakReplicas, 1, 1)
}

func TestInterruptLeavesARecord(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	run, err := plan(t, day(100, 4, "24h"), scenarios.Options{}).Run(ctx, nil)
	if !errors.Is(err, context.Canceled) || run.Verdict != record.Inconclusive || run.Seconds > 600 {
		t.Errorf("got %v, %s after %v s", err, run.Verdict, run.Seconds)
	}
}
