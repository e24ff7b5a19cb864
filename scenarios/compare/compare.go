// Package compare plays scenarios on several seeds: to judge the worst, or to set variants side by side.
//
// Where in the autoscaler's clocks a load begins moves KEDA's figures by tens of seconds, so one run says little.
// Every variant gets the same seeds, and with them the same phases and the same records.
package compare

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

const (
	// SimRuns is how many seeds the simulator plays unless it is told otherwise.
	SimRuns = 20
	// MaxRuns is far more than any figure needs to settle.
	MaxRuns = 10_000
)

// Series is one variant of a scenario, planned for a row of seeds.
type Series struct {
	Label string
	Plans []*scenarios.Plan
}

// NewSeries plans runs with the seeds from first on. options gives the rest of each run's options.
// It starts nothing, and its errors are bad input.
func NewSeries(
	s *scenarios.Scenario, env scenarios.Environment, first uint64, runs int, options func(seed uint64) scenarios.Options,
) (Series, error) {
	if runs < 1 || runs > MaxRuns {
		return Series{}, exit.BadInput.Errorf("--runs must be between 1 and %d, not %d", MaxRuns, runs)
	}
	var series Series
	for i := range uint64(runs) {
		chosen := options(first + i)
		chosen.Seed = first + i
		plan, err := s.Plan(env, chosen)
		if err != nil {
			return Series{}, err
		}
		series.Label, series.Plans = plan.Requested, append(series.Plans, plan)
	}
	return series, nil
}

// Player plays one plan as Plan.Run does. It is where a caller shows progress.
type Player func(ctx context.Context, plan *scenarios.Plan) (*record.Run, error)

// Quietly is the Player that shows nothing.
func Quietly(ctx context.Context, plan *scenarios.Plan) (*record.Run, error) {
	return plan.Run(ctx, nil)
}

// Play runs the series, adds every run to c, and returns the worst. An error ends the series, and comes with the
// worst run so far, if there is one.
func (s Series) Play(ctx context.Context, play Player, c *comparison.Comparison) (worst *record.Run, err error) {
	// Simulated runs cannot disturb each other. Real ones would, by competing for the machine.
	width := 1
	if s.Plans[0].Environment.Name() == scenarios.Sim {
		width = runtime.GOMAXPROCS(0)
	}
	// Runs are taken in order, a few at a time, so that the result is repeatable and few records are held at once.
	for from := 0; from < len(s.Plans) && err == nil; from += width {
		runs := make([]*record.Run, min(width, len(s.Plans)-from))
		var playing errgroup.Group
		for i := range runs {
			playing.Go(func() (err error) {
				runs[i], err = play(ctx, s.Plans[from+i])
				return err
			})
		}
		err = playing.Wait()
		for _, run := range runs {
			if run == nil {
				continue
			}
			if c.Add(s.Label, run); worst == nil || comparison.Worse(run, worst) {
				worst = run
			}
		}
	}
	return worst, err
}
