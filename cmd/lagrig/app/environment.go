package app

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lagrig/lagrig/kind"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/cluster"
	"github.com/lagrig/lagrig/scenarios/embedded"
	"github.com/lagrig/lagrig/scenarios/sim"
)

// defaultOut is the folder for results when --out is not given.
const defaultOut = "lagrig-out"

// environments holds the flags that say where scenarios run, and hands out the environments.
type environments struct {
	name string
	kind cluster.Kind
}

func (e *environments) register(flags *pflag.FlagSet) {
	flags.StringVar(&e.name, "env", "", "where to run: embedded, sim or kind (default: the scenario's env, or embedded)")
	flags.StringVar(&e.kind.Options.Binaries, "binaries", "", "`folder` of static Linux builds of worker and lag-autoscaler, for kind")
}

// forScenario returns the environment that the flag, or else the scenario, names.
func (e *environments) forScenario(scenario *scenarios.Scenario) (scenarios.Environment, error) {
	name := cmp.Or(e.name, scenario.Env)
	return map[string]scenarios.Environment{
		scenarios.Embedded: embedded.Environment{},
		scenarios.Sim:      &sim.Environment{},
		scenarios.Kind:     &e.kind,
	}[name], scenarios.CheckEnv(name)
}

// enter readies the process for the plans, whose logs go below out. On a machine that keeps kind in a sandbox, it
// starts the command again in there, so it comes before any output.
func (e *environments) enter(cmd *cobra.Command, out string, plans ...*scenarios.Plan) error {
	e.kind.Logs = filepath.Join(out, "logs")
	var onKind, withKEDA bool
	for _, plan := range plans {
		onKind = onKind || plan.Environment.Name() == scenarios.Kind
		withKEDA = withKEDA || plan.Autoscaler == scenarios.KEDA
	}
	if !onKind {
		return nil
	}
	return e.enterKind(cmd, withKEDA)
}

func (e *environments) enterKind(cmd *cobra.Command, withKEDA bool) error {
	e.kind.Options.Progress = cmd.ErrOrStderr()
	return kind.Enter(cmd.Context(), e.kind.Options, kind.ClusterParts(withKEDA)...)
}
