package sim_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

func load(t *testing.T, source string) *scenarios.Scenario {
	t.Helper()
	scenario, err := scenarios.Load(source, nil)
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

func wantVerdict(t *testing.T, scenario *scenarios.Scenario, seeds uint64, want record.Verdict) {
	t.Helper()
	for seed := range seeds {
		plan, err := scenario.Plan(&simulator, scenarios.Options{Seed: seed + 1})
		if err != nil {
			t.Fatal(err)
		}
		run, err := plan.Run(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		if run.Verdict != want {
			t.Errorf("%s %s on seed %d: %s", scenario.Name, run.Verdict, plan.Seed, run.Cause)
		}
	}
}

// Each example expects what it shows. A symptom and its cure must also fail each other's expectations.
func TestSituations(t *testing.T) {
	paths, _ := filepath.Glob("../../examples/situations/*.yaml")
	cures := 0
	for _, path := range paths {
		scenario := load(t, path)
		wantVerdict(t, scenario, 5, record.Passed)
		if stem, isCure := strings.CutSuffix(path, "-cured.yaml"); isCure {
			cures++
			symptom := load(t, stem+".yaml")
			symptom.Expect, scenario.Expect = scenario.Expect, symptom.Expect
			wantVerdict(t, symptom, 1, record.Failed)
			wantVerdict(t, scenario, 1, record.Failed)
		}
	}
	between(t, "cures", cures, 8, len(paths))
}
