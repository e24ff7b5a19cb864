// Package reports stores the results of runs, with their views, and reads them back.
package reports

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/junit"
	"github.com/lagrig/lagrig/reports/markdown"
	"github.com/lagrig/lagrig/reports/page"
	"github.com/lagrig/lagrig/reports/record"
)

const (
	resultFile  = "result.json"
	reportFile  = "report.html"
	summaryFile = "summary.md"
	seedsFolder = "seeds"
)

// Result is a judged run.
type Result struct {
	Run *record.Run
	// Seeds, if set, holds all the runs that Run was the worst of.
	Seeds *comparison.Comparison
}

// Write stores results in dir, and returns the path of the page to open. One result is result.json, report.html,
// junit.xml and summary.md. Several get a folder each, with index.html and summary.md above them.
//
// No file takes its place until all are on the disk, so a crash or a full disk leaves earlier ones whole.
func Write(dir string, results ...Result) (path string, err error) {
	switch len(results) {
	case 0:
		return "", exit.Environment.Errorf("there is no result to write")
	case 1:
		return filepath.Join(dir, reportFile), writeAll(resultFiles(dir, results[0]))
	}
	var files []file
	var runs []*record.Run
	var entries []page.Entry
	taken := map[string]bool{}
	for _, result := range results {
		folder := folderName(result.Run.Scenario, taken)
		files = append(files, resultFiles(filepath.Join(dir, folder), result)...)
		runs, entries = append(runs, result.Run), append(entries, page.Entry{Run: result.Run, Link: folder + "/" + reportFile})
	}
	path = filepath.Join(dir, "index.html")
	return path, writeAll(append(files,
		file{path, func(w io.Writer) error { return page.Index(w, entries) }},
		textFile(filepath.Join(dir, summaryFile), markdown.Index(runs))))
}

// WriteComparison stores comparison.json, report.html and summary.md in dir, and returns the path of the page.
func WriteComparison(dir string, c *comparison.Comparison) (path string, err error) {
	return filepath.Join(dir, reportFile), writeAll(comparisonFiles(dir, c))
}

// WriteFile replaces one file as safely as Write does.
func WriteFile(path string, data []byte) error { return writeAll([]file{textFile(path, string(data))}) }

// Err returns nil if every run passed, and otherwise an error with the exit code of the worst verdict.
func Err(results ...Result) error {
	names := map[record.Verdict][]string{}
	for _, result := range results {
		names[result.Run.Verdict] = append(names[result.Run.Verdict], fmt.Sprintf("%q", result.Run.Scenario))
	}
	if failed := names[record.Failed]; len(failed) > 0 {
		return exit.Failed.Errorf("%s failed", strings.Join(failed, ", "))
	}
	if i := slices.IndexFunc(results, func(r Result) bool { return r.Run.Verdict != record.Passed }); i >= 0 {
		return exit.Environment.Errorf("%q is inconclusive. %s", results[i].Run.Scenario, words.Line(results[i].Run.Cause))
	}
	return nil
}

func resultFiles(dir string, result Result) []file {
	run, seeds := result.Run, page.Seeds{Comparison: result.Seeds, Link: seedsFolder + "/" + reportFile}
	files := []file{
		{filepath.Join(dir, resultFile), func(w io.Writer) error { return encodeRun(w, run) }},
		{filepath.Join(dir, reportFile), func(w io.Writer) error { return page.Run(w, run, seeds) }},
		{filepath.Join(dir, "junit.xml"), func(w io.Writer) error { return junit.Write(w, run) }},
		textFile(filepath.Join(dir, summaryFile), markdown.Run(run, result.Seeds)),
	}
	if result.Seeds != nil {
		files = append(files, comparisonFiles(filepath.Join(dir, seedsFolder), result.Seeds)...)
	}
	return files
}

func comparisonFiles(dir string, c *comparison.Comparison) []file {
	return []file{
		{filepath.Join(dir, "comparison.json"), func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")
			return encoder.Encode(c)
		}},
		{filepath.Join(dir, reportFile), func(w io.Writer) error { return page.Comparison(w, c) }},
		textFile(filepath.Join(dir, summaryFile), markdown.Comparison(c)),
	}
}

var unsafeInPath = regexp.MustCompile(`[^\pL\pN_-]+`)

// Folder makes a scenario's name safe for a path and a link.
func Folder(scenario string) string {
	return fmt.Sprintf("%.48s", cmp.Or(strings.Trim(unsafeInPath.ReplaceAllString(scenario, "-"), "-"), "scenario"))
}

// folderName is Folder made unique, even where letter case is ignored.
func folderName(scenario string, taken map[string]bool) string {
	base := Folder(scenario)
	name := base
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[strings.ToLower(name)] = true
	return name
}
