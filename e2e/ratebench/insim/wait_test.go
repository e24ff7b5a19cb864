//go:build bench

package insim

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/sim"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the scenarios")
	cases = flag.Int("cases", 204, "how many scenarios to generate")
	cache = flag.String("cache", "", "a folder that keeps the rival's runs; empty it when the simulator changes")
	dump  = flag.String("dump", "", "a folder to write the scenarios to, as NAME.SEED.yaml")

	env sim.Environment
)

// outcome is a run's replica-seconds and p99 wait.
type outcome struct{ Cost, Wait float64 }

func outcomeOf(run *record.Run) outcome {
	return outcome{run.Summary.ReplicaSeconds, *cmp.Or(run.Summary.WaitP99Seconds, new(0.0))}
}

func parse(t testing.TB, d draw) *scenarios.Scenario {
	scenario, err := scenarios.Parse(d.name+".yaml", []byte(d.text()), nil)
	if err == nil && *dump != "" {
		err = os.WriteFile(filepath.Join(*dump, fmt.Sprint(d.name, ".", d.seed, ".yaml")), []byte(d.text()), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

func play(t testing.TB, scenario *scenarios.Scenario, autoscaler string, seed uint64) *record.Run {
	plan, err := scenario.Plan(&env, scenarios.Options{Autoscaler: autoscaler, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	run, err := plan.Run(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// match is one scenario under both autoscalers.
type match struct {
	draw
	ours, theirs outcome
}

// ratio has a floor, so that a few routs cannot carry the mean.
func (m match) ratio() float64 {
	if m.ours.Wait == m.theirs.Wait {
		return 1
	}
	return max(0.1, m.ours.Wait/m.theirs.Wait)
}

// TestWait compares the p99 wait of rate, with its defaults, against the lowest that KEDA reaches at no higher cost.
func TestWait(t *testing.T) {
	matches := make([]match, *cases)
	t.Run("case", func(t *testing.T) {
		for n := range matches {
			m := &matches[n]
			m.draw = generate(*seed, n, families[n%len(families)])
			t.Run(m.name, func(t *testing.T) {
				t.Parallel()
				scenario := parse(t, m.draw)
				run := play(t, scenario, scenarios.Rate, m.seed)
				var best string
				m.ours = outcomeOf(run)
				m.theirs, best = bestKEDA(t, m.draw, scenario, m.ours.Cost)
				t.Logf("%s %.2f: rate %.2f s for %.0f (ideal %.0f, %d reversals), KEDA %.2f s for %.0f; %v; %s", m.name, m.ratio(), m.ours.Wait, m.ours.Cost,
					*cmp.Or(run.Summary.IdealReplicaSeconds, new(0.0)), run.Summary.Reversals, m.theirs.Wait, m.theirs.Cost, m.draw, best)
			})
		}
	})
	judgeFamilies(t, matches)

	slices.SortFunc(matches, func(a, b match) int { return cmp.Compare(b.ratio(), a.ratio()) })
	fmt.Println("\n| Worst cases | Ratio | p99, rate | p99, KEDA | |\n|---|--:|--:|--:|---|")
	for _, m := range matches[:min(10, len(matches))] {
		fmt.Printf("| %s | %.2f | %.3g s | %.3g s | %v |\n", m.name, m.ratio(), m.ours.Wait, m.theirs.Wait, m.draw)
	}
}

func judgeFamilies(t *testing.T, matches []match) {
	var (
		logMean float64
		worse   int
		missed  []string // Reported after the table, so as not to break it up.
	)
	fmt.Println("| Family | Cases | Geometric mean | Above 1.25 |\n|---|--:|--:|--:|")
	for _, family := range families {
		var (
			sum      float64
			n, above int
		)
		for _, m := range matches {
			if m.family != family {
				continue
			}
			sum, n = sum+math.Log(m.ratio()), n+1
			if m.ratio() > 1.25 {
				above++
			}
		}
		mean := math.Exp(sum / float64(n))
		fmt.Printf("| %s | %d | %.2f | %d |\n", family, n, mean, above)
		if !(mean <= 0.8) {
			missed = append(missed, family)
		}
		logMean, worse = logMean+math.Log(mean)/float64(len(families)), worse+above
	}
	fmt.Printf("| all | %d | %.2f | %d |\n", len(matches), math.Exp(logMean), worse)
	if missed != nil {
		t.Errorf("families %v have a mean above 0.8", missed)
	}
	if !(math.Exp(logMean) <= 0.5) || worse*20 > len(matches) {
		t.Errorf("the mean must be at most 0.5, with at most %d cases above 1.25", len(matches)/20)
	}
}
