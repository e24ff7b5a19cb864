package app

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	deployed "github.com/lagrig/lagrig/autoscaler/explain/cluster"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/kind"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/cluster"
	"github.com/lagrig/lagrig/scenarios/embedded"
	"github.com/lagrig/lagrig/scenarios/sim"
)

// environments holds the flags that say where scenarios run, and hands out the environments.
type environments struct {
	name        string
	kubeContext string
	connection  kafkaconn.Flags
	stderr      func() io.Writer

	kind   cluster.Kind
	remote cluster.Remote
}

func (e *environments) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&e.name, "env", "", "where to run: embedded, sim, kind or cluster (default: the scenario's env, or embedded)")
	flags.StringVar(&e.kubeContext, "context", "", "kubeconfig `context` of your cluster, for --env cluster")
	flags.StringVar(&e.remote.Registry, "registry", "", "`repository` prefix that lagrig's images are pushed to, for --env cluster")
	flags.StringVar(&e.kind.Options.Binaries, "binaries", "", "`folder` of static Linux builds of lagrig's programs, for kind and cluster")
	e.connection.Register(flags)
	e.stderr = cmd.ErrOrStderr
	_ = cmd.RegisterFlagCompletionFunc("env", cobra.FixedCompletions(scenarios.Envs, cobra.ShellCompDirectiveNoFileComp))
}

// forScenario returns the environment that the flag, or else the scenario, names. It contacts nothing.
func (e *environments) forScenario(scenario *scenarios.Scenario) (scenarios.Environment, error) {
	name := cmp.Or(e.name, scenario.Env)
	switch err := scenarios.CheckEnv(name); {
	case err != nil:
		return nil, err
	case name == scenarios.Cluster:
		return &e.remote, e.connectRemote()
	case e.kubeContext != "" || e.remote.Registry != "":
		return nil, exit.BadInput.Errorf("--context and --registry are for --env cluster, and this run is in %s", name)
	case e.connection.Given() && name != scenarios.Embedded:
		return nil, exit.BadInput.Errorf("%s has a broker of its own: --brokers and --config are for --env embedded and cluster", name)
	case e.connection.Given():
		broker, err := e.connection.Resolve(e.stderr())
		return embedded.Environment{Broker: &broker}, err
	case name == scenarios.Kind:
		return &e.kind, nil
	case name == scenarios.Sim:
		return &sim.Environment{}, nil
	}
	return embedded.Environment{}, nil
}

func (e *environments) connectRemote() (err error) {
	if e.remote.Client != nil {
		return nil
	}
	if e.kubeContext == "" || e.remote.Registry == "" || !e.connection.Given() {
		return exit.BadInput.Errorf("--env cluster needs --context, --registry, and --brokers or --config: none has a default")
	}
	if e.remote.Broker, err = e.connection.Resolve(e.stderr()); err != nil {
		return err
	}
	e.remote.Binaries = e.kind.Options.Binaries
	e.remote.Client, err = clusterOf(e.kubeContext)
	return err
}

// clusterOf returns a client for a context of the user's kubeconfig.
func clusterOf(kubeContext string) (*kube.Client, error) {
	config, _, err := deployed.Context(kubeContext)
	if err != nil {
		return nil, err
	}
	return kube.New(config)
}

// enter readies the process for the plans, whose logs go below out. On a machine that keeps kind in a sandbox, it
// starts the command again in there, so it comes before any output.
func (e *environments) enter(cmd *cobra.Command, out string, plans ...*scenarios.Plan) error {
	keeper := cluster.Keeper{Logs: filepath.Join(out, "logs"), Progress: cmd.ErrOrStderr()}
	e.kind.Keeper, e.remote.Keeper = keeper, keeper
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

// enterBeforeReading enters kind early if a manifest comes from stdin, which a command that is started again would
// find already read.
func (e *environments) enterBeforeReading(cmd *cobra.Command, sources, manifests []string, autoscalers ...string) error {
	onKind := func(source string) bool { return cmp.Or(e.name, scenarios.EnvOf(source)) == scenarios.Kind }
	if !slices.Contains(manifests, manifest.Stdin) || !slices.ContainsFunc(sources, onKind) {
		return nil
	}
	return e.enterKind(cmd, slices.Contains(autoscalers, scenarios.KEDA))
}

func (e *environments) enterKind(cmd *cobra.Command, withKEDA bool) error {
	e.kind.Options.Progress = cmd.ErrOrStderr()
	return kind.Enter(cmd.Context(), e.kind.Options, kind.ClusterParts(withKEDA)...)
}
