package expect_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/reports/findings"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/expect"
	"github.com/lagrig/lagrig/scenarios/sim"
)

// story is a scenario in short. What it leaves out is that of a healthy consumer of 100 records/s on 6 partitions.
type story struct {
	partitions                         int
	load, consumer, spec, lag, further string
}

func (s story) scenario(t testing.TB) *scenarios.Scenario {
	t.Helper()
	text := fmt.Sprintf(`
topic: {partitions: %d}
load: {%s}
consumer: {%s}
expect: [lost: {max: 0}]
%s
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec: {scaleTargetRef: {name: orders}, pollingInterval: 5, %s,
    triggers: [{type: kafka, metadata: {bootstrapServers: "kafka:9092", consumerGroup: orders, topic: orders, lagThreshold: %q}}]}
`, cmp.Or(s.partitions, 6), cmp.Or(s.load, `rate: "250:3m"`), cmp.Or(s.consumer, "workTime: 10ms, commitInterval: 1s"), s.further,
		cmp.Or(s.spec, "minReplicaCount: 1, maxReplicaCount: 6"), cmp.Or(s.lag, "500"))
	scenario, err := scenarios.Parse("story.yaml", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

var simulator sim.Environment

func play(t testing.TB, scenario *scenarios.Scenario, seed uint64) *record.Run {
	t.Helper()
	plan, err := scenario.Plan(&simulator, scenarios.Options{Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	run, err := plan.Run(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func rulesOf(run *record.Run) []string {
	var rules []string
	for _, finding := range run.Findings {
		rules = append(rules, finding.Rule)
	}
	return rules
}

func scaleDownAfter(seconds int) string {
	return fmt.Sprintf("minReplicaCount: 1, maxReplicaCount: 12, "+
		"advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: %d}}}}", seconds)
}

var diagnoses = []struct {
	rule           string
	raises, misses story
	// unknownSpeed is set if the rule also works for a consumer whose work time was not given.
	unknownSpeed bool
}{
	{
		findings.HotPartition,
		story{load: `rate: "250:3m", keys: "hot:0.6"`},
		story{load: `rate: "250:3m", keys: "hot:0.2"`, lag: "100"}, true,
	},
	{
		findings.StuckPartition,
		story{further: "faults: [{at: 100s, blockPartition: 2}]"},
		story{further: "faults: [{at: 100s, for: 8s, blockPartition: 2}]"}, true,
	},
	{findings.PartitionCap, story{load: `rate: "800:3m"`}, story{load: `rate: "580:3m"`}, true},
	{findings.MaxReplicas, story{spec: "maxReplicaCount: 2"}, story{spec: "maxReplicaCount: 3"}, false},
	{
		findings.ToleranceGap,
		story{partitions: 24, load: `rate: "1800:3m"`, spec: "maxReplicaCount: 24", further: "initial: {replicas: 22, backlog: 55000}"},
		story{partitions: 24, load: `rate: "1800:3m"`, spec: "maxReplicaCount: 24", further: "initial: {replicas: 21, backlog: 55000}"}, false,
	},
	{
		findings.Flapping,
		story{partitions: 12, load: `rate: "450:15m"`, consumer: "workTime: 10ms, commitInterval: 1s, startup: 5s, rebalance: eager, rebalanceStall: 10s", spec: scaleDownAfter(0)},
		story{partitions: 12, load: `rate: "450:90s,0:90s,450:90s,0:90s,450:90s,0:90s"`, lag: "100", spec: scaleDownAfter(60)}, true,
	},
	{
		findings.DownstreamLimit,
		story{consumer: "workTime: 10ms, commitInterval: 1s, sharedLimit: 150", lag: "1500"},
		story{consumer: "workTime: 10ms, commitInterval: 1s, sharedLimit: 550"}, true,
	},
	{
		findings.FalseLag,
		story{load: `rate: "0:1m"`, further: "initial: {committed: false}", lag: "2"},
		story{load: `rate: "0:1m"`, lag: "2"}, true,
	},
	{
		findings.FalseLag,
		story{load: `rate: "60:3m"`, consumer: "workTime: 10ms, commitInterval: 40s", lag: "100"},
		story{load: `rate: "60:3m"`, consumer: "workTime: 10ms, commitInterval: 1s", lag: "100"}, false,
	},
	{
		findings.NeverCommits,
		story{load: `rate: "60:3m"`, consumer: "workTime: 10ms, commitInterval: 1h"},
		story{load: `rate: "60:3m"`, consumer: "workTime: 10ms, commitInterval: 1m", lag: "5000"}, true,
	},
	{
		findings.SlowStart,
		story{consumer: "workTime: 10ms, commitInterval: 1s, startup: 30s"},
		story{consumer: "workTime: 10ms, commitInterval: 1s, startup: 5s"}, true,
	},
	{
		findings.PodsPending,
		story{further: "faults: [{at: 0s, for: 90s, quota: 2}]"},
		story{further: "faults: [{at: 0s, for: 90s, quota: 6}]"}, true,
	},
}

func TestEachFindingAndItsNearMiss(t *testing.T) {
	for _, tc := range diagnoses {
		t.Run(tc.rule, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(5) {
				raised, missed := play(t, tc.raises.scenario(t), seed), play(t, tc.misses.scenario(t), seed)
				if got := rulesOf(raised); !slices.Equal(got, []string{tc.rule}) {
					t.Errorf("seed %d: found %v, want only %s: %+v", seed, got, tc.rule, raised.Findings)
				}
				if len(missed.Findings) > 0 {
					t.Errorf("seed %d: the near miss raised %+v", seed, missed.Findings)
				}
				for run, want := range map[*record.Run]bool{raised: tc.unknownSpeed, missed: false} {
					run.Setup.Consumer.WorkTimeSeconds, run.Replicas.Needed = 0, nil
					if expect.Judge(run); slices.Contains(rulesOf(run), tc.rule) != want {
						t.Errorf("seed %d, speed unknown: want it raised: %v, found %+v", seed, want, run.Findings)
					}
				}
			}
		})
	}
}

func TestHealthyScenariosRaiseNoFinding(t *testing.T) {
	for _, name := range []string{"burst", "steady", "idle-to-zero"} {
		scenario, err := scenarios.Load(name, nil)
		if err != nil {
			t.Fatal(err)
		}
		for seed := range uint64(20) {
			if run := play(t, scenario, seed); len(run.Findings) > 0 {
				t.Errorf("%s, seed %d: %+v", name, seed, run.Findings)
			}
		}
	}
}

// However badly a plain consumer is scaled, no rule may blame something that is not there.
func TestNoFindingWithoutItsCause(t *testing.T) {
	absent := []string{
		findings.HotPartition, findings.StuckPartition, findings.DownstreamLimit, findings.NeverCommits, findings.PodsPending,
		findings.GeneratorBehind,
	}
	rapid.Check(t, func(r *rapid.T) {
		pick := func(name string, choices ...string) string { return rapid.SampledFrom(choices).Draw(r, name) }
		rate := rapid.IntRange(0, 1500)
		s := story{
			partitions: rapid.IntRange(1, 24).Draw(r, "partitions"),
			load:       fmt.Sprintf(`rate: "%d:1m,%d:1m,0:1m"`, rate.Draw(r, "first"), rate.Draw(r, "second")),
			consumer: fmt.Sprintf("workTime: %s, threads: %s, commitInterval: %s, rebalance: %s, rebalanceStall: %s",
				pick("work", "1ms", "10ms", "200ms", "3s"), pick("threads", "1", "3"), pick("commit", "100ms", "1s", "5s", "20s"),
				pick("protocol", "eager", "cooperative"), pick("stall", "0s", "4s", "30s")),
			spec: scaleDownAfter(rapid.IntRange(0, 60).Draw(r, "window")),
			lag:  pick("threshold", "10", "500", "5000"),
			further: pick("further", "", "initial: {backlog: 50000}", "faults: [{at: 70s, kill: 1}]",
				"faults: [{at: 70s, for: 40s, stopBroker: true}]", "faults: [{at: 70s, addPartitions: 3}]"),
		}
		run := play(t, s.scenario(t), 1)
		blamed := slices.ContainsFunc(rulesOf(run), func(rule string) bool { return slices.Contains(absent, rule) })
		if blamed || run.Verdict == record.Inconclusive {
			r.Fatalf("%+v: %s %+v", s, run.Cause, run.Findings)
		}
	})
}

func TestGeneratorBehind(t *testing.T) {
	for behind, want := range map[float64][]string{2: nil, 4: {findings.GeneratorBehind}} {
		run := play(t, story{}.scenario(t), 1)
		run.Delivery.MaxBehindSeconds = behind // The simulator's generator is never late.
		if expect.Judge(run); !slices.Equal(rulesOf(run), want) {
			t.Errorf("%v s behind: found %v", behind, rulesOf(run))
		}
	}
}

func TestPartitionCapNamesTheLeakedReplica(t *testing.T) {
	// A lag of 28 at 5 a replica is under KEDA's cap of 5 partitions when rounded down, and 6 when rounded up.
	leak := story{
		partitions: 5, load: `rate: "0:20s"`, consumer: "workTime: 1m", spec: "maxReplicaCount: 10", lag: "5",
		further: "initial: {replicas: 4, backlog: 28}",
	}
	run := play(t, leak.scenario(t), 1)
	if len(run.Findings) != 1 || !strings.Contains(run.Findings[0].Evidence, "6: the one extra replica that KEDA's rules can leak") {
		t.Errorf("found %+v", run.Findings)
	}
}

func BenchmarkJudgeTenMinutes(b *testing.B) {
	run := play(b, story{partitions: 12, load: `rate: "sine:min=50,max=900,period=4m"`, further: "duration: 10m", spec: scaleDownAfter(30)}.scenario(b), 1)
	b.ReportAllocs()
	for b.Loop() {
		expect.Judge(run)
	}
}
