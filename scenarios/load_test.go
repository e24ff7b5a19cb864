package scenarios_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/sim"
)

const valid = `topic: {partitions: 4}
load: {rate: "100:20s"}
consumer: {workTime: 10ms}
expect:
  - lost: {max: 0}
` + inlineObject

const inlineObject = `scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    triggers:
      - type: kafka
        metadata: {bootstrapServers: "kafka:9092", consumerGroup: billing, topic: orders, lagThreshold: "10"}
`

func parse(t *testing.T, text string) *scenarios.Scenario {
	t.Helper()
	scenario, err := scenarios.Parse("s.yaml", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

func simulate(t *testing.T, scenario *scenarios.Scenario, options scenarios.Options) *record.Run {
	t.Helper()
	plan, err := scenario.Plan(&sim.Environment{}, options)
	if err != nil {
		t.Fatal(err)
	}
	run, err := plan.Run(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestBadInputIsNamedWithItsPlace(t *testing.T) {
	for _, tc := range []struct{ old, replacement, want string }{
		{"workTime", "worktim", `s.yaml:3: consumer.worktim: unknown key (did you mean "workTime"?)`},
		{"{workTime: 10ms}", "{threads: 2}", "s.yaml:3: consumer.workTime: is required"},
		{"{workTime: 10ms}", "{workTime: }", "s.yaml:3: consumer.workTime: is required"},
		{"10ms", "25h", "must be between 1µs and 24h, not 25h"},
		{inlineObject, "manifests: [deploy]", "s.yaml:6: manifests[0]: there is no deploy: paths are relative"},
		{"expect:", "startTime: 02/03/2026\nexpect:", "s.yaml:4: startTime: must be a time such as"},
		{"10ms", "10", "s.yaml:3: consumer.workTime:"},
		{"partitions: 4", "partitions: 0", "s.yaml:1: topic.partitions: must be between 1 and 10000, not 0"},
		{"partitions: 4", "partitions: 4, name: other", `s.yaml:1: topic: the ScaledObject watches "orders"`},
		{"topic: orders", `topic: "a,b"`, "only apache-kafka reads a list"},
		{"100:20s", "100", "duration: is required"},
		{"100:20s", "max", "s.yaml:2: load.rate: max has no timetable"},
		{"100:20s", "fast:20s", "s.yaml:2: load.rate:"},
		{"100:20s", "100:9000h", "duration: must be between"},
		{"expect:\n  - lost: {max: 0}\n", "", "expect"},
		{"lost: {max: 0}", "replicas: {to: 1m, max: 0}", "s.yaml:5: expect[0]"},
		{`"10"`, `"ten"`, "s.yaml:14: spec.triggers[0].metadata.lagThreshold"},
		{"    triggers:", "    maxReplicaCont: 3\n    triggers:", `s.yaml:12: spec.maxReplicaCont: unknown key (did you mean "maxReplicaCount"?)`},
		{"      - type: kafka", "      - {type: cpu, metricType: Utilization, metadata: {value: \"60\"}}\n      - type: kafka", "a run cannot read the cpu trigger"},
		{"expect:", "env: kidn\nexpect:", `s.yaml:4: env: unknown environment "kidn" (did you mean "kind"?)`},
		{"expect:", "manifests: [a.yaml]\nexpect:", "give one or the other"},
		{"expect:", "target: other\nexpect:", "other"},
		{"expect:", "faults: [{at: 1s, kill: 1, quota: 2}]\nexpect:", "s.yaml:4: faults[0]: needs exactly one of"},
		{"expect:", "faults: [{at: 1m, kill: 1}]\nexpect:", "s.yaml:4: faults[0].at: must be between"},
		{"expect:", "faults: [{at: 1s, blockPartition: 4}]\nexpect:", "faults[0].blockPartition: must be between 0 and 3"},
		{"expect:", "faults: [{at: 1s, addPartitions: 9997}]\nexpect:", "s.yaml:4: faults[0].addPartitions: gives the topic 10001 partitions"},
		{`"100:20s"}`, "\"sine:min=1,max=9,period=1ms\"}\nduration: 744h", "s.yaml:3: duration: the rate sine:min=1,max=9,period=1ms changes over 10,000,000 times"},
		{"kind: ScaledObject", "kind: scaledobject", `s.yaml:8: scaledObject.kind: must be ScaledObject, not "scaledobject"`},
		{"expect:", "---\nexpect:", "a second document"},
		{valid, "", "the file is empty"},
		{valid, "apiVersion: v1\nkind: Secret", "lagrig init"},
	} {
		_, err := scenarios.Parse("s.yaml", []byte(strings.Replace(valid, tc.old, tc.replacement, 1)), nil)
		if exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("with %q: got %v (exit %d)\nwant %s", tc.replacement, err, exit.CodeOf(err), tc.want)
		}
	}
}

func TestStartTimeIsReadHoweverItIsSpelled(t *testing.T) {
	want := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-03-02", `"2026-03-02"`, "2026-03-02 00:00", "2026-03-02 00:00:00Z", "2026-03-02T00:00:00.000",
		"2026-03-02T01:00:00+0100", `"2026-03-01T19:00-05:00"`,
	} {
		if got := parse(t, valid+"startTime: "+text).StartTime; !got.Equal(want) {
			t.Errorf("%s was read as %s", text, got)
		}
	}
}

func TestAFileFromWindowsRunsLikeACleanOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll("---\n"+valid+"\n---\n", "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	saved, err := scenarios.Load(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(simulate(t, parse(t, valid), scenarios.Options{}), simulate(t, saved, scenarios.Options{})); diff != "" {
		t.Error(diff)
	}
}

func TestNoAddressOrCredentialReachesTheRecord(t *testing.T) {
	text := strings.NewReplacer(
		`"kafka:9092"`, `"prod.example:9092", password: hunter2, sasl: plaintext, tls: enable, brokerz: prod.example`,
		"{name: orders}\n  spec", "{name: orders, annotations: {last-applied: hunter2}}\n  spec",
		"expect:", "triggers: {prometheus: {value: \"1\"}}\nexpect:",
	).Replace(valid) + `      - type: prometheus
        metadata: {serverAddress: "https://u:hunter2@prod.example", query: up, threshold: "5", customHeaders: X=hunter2}
`
	stored, err := json.Marshal(simulate(t, parse(t, text), scenarios.Options{}))
	if err != nil {
		t.Fatal(err)
	}
	for _, secret := range []string{"hunter2", "prod.example"} {
		if strings.Contains(string(stored), secret) {
			t.Errorf("the record holds %q", secret)
		}
	}
}

func TestARunDoesWhatProductionWould(t *testing.T) {
	fixed, _, _ := strings.Cut(valid, "scaledObject:")
	for _, tc := range []struct{ text, flag, want string }{
		{valid, "", "lag"},
		{valid, "keda", "lag"}, // Its model, since the simulator has no cluster.
		{valid, "none", "none"},
		{strings.Replace(strings.Replace(valid, "keda.sh", "lagrig.io", 1), "{name: orders}", "{name: orders, annotations: {lagrig.io/policy: lag}}", 1), "", "lag"},
		{fixed + "initial: {replicas: 2}", "", "none"},
	} {
		if got := simulate(t, parse(t, tc.text), scenarios.Options{Autoscaler: tc.flag}).Autoscaler; got != tc.want {
			t.Errorf("--autoscaler %q: scaled by %s, want %s, for\n%s", tc.flag, got, tc.want, tc.text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(valid)
	f.Add(valid + "faults: [{at: 1s, slowConsumer: 2, for: 3s}, {at: 2s, addPartitions: 1}]\ninitial: {backlog: 5}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := scenarios.Parse(filepath.Join(t.TempDir(), "s.yaml"), []byte(text), nil); err != nil && exit.CodeOf(err) != exit.BadInput {
			t.Errorf("not marked as bad input: %v", err)
		}
	})
}
