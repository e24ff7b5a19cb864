package app

import (
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/baseline"
	"github.com/lagrig/lagrig/scenarios/compare"
)

// gate is the --baseline flag. Without the flag it changes nothing.
type gate struct {
	path   string
	stored []*record.Run
	// seeded is set if the user chose a seed, which must then be the baseline's.
	seeded bool
}

func (g *gate) register(flags *pflag.FlagSet) {
	flags.StringVar(&g.path, "baseline", "", "fail on a regression from this earlier `result`: a result.json or a folder of results")
}

func (g *gate) read(flags *pflag.FlagSet) (err error) {
	switch {
	case !flags.Changed("baseline"):
		return nil
	case g.path == "": // An unset variable in a pipeline must not switch the gate off.
		return exit.BadInput.Errorf("--baseline is empty")
	case flags.Changed("runs") && flags.Lookup("runs").Value.String() != "1":
		return exit.BadInput.Errorf("--baseline replays the one seed of the baseline, so it does not go with --runs")
	}
	g.seeded = flags.Changed("seed")
	g.stored, err = reports.ReadAll(g.path)
	return err
}

// defaultOut keeps gated runs apart from ungated ones, which may be their baselines.
func (g *gate) defaultOut() string {
	if g.path == "" {
		return defaultOut
	}
	return filepath.Join(defaultOut, "gated")
}

// replay plans the one run of a gated scenario.
func (g *gate) replay(scenario *scenarios.Scenario, env scenarios.Environment, options scenarios.Options) (compare.Series, error) {
	base, err := baseline.Pick(g.stored, scenario.Name)
	if err != nil {
		return compare.Series{}, err
	}
	if g.seeded && options.Seed != base.Seed {
		return compare.Series{}, exit.BadInput.Errorf("--baseline replays the baseline's seed, %d, so it does not go with --seed %d",
			base.Seed, options.Seed)
	}
	plan, err := scenario.Replay(env, options, base)
	return compare.Series{Plans: []*scenarios.Plan{plan}}, err
}

// judge holds a run against its baseline.
func (g *gate) judge(run *record.Run) error {
	if g.path == "" {
		return nil
	}
	base, err := baseline.Pick(g.stored, run.Scenario)
	if err != nil {
		return err
	}
	return baseline.Gate(run, base)
}
