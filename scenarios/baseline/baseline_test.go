package baseline_test

import (
	"strings"
	"testing"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/baseline"
	"github.com/lagrig/lagrig/scenarios/sim"
)

const spike = `
name: spike
topic: {partitions: 12}
load: {rate: "20:10s,280:60s,20:60s", keys: "uniform:1000"}
consumer: {workTime: 10ms, commitInterval: 1s}
expect: [lost: {max: 0}]
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: 1
    maxReplicaCount: 12
    triggers: [{type: kafka, metadata: {bootstrapServers: "kafka:9092", consumerGroup: g, topic: orders, lagThreshold: "100"}}]
`

var simulator sim.Environment

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// load reads the scenario with pairs of old and new text replaced.
func load(edits ...string) (*scenarios.Scenario, error) {
	return scenarios.Parse("spike.yaml", []byte(strings.NewReplacer(edits...).Replace(spike)), nil)
}

func play(t *testing.T, seed uint64, edits ...string) *record.Run {
	return must(must(must(load(edits...)).Plan(&simulator, scenarios.Options{Seed: seed})).Run(t.Context(), nil))
}

func replay(t *testing.T, stored *record.Run, edits ...string) (*record.Run, error) {
	scenario := must(load(edits...))
	base, err := baseline.Pick([]*record.Run{stored}, scenario.Name)
	if err != nil {
		return nil, err
	}
	plan, err := scenario.Replay(&simulator, scenarios.Options{Seed: 99}, base)
	if err != nil {
		return nil, err
	}
	run := must(plan.Run(t.Context(), nil))
	return run, baseline.Gate(run, base)
}

func TestGateOnTwentySeeds(t *testing.T) {
	for seed := range uint64(20) {
		base := play(t, seed)
		if same := must(replay(t, base)); same.Verdict != record.Passed || same.Seed != seed || len(same.Expectations) < 10 {
			t.Errorf("seed %d against itself: %s", seed, same.Cause)
		}
		if slower := must(replay(t, base, "10ms", "20ms")); slower.Verdict != record.Failed {
			t.Errorf("seed %d: a consumer twice as slow passed", seed)
		}
		if late := must(replay(t, base, `"100"`, `"3000"`)); late.Verdict != record.Failed {
			t.Errorf("seed %d: thirty times the threshold passed", seed)
		}
	}
}

func TestAStalledMachineIsNoRegression(t *testing.T) {
	base := play(t, 1)
	for want, edit := range map[record.Verdict][]string{
		record.Passed: nil, record.Inconclusive: {`"100"`, `"3000"`}, record.Failed: {"10ms", "20ms"},
	} {
		run := play(t, 1, edit...)
		run.Delivery.MaxBehindSeconds = 1
		if err := baseline.Gate(run, base); err != nil || run.Verdict != want {
			t.Errorf("%v: %s, want %s (%v)", edit, run.Verdict, want, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	base := play(t, 1)
	for want, edit := range map[string][]string{
		"another name":                        {"name: spike", "name: other"},
		"rate was":                            {"280", "290"},
		"key distribution was":                {"uniform:1000", "zipf:1000"},
		"arrival pattern was even":            {"keys:", "arrivals: poisson, keys:"},
		"partition count was 12 and is 6":     {"partitions: 12", "partitions: 6"},
		"the topic was orders and is refunds": {"topic: orders", "topic: refunds"},
		"faults":                              {"expect:", "faults: [{at: 5s, kill: 1}]\nexpect:"},
	} {
		if _, err := replay(t, base, edit...); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", edit, err, want)
		}
	}
	for want, spoil := range map[string]func(*record.Run){
		"environment was kind and is sim": func(r *record.Run) { r.Env = "kind" },
		"inconclusive":                    func(r *record.Run) { r.CutShort = "interrupted" },
	} {
		other := *base
		spoil(&other)
		if _, err := replay(t, &other); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	base := play(t, 1)
	base.Summary.TimeToCapacitySeconds = new(10.0)
	for _, tc := range []struct {
		tolerance string
		unphased  bool
		want      float64 // or zero for no limit
	}{
		{"{}", false, 12},
		{"{}", true, 12 + 30 + 15},
		{"50%", false, 15},
		{"{timeToCapacitySeconds: 100%}", false, 20},
		{"{timeToCapacitySeconds: {floor: 0}}", false, 11},
		{"{timeToCapacitySeconds: off}", false, 0},
	} {
		run := play(t, 1, "expect:", "baseline: {tolerance: "+tc.tolerance+"}\nexpect:")
		if tc.unphased {
			run.Setup.Clocks = nil
		}
		if err := baseline.Gate(run, base); err != nil {
			t.Fatal(err)
		}
		got := 0.0
		for _, limit := range run.Setup.Baseline.Limits {
			if limit.Kind == "timeToCapacitySeconds" {
				got = *limit.Max
			}
		}
		if got != tc.want {
			t.Errorf("%+v: the limit is %v", tc, got)
		}
	}
}

func TestBadTolerances(t *testing.T) {
	for tolerance, want := range map[string]string{
		"0.1":                    "spike.yaml:6: baseline.tolerance: must be a percentage with its sign",
		"-5%":                    "must be a percentage",
		"{peakLagg: 5%}":         `baseline.tolerance.peakLagg: unknown key (did you mean "peakLag"?)`,
		"{peakLag: {flor: 5}}":   `baseline.tolerance.peakLag.flor: unknown key (did you mean "floor"?)`,
		"{peakLag: {floor: -5}}": "must be between 0",
	} {
		if _, err := load("expect:", "baseline: {tolerance: "+tolerance+"}\nexpect:"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", tolerance, err, want)
		}
	}
}
