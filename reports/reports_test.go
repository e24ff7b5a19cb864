package reports

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/findings"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/recordtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func judged(run *record.Run, verdict record.Verdict) *record.Run {
	run.Verdict, run.Cause = verdict, "The cause."
	run.Summary, run.ScaleUps, run.Elasticity = figures.Summary(run), figures.ScaleUps(run), figures.Elasticity(run)
	run.Findings = findings.Find(run)
	run.Expectations = []record.Outcome{
		{Expectation: record.Expectation{Kind: "lost", Max: new(0.0)}, Passed: true, Limit: "records lost at most 0", Observed: "0"},
		{
			Expectation: record.Expectation{Kind: record.ExpectReaches, Replicas: 4, By: 12}, Passed: verdict == record.Passed,
			Limit: "4 replicas ready by 12 s", Observed: "reached at 13 s",
		},
	}
	return run
}

func filesIn(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[filepath.ToSlash(must(filepath.Rel(dir, path)))] = string(must(os.ReadFile(path)))
		}
		return err
	})
	return files
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	dir, run := t.TempDir(), judged(recordtest.Burst(), record.Passed)
	if page := must(Write(dir, Result{Run: run})); page != filepath.Join(dir, "report.html") {
		t.Errorf("page = %s", page)
	}
	if names := slices.Sorted(maps.Keys(filesIn(dir))); !slices.Equal(names, []string{"junit.xml", "report.html", "result.json", "summary.md"}) {
		t.Errorf("wrote %v", names)
	}
	if diff := cmp.Diff([]*record.Run{run}, must(ReadAll(dir)), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

// The stored file stands for the results and baselines that users keep, so it is never written again.
func TestAStoredResultComesOutWhole(t *testing.T) {
	const path = "testdata/result-v1.json"
	run := must(Read(path))
	if diff := cmp.Diff(string(must(os.ReadFile(path))), encoded(run)); diff != "" {
		t.Errorf("written again: %s", diff)
	}
	if diff := cmp.Diff(run.Summary, figures.Summary(run)); diff != "" {
		t.Errorf("worked out again: %s", diff)
	}
	if run.Verdict != record.Failed || run.Ledger.Produced != 1050 || *run.Setup.Baseline.Summary.PeakLag != 900 {
		t.Errorf("got %s, %+v and the baseline %+v", run.Verdict, run.Ledger, run.Setup.Baseline.Summary)
	}
	must(Write(t.TempDir(), Result{Run: run}))
}

func TestSeveralRunsGetAFolderEach(t *testing.T) {
	dir := t.TempDir()
	var results []Result
	for _, name := range []string{"burst", "Burst", "../../up", "index.html", "?"} {
		run := judged(recordtest.Burst(), record.Failed)
		run.Scenario = name
		results = append(results, Result{Run: run})
	}
	results[0].Seeds = comparison.New("burst")
	results[0].Seeds.Add("lag", results[0].Run)
	must(Write(dir, results...))

	files := filesIn(dir)
	for _, folder := range []string{"burst", "Burst-2", "up", "index-html", "scenario"} {
		if files[folder+"/result.json"] == "" || !strings.Contains(files["index.html"], `href="`+folder+`/report.html"`) {
			t.Errorf("no folder %s, or no link to it", folder)
		}
	}
	if files["burst/seeds/report.html"] == "" || !strings.Contains(files["burst/report.html"], `href="seeds/report.html"`) {
		t.Error("no page of the seeds, or no link to it")
	}
	if runs := must(ReadAll(dir)); len(runs) != len(results) {
		t.Errorf("read %d runs back", len(runs))
	}
}

func TestAFailedWriteLeavesEarlierFilesWhole(t *testing.T) {
	dir := t.TempDir()
	must(Write(dir, Result{Run: judged(recordtest.Burst(), record.Passed)}))
	before := filesIn(dir)

	files := resultFiles(dir, Result{Run: judged(recordtest.Burst(), record.Failed)})
	files[2].write = func(w io.Writer) error {
		must(w.Write(make([]byte, 1<<20)))
		return syscall.ENOSPC
	}
	if err := writeAll(files); !errors.Is(err, syscall.ENOSPC) || exit.CodeOf(err) != exit.Environment {
		t.Errorf("got %v", err)
	}
	if !maps.Equal(before, filesIn(dir)) {
		t.Error("the folder changed")
	}
}

func encoded(run *record.Run) string {
	var text strings.Builder
	if err := encodeRun(&text, run); err != nil {
		panic(err)
	}
	return text.String()
}

func TestUnreadableResults(t *testing.T) {
	good := encoded(judged(recordtest.Burst(), record.Passed))
	edit := func(from, to string) string { return strings.Replace(good, from, to, 1) }
	for want, text := range map[string]string{
		"is empty":                                 "\n",
		"is truncated":                             good[:len(good)/2],
		"formatVersion 2 is newer":                 `{"scenario": {"name": "changed"}, "formatVersion": 2}`,
		"has no formatVersion":                     `[1, 2]`,
		"not a result.json: on line 1":             "<!doctype html>",
		"not the record of a run":                  `{"formatVersion": 1, "groups": []}`,
		"seed cannot be a JSON string (on line 6)": edit(`"seed": 1`, `"seed": "1"`),
		"intervals[0] does not list":               edit(`"start":[0,0,0,0]`, `"start":[0]`),
		"unfinished is not a histogram":            edit(`"unfinished": {"first":0`, `"unfinished": {"first":9999999999`),
		"timeline is not in order":                 edit(`{"t":1,"offered"`, `{"t":7,"offered"`),
		"":                                         "\ufeff" + strings.ReplaceAll(good, "\n", "\r\n"),
	} {
		path := filepath.Join(t.TempDir(), "result.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		switch _, err := Read(path); {
		case want == "" && err == nil:
		case want == "" || exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path):
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAResultSavedAsUTF16Opens(t *testing.T) {
	good := encoded(judged(recordtest.Burst(), record.Passed))
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(good)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "result.json")
	if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	if run, err := Read(path); err != nil || encoded(run) != good {
		t.Errorf("it did not read back: %v", err)
	}
}

func TestABaselineIsNeverOverwritten(t *testing.T) {
	dir := t.TempDir()
	must(Write(dir, Result{Run: judged(recordtest.Burst(), record.Passed)}))
	if err := Protect(filepath.Join(dir, "result.json"), dir+"/."); exit.CodeOf(err) != exit.BadInput {
		t.Errorf("got %v", err)
	}
	if err := Protect(dir, t.TempDir()); err != nil {
		t.Errorf("got %v", err)
	}
}

func TestExitCodes(t *testing.T) {
	for want, verdicts := range map[exit.Code][]record.Verdict{
		exit.Passed:      {record.Passed, record.Passed},
		exit.Environment: {record.Passed, record.Inconclusive},
		exit.Failed:      {record.Inconclusive, record.Failed},
	} {
		var results []Result
		for _, verdict := range verdicts {
			results = append(results, Result{Run: &record.Run{Judgement: record.Judgement{Verdict: verdict}}})
		}
		if got := exit.CodeOf(Err(results...)); got != want {
			t.Errorf("%v exits %d, want %d", verdicts, got, want)
		}
	}
}

func TestJUnit(t *testing.T) {
	for verdict, want := range map[record.Verdict][2]int{record.Passed: {0, 0}, record.Failed: {1, 0}, record.Inconclusive: {0, 3}} {
		dir, run := t.TempDir(), judged(recordtest.Burst(), verdict)
		run.Scenario = recordtest.Markup
		must(Write(dir, Result{Run: run}))
		var parsed struct {
			Suite struct {
				Name     string     `xml:"name,attr"`
				Tests    int        `xml:"tests,attr"`
				Failures int        `xml:"failures,attr"`
				Errors   int        `xml:"errors,attr"`
				Failed   []struct{} `xml:"testcase>failure"`
				Errored  []struct{} `xml:"testcase>error"`
			} `xml:"testsuite"`
		}
		if err := xml.Unmarshal(must(os.ReadFile(filepath.Join(dir, "junit.xml"))), &parsed); err != nil {
			t.Fatal(err)
		}
		s := parsed.Suite
		if s.Name != run.Scenario || s.Tests != 3 || [2]int{s.Failures, s.Errors} != want || [2]int{len(s.Failed), len(s.Errored)} != want {
			t.Errorf("%s: %+v", verdict, s)
		}
	}
}

func FuzzResult(f *testing.F) {
	f.Add([]byte(encoded(judged(recordtest.Play(14, 2, recordtest.Steps(0, 2), recordtest.Steps(0, 0, 1, 2)), record.Failed))))
	f.Fuzz(func(t *testing.T, data []byte) {
		run, err := decodeRun(data)
		if err != nil {
			return
		}
		for _, file := range resultFiles("", Result{Run: judged(run, record.Failed)}) {
			if err := file.write(&bytes.Buffer{}); err != nil {
				t.Errorf("%s: %v", file.path, err)
			}
		}
	})
}

func BenchmarkWriteADay(b *testing.B) {
	dir, run := b.TempDir(), judged(recordtest.Day(), record.Passed)
	b.ReportAllocs()
	for b.Loop() {
		must(Write(dir, Result{Run: run}))
	}
}
