// Package app wires lagrig's subcommands to the packages that do their work, one file to a subcommand.
package app

import "github.com/spf13/cobra"

// New returns the lagrig command.
func New() *cobra.Command {
	root := &cobra.Command{
		Use:   "lagrig",
		Short: "Prove that Kafka consumers will autoscale before production tests it",
	}
	root.AddCommand(
		newRunCommand(),
		newWatchCommand(),
		newCleanCommand(),
		newAgentCommand(),
		newCompareCommand(),
		newTuneCommand(),
		newBrokerCommand(),
		newCheckCommand(),
		newExplainCommand(),
		newInitCommand(),
		newKindCommand(),
		newReportCommand(),
	)
	return root
}
