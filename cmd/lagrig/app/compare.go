package app

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/compare"
)

type compareCommand struct {
	environments
	seeds
	variants compare.Variants
	out      string
}

func newCompareCommand() *cobra.Command {
	var c compareCommand
	cmd := &cobra.Command{
		Use:   "compare SCENARIO...",
		Short: "Play several autoscalers, manifests or scenarios side by side",
		Long: `Play several autoscalers, manifests or scenarios side by side.

Every scenario is played under every autoscaler with every manifest, all on the same seeds. A single manifest, with no
other choice, is compared with the scenario's own. The report has the median and range of each figure, and the
trajectories overlaid. The exit code is 1 if any run missed an expectation.`,
		Example: `  lagrig compare burst --env sim --autoscaler lag,rate
  lagrig compare checkout.yaml --env sim --manifest tuned.yaml
  lagrig compare examples/pipeline/*.yaml --env sim
  lagrig compare burst --env kind --autoscaler keda,rate --runs 3`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(scenarios.Bundled(), cobra.ShellCompDirectiveDefault),
		RunE:              c.run,
	}
	flags := cmd.Flags()
	c.environments.register(cmd)
	c.seeds.register(flags)
	flags.StringSliceVar(&c.variants.Autoscalers, "autoscaler", nil, "`names` to compare, of lag, rate, keda and none")
	flags.StringArrayVar(&c.variants.Manifests, "manifest", nil, "`file` or folder that holds a ScaledObject to compare; - is stdin")
	flags.StringVar(&c.out, "out", "", "`folder` for the results (default "+defaultOut+"/SCENARIO/compare)")
	return cmd
}

func (c *compareCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.enterBeforeReading(cmd, args, c.variants.Manifests, c.variants.Autoscalers...); err != nil {
		return err
	}
	all, err := c.plan(cmd, args)
	if err != nil {
		return err
	}
	name := all[0].Plans[0].Name
	if len(args) > 1 {
		name = fmt.Sprintf("%d scenarios", len(args))
	}
	c.out = cmp.Or(c.out, filepath.Join(defaultOut, reports.Folder(name), "compare"))
	if err := c.enter(cmd, c.out, firstPlans(all)...); err != nil {
		return err
	}
	if err := makeOut(c.out); err != nil {
		return err
	}

	results := comparison.New(name)
	played := compare.PlayAll(cmd.Context(), all, withProgress(cmd, true), results)
	if len(results.Groups) == 0 {
		return played
	}
	if err := showComparison(cmd, c.out, results); err != nil {
		return errors.Join(err, played)
	}
	return played
}

func (c *compareCommand) plan(cmd *cobra.Command, sources []string) ([]compare.Series, error) {
	variants, err := c.variants.Load(cmd.InOrStdin(), sources...)
	if err != nil {
		return nil, err
	}
	env, err := c.forScenario(variants[0].Scenario)
	if err != nil {
		return nil, err
	}
	all := make([]compare.Series, len(variants))
	for i, variant := range variants {
		if own := cmp.Or(c.name, variant.Scenario.Env); own != env.Name() {
			return nil, exit.BadInput.Errorf("the scenarios run in %s and in %s, whose figures do not compare: choose one with --env", env.Name(), own)
		}
		if all[i], err = variant.Series(env, c.first, c.runsIn(env)); err != nil {
			return nil, err
		}
	}
	return all, nil
}
