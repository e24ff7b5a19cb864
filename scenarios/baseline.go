package scenarios

import (
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/baseline"
)

// Replay plans a run with the seed and the clock phases of a baseline, so that luck is no difference between the two.
// It refuses a baseline that met other conditions.
func (s *Scenario) Replay(env Environment, options Options, base *record.Run) (*Plan, error) {
	options.Seed, options.Clocks = base.Seed, base.Setup.Clocks
	plan, err := s.Plan(env, options)
	if err != nil {
		return nil, err
	}
	return plan, baseline.Check(base, env.Name(), plan.setup())
}
