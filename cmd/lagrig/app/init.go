package app

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/scenarios/scaffold"
)

func newInitCommand() *cobra.Command {
	var (
		facts  scaffold.Facts
		target string
	)
	cmd := &cobra.Command{
		Use:   "init MANIFEST...",
		Short: "Print a scenario to start from, for your own manifests",
		Long: `Init prints a commented scenario for a ScaledObject: one burst, a wait limit and a drain deadline.
It invents no fact. The partitions and the consumer's speed come from flags, and what is not given is left empty and
marked MISSING. Save it in the current folder, since it names the manifests as you do here.`,
		Example: `  lagrig init deploy/*.yaml --partitions 12 --work-time 20ms > burst.yaml
  lagrig run burst.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			set, err := manifest.Load(cmd.InOrStdin(), paths...)
			if err != nil {
				return err
			}
			scaled, err := set.Select(target)
			if err != nil {
				return err
			}
			facts.Paths = paths
			missing, err := scaffold.Write(cmd.OutOrStdout(), scaled, facts)
			if missing != nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "Still missing, and marked so in the scenario:\n  %s\n", strings.Join(missing, "\n  "))
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.Var(&facts.Partitions, "partitions", "partition count of every topic, or of one; may be repeated")
	flags.DurationVar(&facts.WorkTime, "work-time", 0, "how long the consumer takes over one record")
	flags.IntVar(&facts.Threads, "threads", 0, "group members in each replica (default 1)")
	flags.Float64Var(&facts.Rate, "rate", 0, "records a second on each topic during the burst (default: half the capacity)")
	flags.DurationVar(&facts.MaxWait, "max-wait", scaffold.DefaultMaxWait, "how long 99% of the records may wait")
	flags.StringVar(&target, "target", "", "`NAME` of the ScaledObject, if the manifests hold several")
	return cmd
}
