package scenarios_test

import (
	"path/filepath"
	"testing"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

func TestFaultExamplesInTheSimulator(t *testing.T) {
	for name, want := range map[string]record.Verdict{
		"kill": record.Passed, "commit-first": record.Failed, "broker-outage": record.Passed, "restart-autoscaler": record.Passed,
		"add-partitions": record.Passed, "slow-consumer": record.Passed, "poison-record": record.Passed, "quota": record.Passed,
	} {
		scenario, err := scenarios.Load(filepath.Join("..", "examples", "faults", name+".yaml"), nil)
		if err != nil {
			t.Fatal(err)
		}
		for seed := range uint64(20) {
			if run := simulate(t, scenario, scenarios.Options{Seed: seed}); run.Verdict != want {
				t.Errorf("%s %s on seed %d: %s", name, run.Verdict, seed, run.Cause)
			}
		}
	}
}
