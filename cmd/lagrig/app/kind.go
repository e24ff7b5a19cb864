package app

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/kind"
	"github.com/lagrig/lagrig/kind/sandbox"
)

func newKindCommand() *cobra.Command {
	var options kind.Options
	cmd := &cobra.Command{
		Use:   "kind",
		Short: "Manage the local cluster that --env kind runs on",
		Long: `Manage the local cluster that --env kind runs on: Kubernetes and Apache Kafka, on Docker or Podman.

A run creates the cluster if there is none, and leaves it running for the next. It has a kubeconfig of its own.`,
		Example: `  lagrig kind up
  lagrig kind exec -- kubectl get pods --all-namespaces
  lagrig kind down`,
		Args:             cobra.NoArgs,
		RunE:             func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		PersistentPreRun: func(cmd *cobra.Command, _ []string) { options.Progress = cmd.ErrOrStderr() },
	}
	cmd.PersistentFlags().StringVar(&options.Name, "name", "", `the cluster's name (default $LAGRIG_CLUSTER, or "lagrig")`)
	up, prepare := newKindUp(&options), newKindPrepare(&options)
	for _, sub := range []*cobra.Command{up, prepare} {
		sub.Flags().BoolVar(&options.Install, "install", false, "install missing prerequisites (as root on Debian)")
		sub.Flags().BoolVar(&options.FromPackages, "from-packages", false, "build images from packages, and never pull (also LAGRIG_IMAGES=packages)")
	}
	cmd.AddCommand(up, newKindDown(&options), newKindExec(&options), prepare)
	return cmd
}

func newKindUp(options *kind.Options) *cobra.Command {
	var withKEDA bool
	cmd := &cobra.Command{
		Use:     "up",
		Short:   "Create the cluster unless it is running, and print its addresses",
		Example: "  lagrig kind up\n  lagrig kind up --keda",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := kind.Enter(cmd.Context(), *options, kind.ClusterParts(withKEDA)...); err != nil {
				return err
			}
			cluster, err := kind.Up(cmd.Context(), *options)
			if err == nil && withKEDA {
				err = cluster.InstallKEDA(cmd.Context())
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Kubernetes %s on %s\n  kubeconfig  %s\nKafka %s\n  from here   %s\n  from pods   %s\n",
				cluster.Info.Kubernetes, cluster.Info.Engine, cluster.Kubeconfig,
				cluster.Info.Kafka, cluster.Kafka.HostAddr, cluster.Kafka.ClusterAddr())
			if sandbox.Inside() {
				fmt.Fprintln(cmd.OutOrStdout(), "On this machine they are in a sandbox: reach them with 'lagrig kind exec -- COMMAND'.")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&withKEDA, "keda", false, "also install KEDA "+kind.KEDAVersion)
	return cmd
}

func newKindDown(options *kind.Options) *cobra.Command {
	return &cobra.Command{
		Use:     "down",
		Short:   "Delete the cluster, if lagrig created it",
		Example: "  lagrig kind down",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := kind.Enter(cmd.Context(), *options); err != nil {
				return err
			}
			return kind.Down(cmd.Context(), *options)
		},
	}
}

func newKindExec(options *kind.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "exec -- COMMAND...",
		Short:   "Run a command with KUBECONFIG set to the cluster, and within reach of it",
		Example: "  lagrig kind exec -- kubectl get pods --all-namespaces",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			kubeconfig, err := options.Kubeconfig()
			if err != nil {
				return err
			}
			if err := os.Setenv("KUBECONFIG", kubeconfig); err != nil {
				return err
			}
			return sandbox.Exec(args)
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func newKindPrepare(options *kind.Options) *cobra.Command {
	return &cobra.Command{
		Use:   "prepare [PART...]",
		Short: "Download or build images ahead of their use",
		Long: `Download or build images ahead of their use, and print the variables that name them to tests.

The parts are node and kafka (the default), keda, kafka-jars, and control-plane (for envtest).`,
		Example: `  lagrig kind prepare --install
  eval "$(lagrig kind prepare kafka control-plane)"`,
		ValidArgs: []string{"node", "kafka", "keda", "kafka-jars", "control-plane"},
		Args:      cobra.OnlyValidArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			parts := kind.ClusterParts(false)
			if len(args) > 0 {
				parts = nil
				for _, arg := range args {
					parts = append(parts, kind.Part(arg))
				}
			}
			if err := kind.Enter(cmd.Context(), *options, parts...); err != nil {
				return err
			}
			env, err := kind.Prepare(cmd.Context(), *options, parts...)
			for _, name := range slices.Sorted(maps.Keys(env)) {
				fmt.Fprintf(cmd.OutOrStdout(), "export %s=%s\n", name, shellescape.Quote(env[name]))
			}
			return err
		},
	}
}
