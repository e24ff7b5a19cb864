//go:build fidelity

package fidelity

import (
	"flag"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"testing"
	"time"

	"github.com/lagrig/lagrig/kind"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/cluster"
	"github.com/lagrig/lagrig/scenarios/sim"
	"github.com/lagrig/lagrig/scenarios/tune"
)

var (
	out  = flag.String("out", filepath.Join("..", "..", "lagrig-out", "fidelity"), "folder for the runs and the table")
	seed = flag.Uint64("seed", 1, "decides the generated scenarios and the clock phases")
)

// TestOnKind stores a real run of each scenario, and of one with the settings that tune found for it.
func TestOnKind(t *testing.T) {
	env := &cluster.Kind{Options: kind.Options{Progress: os.Stderr}, Keeper: cluster.Keeper{Logs: filepath.Join(*out, "logs"), Progress: os.Stderr}}
	for i, c := range append(trials(), untuned) {
		t.Run(c.name, func(t *testing.T) {
			// Everything before Parallel is done for all runs before the first starts, so it disturbs none.
			scenario := c.scenario(t)
			if c == untuned {
				scenario = tuned(t, scenario)
			}
			plan, err := scenario.Plan(env, scenarios.Options{Autoscaler: c.autoscaler, Seed: *seed + uint64(i), Command: "make fidelity"})
			if err != nil {
				t.Fatal(err)
			}
			if _, err := env.Prepare(t.Context(), plan); err != nil {
				t.Fatal(err)
			}
			t.Parallel()
			ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt)
			defer stop()
			run, err := plan.Run(ctx, nil)
			if err != nil {
				t.Fatal(err)
			}
			store(t, c, run)
			if run.Verdict == record.Inconclusive || c == untuned && run.Verdict != record.Passed {
				t.Error(run.Cause)
			}
		})
	}
}

func tuned(t *testing.T, scenario *scenarios.Scenario) *scenarios.Scenario {
	t.Helper()
	search, err := tune.NewSearch(scenario)
	if err != nil {
		t.Fatal(err)
	}
	answer, err := search.Run(t.Context(), func(tune.Progress) {})
	if err != nil {
		t.Fatal(err)
	}
	if t.Log(answer.Comparison.Notes); !answer.Met {
		t.FailNow()
	}
	return answer.Scenario
}

// TestInSim plays the stored runs again in the simulator. It needs no cluster, so it can follow a change of the model.
func TestInSim(t *testing.T) {
	var rows table
	for _, c := range trials() {
		onKind, err := reports.Read(filepath.Join(*out, c.name, scenarios.Kind, "result.json"))
		if err != nil {
			t.Error(err)
			continue
		}
		if onKind.Verdict == record.Inconclusive {
			t.Errorf("%s: %s", c.name, onKind.Cause)
			continue
		}
		options := scenarios.Options{Autoscaler: c.autoscaler, Seed: onKind.Seed, Clocks: clocksOf(t, onKind)}
		plan, err := c.scenario(t).Plan(&sim.Environment{}, options)
		if err != nil {
			t.Fatal(err)
		}
		inSim, err := plan.Run(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		store(t, c, inSim)
		rows = append(rows, row{c, onKind, inSim})
	}
	text, misses := rows.markdown()
	if err := reports.WriteFile(filepath.Join(*out, "fidelity.md"), []byte(text)); err != nil {
		t.Fatal(err)
	}
	if t.Log("\n" + text); misses > 0 {
		t.Errorf("%d figures are out of tolerance", misses)
	}
}

// clocksOf returns the phases of a real run. Both of KEDA's clocks start when it creates the HPA.
func clocksOf(t *testing.T, run *record.Run) *record.Clocks {
	t.Helper()
	if run.Setup.Clocks != nil {
		return run.Setup.Clocks
	}
	started, err := time.ParseDuration(run.Fact(cluster.KEDAClocksFact))
	if err != nil {
		t.Fatalf("%s does not say when KEDA's clocks started: %v", run.Scenario, err)
	}
	phase := func(period float64) float64 { return started.Seconds() - period*math.Floor(started.Seconds()/period) }
	return &record.Clocks{PollSeconds: phase(run.Setup.Scaling.PollingSeconds), SyncSeconds: phase(run.Setup.Scaling.SyncSeconds)}
}

func store(t *testing.T, c trial, run *record.Run) {
	t.Helper()
	if _, err := reports.Write(filepath.Join(*out, c.name, run.Env), reports.Result{Run: run}); err != nil {
		t.Fatal(err)
	}
}
