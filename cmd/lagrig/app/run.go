package app

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/terminal"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/compare"
)

type runCommand struct {
	environments
	seeds
	autoscaler string
	manifests  manifestFlag
	out        string
	gate       gate
}

func newRunCommand() *cobra.Command {
	var c runCommand
	cmd := &cobra.Command{
		Use:   "run SCENARIO...",
		Short: "Play scenarios, judge them and write their reports",
		Long: `Play scenarios, judge them and write their reports.

A SCENARIO is a file, or one of those that are bundled: ` + strings.Join(scenarios.Bundled(), ", ") + `.
With several runs, the worst is judged and stored.
The exit code is 0 if all passed, 1 if an expectation was missed, 2 for bad input, 3 if there is no verdict
because the environment failed, and 130 after an interrupt.`,
		Example: `  lagrig run burst
  lagrig run checkout.yaml --env sim
  lagrig run checkout.yaml --baseline main/result.json
  lagrig run burst steady --env kind --autoscaler keda --out results
  helm template chart | lagrig run checkout.yaml --manifest -`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(scenarios.Bundled(), cobra.ShellCompDirectiveDefault),
		RunE:              c.run,
	}
	flags := cmd.Flags()
	c.environments.register(cmd)
	flags.StringVar(&c.autoscaler, "autoscaler", "", "what scales: lag, rate, keda or none (default: what would in production)")
	c.manifests.register(flags)
	c.seeds.register(flags)
	c.gate.register(flags)
	flags.StringVar(&c.out, "out", "", "`folder` for the results (default "+defaultOut+", and below it the scenario's name)")
	return cmd
}

func (c *runCommand) run(cmd *cobra.Command, sources []string) error {
	if err := c.enterBeforeReading(cmd, sources, c.manifests, c.autoscaler); err != nil {
		return err
	}
	if err := c.gate.read(cmd.Flags()); err != nil {
		return err
	}
	series, err := c.plan(cmd, sources)
	if err != nil {
		return err
	}
	plans := firstPlans(series)
	if c.out == "" && len(plans) == 1 {
		c.out = filepath.Join(c.gate.defaultOut(), reports.Folder(plans[0].Name))
	}
	c.out = cmp.Or(c.out, c.gate.defaultOut())
	if err := reports.Protect(c.gate.path, c.out); err != nil {
		return err
	}
	if err := c.enter(cmd, c.out, plans...); err != nil {
		return err
	}
	if err := makeOut(c.out); err != nil {
		return err
	}

	for _, plan := range plans {
		for _, ignored := range plan.Ignored() {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s:%d: warning: %s\n", ignored.File, ignored.Line, ignored.Message())
		}
	}

	results, played := c.play(cmd, series)
	if len(results) == 0 {
		return played
	}
	page, err := reports.Write(c.out, results...)
	if err != nil {
		return errors.Join(err, played)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Report: %s\n", page)
	return cmp.Or(played, reports.Err(results...))
}

// plan checks every scenario before any is started.
func (c *runCommand) plan(cmd *cobra.Command, sources []string) (series []compare.Series, err error) {
	manifests, err := c.manifests.load(cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	var problems []error
	for _, source := range sources {
		one, err := c.planOne(source, manifests)
		series, problems = append(series, one), append(problems, err)
	}
	return series, errors.Join(problems...)
}

func (c *runCommand) planOne(source string, manifests *manifest.Set) (compare.Series, error) {
	scenario, err := scenarios.Load(source, manifests)
	if err != nil {
		return compare.Series{}, err
	}
	env, err := c.forScenario(scenario)
	if err != nil {
		return compare.Series{}, err
	}
	options := func(seed uint64) scenarios.Options {
		return scenarios.Options{Autoscaler: c.autoscaler, Seed: seed, Command: c.commandFor(source, env, seed)}
	}
	if c.gate.path != "" {
		return c.gate.replay(scenario, env, options(c.first))
	}
	return compare.NewSeries(scenario, env, c.first, c.runsIn(env), options)
}

// commandFor returns the command line that repeats one run.
func (c *runCommand) commandFor(source string, env scenarios.Environment, seed uint64) string {
	words := []string{"lagrig", "run", source, "--env", env.Name()}
	if c.autoscaler != "" {
		words = append(words, "--autoscaler", c.autoscaler)
	}
	for _, path := range c.manifests {
		words = append(words, "--manifest", path)
	}
	if c.gate.path != "" {
		return shellescape.QuoteCommand(append(words, "--baseline", c.gate.path))
	}
	return shellescape.QuoteCommand(append(words, "--seed", strconv.FormatUint(seed, 10)))
}

// play runs the scenarios one after another, so that none disturbs another's figures. It stops at the first that the
// environment or the user cuts short, and returns the results up to there.
func (c *runCommand) play(cmd *cobra.Command, all []compare.Series) (results []reports.Result, err error) {
	for _, series := range all {
		seeds := comparison.New(series.Plans[0].Name + " over " + words.Count(len(series.Plans), "seed"))
		worst, err := series.Play(cmd.Context(), withProgress(cmd, len(series.Plans) > 1), seeds)
		if worst != nil {
			err = errors.Join(err, c.gate.judge(worst))
			result := reports.Result{Run: worst}
			if len(series.Plans) > 1 {
				result.Seeds = seeds
				seeds.Notes = []string{fmt.Sprintf("The verdict is that of the worst run, on seed %d.", worst.Seed)}
				err = errors.Join(err, terminal.Comparison(cmd.OutOrStdout(), seeds))
			}
			results, err = append(results, result), errors.Join(err, terminal.Verdict(cmd.OutOrStdout(), worst))
		}
		if err != nil {
			return results, err
		}
	}
	return results, nil
}
