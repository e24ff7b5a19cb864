package app

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/terminal"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/compare"
	"github.com/lagrig/lagrig/scenarios/live"
)

// seeds holds the flags that say which seeds are played.
type seeds struct {
	first uint64
	runs  int
	flags *pflag.FlagSet
}

func (s *seeds) register(flags *pflag.FlagSet) {
	s.flags = flags
	flags.Uint64Var(&s.first, "seed", 1, "decides the keys, the payloads and the phases of the autoscaler's clocks")
	flags.IntVar(&s.runs, "runs", 0,
		fmt.Sprintf("how many seeds to play, from --seed on (default 1, but %d in sim unless --seed is given)", compare.SimRuns))
}

func (s *seeds) runsIn(env scenarios.Environment) int {
	switch {
	case s.flags.Changed("runs"):
		return s.runs
	case env.Name() == scenarios.Sim && !s.flags.Changed("seed"):
		return compare.SimRuns
	}
	return 1
}

// withProgress returns a player that shows how each run goes. Among several runs it says which one that is, and
// leaves out those that are simulated, since they are played side by side.
func withProgress(cmd *cobra.Command, several bool) compare.Player {
	return func(ctx context.Context, plan *scenarios.Plan) (*record.Run, error) {
		name := plan.Name
		if several && plan.Environment.Name() == scenarios.Sim {
			return compare.Quietly(ctx, plan)
		} else if several {
			name = fmt.Sprintf("%s, %s, seed %d", name, plan.Requested, plan.Seed)
		}
		progress := terminal.NewProgress(cmd.ErrOrStderr(), name, plan.Duration.Seconds())
		run, err := plan.Run(ctx, progress.Sample)
		progress.Close()
		if run != nil && run.Fact(live.LeftBehind) != "" {
			fmt.Fprintln(cmd.ErrOrStderr(), "warning:", run.Fact(live.LeftBehind))
		}
		return run, err
	}
}

// firstPlans returns a plan of each series, which stands for all but their seeds.
func firstPlans(all []compare.Series) []*scenarios.Plan {
	plans := make([]*scenarios.Plan, len(all))
	for i, series := range all {
		plans[i] = series.Plans[0]
	}
	return plans
}
