package app

import (
	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/scenarios/cluster"
)

func newAgentCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "agent",
		Short:  "Play a run from inside a cluster, as the Job of 'lagrig run --env cluster'",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(cmd *cobra.Command, _ []string) error { return cluster.RunAgent(cmd.Context(), cmd.OutOrStdout()) },
	}
}
