package app

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/tune"
)

type tuneCommand struct {
	manifests manifestFlag
	out       string
}

func newTuneCommand() *cobra.Command {
	var c tuneCommand
	cmd := &cobra.Command{
		Use:   "tune SCENARIO",
		Short: "Find the cheapest ScaledObject settings that meet a scenario's expectations",
		Long: `Find the cheapest ScaledObject settings that meet a scenario's expectations.

It searches thresholds, polling, cooldown and behavior in the simulator, and never touches the minimum or the
maximum. A copy of your manifest with only those values changed goes to --out, beside a report of cost against wait.
If nothing meets the expectations, it says what stands in the way and exits with 1.`,
		Example: `  lagrig tune checkout.yaml
  lagrig tune checkout.yaml --manifest deploy/scaledobject.yaml --out tuned`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(scenarios.Bundled(), cobra.ShellCompDirectiveDefault),
		RunE:              c.run,
	}
	flags := cmd.Flags()
	c.manifests.register(flags)
	flags.StringVar(&c.out, "out", "", "`folder` for the results (default "+defaultOut+"/SCENARIO/tune)")
	return cmd
}

func (c *tuneCommand) run(cmd *cobra.Command, args []string) error {
	manifests, err := c.manifests.load(cmd.InOrStdin())
	if err != nil {
		return err
	}
	scenario, err := scenarios.Load(args[0], manifests)
	if err != nil {
		return err
	}
	search, err := tune.NewSearch(scenario)
	if err != nil {
		return err
	}
	c.out = cmp.Or(c.out, filepath.Join(defaultOut, reports.Folder(scenario.Name), "tune"))
	if err := makeOut(c.out); err != nil {
		return err
	}

	// A search makes thousands of records and keeps none, so at the default setting it would spend a third of its
	// time collecting a tiny heap.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	shown := time.Now()
	answer, err := search.Run(cmd.Context(), func(p tune.Progress) {
		if time.Since(shown) > 5*time.Second {
			shown = time.Now()
			fmt.Fprintf(cmd.ErrOrStderr(), "Tried %s in %s\n", words.Count(p.Settings, "setting"), words.Count(p.Runs, "run"))
		}
	})
	if err != nil {
		return err
	}
	if err := showComparison(cmd, c.out, answer.Comparison); err != nil {
		return err
	}
	if !answer.Met {
		return exit.Failed.Errorf("no settings meet the expectations of %q", scenario.Name)
	}
	return c.writeManifest(cmd, scenario, answer.Changes)
}

func (c *tuneCommand) writeManifest(cmd *cobra.Command, scenario *scenarios.Scenario, changes []tune.Change) error {
	tuned, err := tune.Rewrite(scenario.Manifest.Object, changes)
	if err != nil {
		return err
	}
	path := tuned.PathIn(c.out, scenario.Manifest.File, scenario.Source)
	if err := reports.WriteFile(path, tuned.Text); err != nil {
		return err
	}
	holds := "the ScaledObject alone"
	if tuned.Whole {
		holds = "a copy of " + scenario.Manifest.File
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Manifest: %s (%s)\n", path, holds)
	return nil
}
