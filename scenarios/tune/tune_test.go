package tune

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/compare"
	"github.com/lagrig/lagrig/scenarios/sim"
)

func scenario(t testing.TB, maxReplicas int, text string) *scenarios.Scenario {
	t.Helper()
	text = strings.ReplaceAll(text, "\t", "") + fmt.Sprintf(`
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    maxReplicaCount: %d
    triggers: [{type: kafka, metadata: {bootstrapServers: b, consumerGroup: g, topic: orders}}]`, maxReplicas)
	s, err := scenarios.Parse("test.yaml", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// briefly runs a search with a fraction of the usual effort.
func briefly(t *testing.T, s *scenarios.Scenario, brief effort) *Answer {
	t.Helper()
	search, err := NewSearch(s)
	if err != nil {
		t.Fatal(err)
	}
	search.effort = brief
	answer, err := search.Run(t.Context(), func(Progress) {})
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

const burst = `
	topic: {partitions: 6}
	load: {rate: "0:10s,250:60s,0:80s"}
	consumer: {workTime: 10ms, commitInterval: 1s}
	expect: [{waitP99Seconds: {max: 20}}]`

func TestAnswerIsCheaperAndHoldsOnOtherSeeds(t *testing.T) {
	t.Parallel()
	s, brief := scenario(t, 6, burst), effort{samples: 40, starts: 1, seeds: 4, pairs: 10, proof: 100, runs: 300}
	answer := briefly(t, s, brief)
	if !answer.Met {
		t.Fatal(answer.Comparison.Notes)
	}
	if again := briefly(t, s, brief); !slices.Equal(again.Changes, answer.Changes) {
		t.Errorf("first %v, then %v", answer.Changes, again.Changes)
	}
	for _, change := range answer.Changes {
		if strings.Contains(change.Path, "ReplicaCount") {
			t.Errorf("it changed %s", change.Path)
		}
	}

	fresh := comparison.New("")
	for _, variant := range []compare.Variant{{Label: AsWritten, Scenario: s}, {Label: Tuned, Scenario: answer.Scenario}} {
		series, err := variant.Series(&sim.Environment{}, 1001, 50)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := series.Play(t.Context(), compare.Quietly, fresh); err != nil {
			t.Fatal(err)
		}
	}
	written, tuned := fresh.Groups[0], fresh.Groups[1]
	if written.Passed() == 50 || tuned.Passed() < 50 {
		t.Errorf("as written, %s; tuned, %s", written.Tally(), tuned.Tally())
	}
	cost, _ := record.FigureNamed("replicaSeconds")
	if before, after := *written.Spread(cost).Median, *tuned.Spread(cost).Median; after > 0.7*before {
		t.Errorf("the cost went from %v to %v", before, after)
	}
}

func TestObstaclesAreNamed(t *testing.T) {
	for name, c := range map[string]struct {
		maxReplicas    int
		old, new, want string
	}{
		"partitions": {6, "partitions: 6", "partitions: 1", "more consumers than its 1 partition"},
		"hot key":    {6, `80s"`, `80s", keys: "hot:0.9"`, "key"},
		"maximum":    {1, "", "", "the maximum is 1"},
		"pod start":  {6, "commitInterval: 1s", "commitInterval: 1s, startup: 40s", "pod start time, 40 s"},
		"downstream": {6, "commitInterval: 1s", "commitInterval: 1s, sharedLimit: 120", "something that they share"},
		"conflict":   {6, "{max: 20}}", "{max: 20}}, {replicaSeconds: {max: 100}}", "pull against each other"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := scenario(t, c.maxReplicas, strings.Replace(burst, c.old, c.new, 1))
			answer := briefly(t, s, effort{samples: 10, starts: 1, seeds: 2, pairs: 2, proof: 4, runs: 100})
			if notes := strings.Join(answer.Comparison.Notes, "\n"); answer.Met || !strings.Contains(notes, c.want) {
				t.Errorf("met: %t, want %q in:\n%s", answer.Met, c.want, notes)
			}
		})
	}
}

func TestPolicyRateHasItsOwnSettings(t *testing.T) {
	t.Parallel()
	s := scenario(t, 6, burst)
	s.Object.APIVersion = api.APIVersion
	answer := briefly(t, s, effort{samples: 10, starts: 1, seeds: 2, pairs: 2, proof: 4, runs: 100})
	if !answer.Met || len(answer.Changes) == 0 {
		t.Fatal(answer.Comparison.Notes)
	}
	for _, change := range answer.Changes {
		if name := change.Name(); name != "cooldownPeriod" && name != api.AnnotationWait {
			t.Errorf("it changed %s", name)
		}
	}
}

func TestNeedsALimitOnTheWait(t *testing.T) {
	_, err := NewSearch(scenario(t, 6, strings.Replace(burst, "waitP99Seconds", "lost", 1)))
	if exit.CodeOf(err) != exit.BadInput {
		t.Errorf("got %v", err)
	}
}

func TestInterrupt(t *testing.T) {
	search, err := NewSearch(scenario(t, 6, burst))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := search.Run(ctx, func(Progress) { cancel() }); exit.CodeOf(err) != exit.Interrupted {
		t.Errorf("got %v", err)
	}
}

func BenchmarkTenMinutes(b *testing.B) {
	s := scenario(b, 24, `
		topic: {partitions: 24}
		load: {rate: "0:30s,100..900:2m,900:2m,200:3m,0:150s", keys: "uniform:10000"}
		consumer: {workTime: 10ms, startup: 5s, commitInterval: 1s}
		expect: [{waitP99Seconds: {max: 25}}, {drained: {by: 520s}}]`)
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // As the command does.
	var answer *Answer
	for b.Loop() {
		search, err := NewSearch(s)
		if err != nil {
			b.Fatal(err)
		}
		if answer, err = search.Run(b.Context(), func(Progress) {}); err != nil {
			b.Fatal(err)
		}
	}
	b.Log(answer.Comparison.Notes)
}
