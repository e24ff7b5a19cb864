package app

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/terminal"
	"github.com/lagrig/lagrig/scenarios/baseline"
	"github.com/lagrig/lagrig/scenarios/expect"
)

func newReportCommand() *cobra.Command {
	var baselinePath, out string
	cmd := &cobra.Command{
		Use:   "report RESULT...",
		Short: "Judge and draw stored results again",
		Long: `Judge stored runs again from their evidence alone, and write their reports. Nothing is run.
RESULT is a result.json or a folder that 'lagrig run' filled. The exit code is the verdict, as for a run.`,
		Example: `  lagrig report lagrig-out/result.json
  lagrig report pr/result.json --baseline main/result.json --out gate
  lagrig report shard-1 shard-2 --out all`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			results, err := judgeAgain(paths, baselinePath, out)
			if err != nil {
				return err
			}
			for _, result := range results {
				if err := terminal.Verdict(cmd.OutOrStdout(), result.Run); err != nil {
					return err
				}
			}
			page, err := reports.Write(out, results...)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "Report:", page)
			return reports.Err(results...)
		},
	}
	cmd.Flags().StringVar(&baselinePath, "baseline", "", "fail on a regression from this earlier `RESULT`")
	cmd.Flags().StringVar(&out, "out", filepath.Join("lagrig-out", "report"), "write the reports into `DIR`")
	return cmd
}

func judgeAgain(paths []string, baselinePath, out string) ([]reports.Result, error) {
	runs, err := reports.ReadAll(paths...)
	if err != nil {
		return nil, err
	}
	baselines, err := reports.ReadBaselines(baselinePath, out)
	if err != nil {
		return nil, err
	}
	results := make([]reports.Result, len(runs))
	for i, run := range runs {
		if err := judgeAgainst(run, baselines); err != nil {
			return nil, err
		}
		results[i].Run = run
	}
	return results, nil
}

func judgeAgainst(run *record.Run, baselines []*record.Run) error {
	if baselines == nil {
		expect.Judge(run)
		return nil
	}
	base, err := baseline.Pick(baselines, run.Scenario)
	if err != nil {
		return err
	}
	return baseline.Gate(run, base)
}
