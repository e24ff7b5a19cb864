package expect_test

import (
	"strings"
	"testing"

	"github.com/lagrig/lagrig/internal/yamldoc"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/recordtest"
	"github.com/lagrig/lagrig/scenarios/expect"
)

// parse reads one entry, on line 2, for a run of 60 s.
func parse(entry string) ([]record.Expectation, error) {
	documents, err := yamldoc.Parse("s.yaml", []byte("expect:\n  - "+entry))
	if err != nil {
		return nil, err
	}
	var file struct{ Expect []expect.Entry }
	if err := documents[0].Decode(&file).Err(); err != nil {
		return nil, err
	}
	expectations, problems := expect.Resolve(documents[0], file.Expect, 60)
	return expectations, problems.Err()
}

func judge(t *testing.T, run *record.Run, entry string) {
	t.Helper()
	var err error
	if run.Setup.Expect, err = parse(entry); err != nil {
		t.Fatal(err)
	}
	expect.Judge(run)
}

func TestBadEntries(t *testing.T) {
	for entry, want := range map[string]string{
		"peakLagg: {max: 1}":                      `s.yaml:2: expect[0].peakLagg: unknown key (did you mean "peakLag"?)`,
		"reaches: {replicas: 2,\n      bye: 5s}":  `s.yaml:3: expect[0].reaches.bye: unknown key (did you mean "by"?)`,
		"lost:\n    max: 0":                       "s.yaml:3: expect[0].max: an entry has one key",
		"":                                        "s.yaml:2: expect[0]: is empty",
		"lost":                                    "must be a kind and its limits",
		"lost: 0":                                 "must be a mapping",
		"lost:":                                   "needs min, max or both",
		"lost: {min: 0}":                          "cannot fail",
		"lost: {max: -1}":                         "cannot pass",
		"peakLag: {max: 5s}":                      "must be a number",
		"drainSeconds: {max: soon}":               "must be a number of seconds or a duration",
		"replicas: {min: 3, max: 2}":              "min is above max",
		"replicas: {from: 10s}":                   "needs min, max or both",
		"replicas: {to: 61s, max: 1}":             "61 s is after the run ends, at 60 s",
		"replicas: {from: 60s, max: 1}":           "from must come before to",
		"lag: {from: -1s, max: 1}":                "cannot be negative",
		"reaches: {replicas: 2}":                  "needs a deadline",
		"reaches: {replicas: 0, by: 5s}":          "at least 1",
		"reaches: {replicas: 1, by: 45}":          "must be a duration with a unit",
		"zero: {from: 20s, by: 10s}":              "from must not come after by",
		"drained: {by: 20s, to: 10s}":             "to must not come before by",
		"wait: {from: 5s}":                        "needs a limit",
		"wait: {percentile: 0.99, max: 1s}":       "write 99, not 0.99",
		"wait: {percentile: 101, max: 1s}":        "at most 100",
		"{lost: {max: 0}, duplicates: {max: 10}}": "an entry has one key",
	} {
		if _, err := parse(entry); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", entry, err, want)
		}
	}
}

func TestOutcomes(t *testing.T) {
	for entry, want := range map[string]string{
		"replicas: {to: 13s, max: 0}":                "✓ ready replicas at most 0 from 0 s to 13 s: 0 ready throughout",
		"replicas: {to: 13.1s, max: 0}":              "✗ ready replicas at most 0 from 0 s to 13.1 s: 4 ready at 13 s",
		"replicas: {from: 13s, to: 50s, min: 4}":     "✓ ready replicas at least 4 from 13 s to 50 s: 4 ready throughout",
		"replicas: {from: 20s, min: 2, max: 6}":      "✗ ready replicas between 2 and 6 from 20 s to 60 s: 0 ready at 50 s",
		"reaches: {replicas: 4, by: 13s}":            "✓ 4 replicas ready by 13 s: reached at 13 s",
		"reaches: {replicas: 4, by: 12s}":            "✗ 4 replicas ready by 12 s: reached at 13 s, with at most 0 ready by 12 s",
		"reaches: {replicas: 5, by: 30s}":            "✗ 5 replicas ready by 30 s: never reached, with at most 4 ready by 30 s",
		"reaches: {replicas: 1, from: 50s, by: 60s}": "✗ 1 replica ready between 50 s and 60 s: never reached, with at most 0 ready by 60 s",
		"zero: {by: 60s}":                            "✓ zero replicas by 60 s: reached at 50 s",
		"zero: {by: 45s}":                            "✗ zero replicas by 45 s: reached at 50 s, with 4 desired and 4 ready at 45 s",
		"zero: {by: 12s}":                            "✗ zero replicas by 12 s: reached at 50 s, with 4 desired and 0 ready at 12 s",
		"zero: {from: 40s, by: 50s}":                 "✓ zero replicas between 40 s and 50 s: reached at 50 s",
		"drained: {by: 33s}":                         "✓ no backlog from 33 s to 60 s: drained at 33 s",
		"drained: {by: 2s}":                          "✗ no backlog from 2 s to 60 s: drained at 33 s",
		"lag: {max: 3200}":                           "✓ lag at most 3,200 from 0 s to 60 s: between 0 and 3,200",
		"lag: {max: 1000}":                           "✗ lag at most 1,000 from 0 s to 60 s: 3,200 at 15 s, first outside the limits at 9 s",
		"lag: {from: 1.2s, to: 1.8s, max: 1}":        "✗ lag at most 1 from 1.2 s to 1.8 s: not measured: the lag was not read in that window",
		"wait: {from: 34s, max: 1s}":                 "✓ p99 wait at most 1 s from 34 s to 60 s: 10 ms",
		"wait: {percentile: 100, max: 5s}":           "✗ p100 wait at most 5 s from 0 s to 60 s: 9.59 s, first over the limit at 16 s",
		"wait: {from: 40s, max: 1s}":                 "✗ p99 wait at most 1 s from 40 s to 60 s: not measured: no record was seen to finish in that window",
		"timeToCapacitySeconds: {max: 8}":            "✓ time to capacity at most 8 s: 8 s, in the scale-up that began at 5 s",
		"timeToCapacitySeconds: {max: 7900ms}":       "✗ time to capacity at most 7.9 s: 8 s, in the scale-up that began at 5 s",
		"drainSeconds: {max: 10}":                    "✗ drain time at most 10 s: 18 s, from the peak at 15 s",
		"peakReplicas: {min: 4, max: 4}":             "✓ peak replicas exactly 4: 4 at 13 s",
		"replicaSeconds: {max: 100}":                 "✗ replica-seconds at most 100: 156",
	} {
		run := recordtest.Burst()
		judge(t, run, entry)
		outcome := run.Expectations[0]
		got := map[record.Verdict]string{record.Passed: "✓ ", record.Failed: "✗ "}[run.Verdict] + outcome.Limit + ": " + outcome.Observed
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", entry, got, want)
		}
	}
}

func TestNullNeverMeetsAnExpectation(t *testing.T) {
	for _, entry := range []string{"lost: {max: 5}", "timeToCapacitySeconds: {max: 1h}", "drainSeconds: {max: 1h}"} {
		run := recordtest.Play(60, 4, recordtest.Steps(0, 4), recordtest.Steps(0, 1))
		run.Ledger.Lost = nil
		if judge(t, run, entry); run.Verdict != record.Failed || !strings.Contains(run.Cause, "not measured: ") {
			t.Errorf("%s: %s: %s", entry, run.Verdict, run.Cause)
		}
	}
}

func TestCauseNamesWhatHeldReplicasUp(t *testing.T) {
	run := recordtest.Play(60, 4, recordtest.Steps(0, 0, 5, 4), recordtest.Steps(0, 0, 30, 4))
	judge(t, run, "reaches: {replicas: 4, by: 20s}")
	if want := "the longest part was 25 s until the autoscaler decided."; !strings.HasSuffix(run.Cause, want) {
		t.Errorf("cause = %q", run.Cause)
	}
}

func TestEvidenceThatCannotCarryAVerdict(t *testing.T) {
	skip := func(run *record.Run) { run.Timeline = append(run.Timeline[:20], run.Timeline[30:]...) }
	outage := func(at float64) []record.Fault { return []record.Fault{{T: at, Seconds: 8, Kind: record.StopBroker}} }
	for name, tc := range map[string]struct {
		spoil func(*record.Run)
		want  string // in the cause, or empty if the run still passes
	}{
		"cut short":         {func(r *record.Run) { r.CutShort = "interrupted" }, "interrupted"},
		"no samples":        {func(r *record.Run) { r.Timeline, r.Intervals = nil, nil }, "never read"},
		"a hole":            {skip, "not read from 19 s to 30 s"},
		"a late start":      {func(r *record.Run) { r.Timeline = r.Timeline[5:] }, "not read from 0 s to 5 s"},
		"an early end":      {func(r *record.Run) { r.Timeline = r.Timeline[:50] }, "not read from 49 s to 60 s"},
		"a planned outage":  {func(r *record.Run) { skip(r); r.Setup.Faults, r.Delivery.MaxBehindSeconds = outage(20), 10 }, ""},
		"lost in an outage": {func(r *record.Run) { r.Setup.Faults = outage(20); r.Delivery.Scheduled += 100 }, "not delivered"},
		"another outage":    {func(r *record.Run) { skip(r); r.Setup.Faults = outage(40) }, "hole"},
		"records missing":   {func(r *record.Run) { r.Delivery.Scheduled += 100 }, "not delivered"},
		"sent late":         {func(r *record.Run) { r.Delivery.MaxBehindSeconds = 3.5 }, "3.5 s behind"},
		"sent a bit late":   {func(r *record.Run) { r.Delivery.MaxBehindSeconds = 2.5 }, ""},
		"ledger is off":     {func(r *record.Run) { r.Ledger.Consumed-- }, "does not add up"},
		"broker disagrees":  {func(r *record.Run) { r.Ledger.Produced++; r.Ledger.Waiting++ }, "end offsets grew by 9,601"},
		"nothing expected":  {func(r *record.Run) { r.Setup.Expect = nil }, "Nothing was expected"},
	} {
		run := recordtest.Burst()
		tc.spoil(run)
		expect.Judge(run)
		want := map[bool]record.Verdict{true: record.Passed, false: record.Inconclusive}[tc.want == ""]
		if run.Verdict != want || !strings.Contains(run.Cause, tc.want) {
			t.Errorf("%s: %s: %s", name, run.Verdict, run.Cause)
		}
	}
}

func FuzzEntry(f *testing.F) {
	for _, seed := range []string{"lost: {max: 0}", "wait: {from: 1s, percentile: 50, max: 2s}", "zero: {by: 1m}", "drained: {by: 9s}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		if expectations, err := parse(entry); err == nil {
			run := recordtest.Burst()
			run.Setup.Expect = expectations
			if expect.Judge(run); run.Verdict == record.Inconclusive {
				t.Errorf("%q was accepted, but: %s", entry, run.Cause)
			}
		}
	})
}
