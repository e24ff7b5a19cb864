package app

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/terminal"
	"github.com/lagrig/lagrig/scenarios/expect"
)

func newReportCommand() *cobra.Command {
	var gate gate
	var out string
	cmd := &cobra.Command{
		Use:   "report RESULT...",
		Short: "Judge and draw stored results again",
		Long: `Judge stored runs again from their evidence alone, and write their reports. Nothing is run.
RESULT is a result.json or a folder that 'lagrig run' filled. The exit code is the verdict, as for a run.`,
		Example: `  lagrig report lagrig-out/burst/result.json
  lagrig report pr/result.json --baseline main/result.json --out gate
  lagrig report shard-1 shard-2 --out all`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := cmp.Or(gate.read(cmd.Flags()), reports.Protect(gate.path, out)); err != nil {
				return err
			}
			results, err := judgeAgain(paths, &gate)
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
	gate.register(cmd.Flags())
	cmd.Flags().StringVar(&out, "out", filepath.Join(defaultOut, "report"), "`folder` for the reports")
	return cmd
}

func judgeAgain(paths []string, gate *gate) ([]reports.Result, error) {
	runs, err := reports.ReadAll(paths...)
	if err != nil {
		return nil, err
	}
	results := make([]reports.Result, len(runs))
	for i, run := range runs {
		if err := expect.JudgeStored(run); err != nil {
			return nil, err
		}
		if err := gate.judge(run); err != nil {
			return nil, err
		}
		results[i].Run = run
	}
	return results, nil
}
