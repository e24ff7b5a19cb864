package app

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/terminal"
)

// defaultOut is the folder for results when --out is not given.
const defaultOut = "lagrig-out"

// makeOut creates the folder for the results before the work starts, which would otherwise be lost to a bad path.
func makeOut(dir string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return exit.BadInput.Errorf("--out: %w", err)
	}
	return nil
}

// showComparison prints a comparison and stores it in dir.
func showComparison(cmd *cobra.Command, dir string, c *comparison.Comparison) error {
	if err := terminal.Comparison(cmd.OutOrStdout(), c); err != nil {
		return err
	}
	page, err := reports.WriteComparison(dir, c)
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Report: %s\n", page)
	}
	return err
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
