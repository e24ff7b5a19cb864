package scenarios_test

import (
	"testing"
	"time"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/sim"
)

// The phases of the autoscaler's clocks move every figure, and so does a busy machine, on which pods start late. A bundled
// scenario has to pass whatever they are.
func TestBundledScenariosPassAtAnyPhase(t *testing.T) {
	for _, name := range scenarios.Bundled() {
		for _, autoscaler := range []string{scenarios.Lag, scenarios.Rate} {
			t.Run(name+"/"+autoscaler, func(t *testing.T) {
				scenario, err := scenarios.Load(name, nil)
				if err != nil {
					t.Fatal(err)
				}
				for seed := range uint64(40) {
					scenario.Consumer.Startup = time.Duration(seed%5) * 2 * time.Second
					plan, err := scenario.Plan(&sim.Environment{}, scenarios.Options{Autoscaler: autoscaler, Seed: seed})
					if err != nil {
						t.Fatal(err)
					}
					run, err := plan.Run(t.Context(), nil)
					if err != nil {
						t.Fatal(err)
					}
					if run.Verdict != record.Passed {
						t.Errorf("seed %d, pods %s late: %s", seed, scenario.Consumer.Startup, run.Cause)
					}
				}
			})
		}
	}
}
