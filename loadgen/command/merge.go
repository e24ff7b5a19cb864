package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/textfile"
	"github.com/lagrig/lagrig/loadgen"
)

func newMerge() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Add up the results of a sharded run, with true percentiles",
		Long: `Add up the --json results of all shards of a run. Percentiles come from the merged histograms.
A FILE, or - for standard input, may hold several results with progress lines between them.`,
		Example: `  loadgen merge shard-*.json
  kubectl logs --selector job-name=loadgen --tail=-1 | loadgen merge -`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var shards []loadgen.Summary
			for _, path := range paths {
				found, err := readResults(path, cmd.InOrStdin())
				if err != nil {
					return exit.BadInput.Wrap(err)
				}
				shards = append(shards, found...)
			}
			merged, err := loadgen.Merge(shards)
			if err != nil {
				return exit.BadInput.Wrap(err)
			}
			return errors.Join(merged.Verdict(), result{Summary: merged}.print(cmd.OutOrStdout(), asJSON))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as one JSON object")
	return cmd
}

// objectStart matches a brace at the start of a line, or after the prefix that kubectl logs --prefix adds.
var objectStart = regexp.MustCompile(`(?m)^(?:\[pod/\S+\])?[ \t]*\{`)

func readResults(path string, stdin io.Reader) ([]loadgen.Summary, error) {
	var content []byte
	var err error
	if path == "-" {
		path = "standard input"
		content, err = textfile.ReadAll(path, stdin, textfile.MaxBytes)
	} else {
		content, err = textfile.ReadBytes(path, textfile.MaxBytes)
	}
	if err != nil {
		return nil, err
	}
	return parseResults(path, string(textfile.Decode(content)))
}

// parseResults finds the results in a log, and passes over the lines between them.
func parseResults(path, text string) ([]loadgen.Summary, error) {
	var summaries []loadgen.Summary
	for at := 0; ; {
		match := objectStart.FindStringIndex(text[at:])
		if match == nil {
			break
		}
		at += match[1] - 1
		var summary loadgen.Summary
		decoder := json.NewDecoder(strings.NewReader(text[at:]))
		err := decoder.Decode(&summary)
		if err == nil && summary.Histogram == nil {
			err = errors.New("it has no latencyHistogram")
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: not a result of loadgen --json: %w", path, 1+strings.Count(text[:at], "\n"), err)
		}
		summaries, at = append(summaries, summary), at+int(decoder.InputOffset())
	}
	if len(summaries) == 0 {
		return nil, fmt.Errorf("%s holds no result of loadgen --json", path)
	}
	return summaries, nil
}
