package terminal

import (
	"strings"
	"testing"
	"time"

	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/recordtest"
)

func TestProgressInALogIsOccasional(t *testing.T) {
	var log strings.Builder
	progress := NewProgress(&log, "burst", 60)
	start := progress.shownAt
	for _, sample := range recordtest.Burst().Timeline {
		progress.now = func() time.Time { return start.Add(time.Duration(sample.T) * time.Second) }
		progress.Sample(sample)
	}
	progress.Close()
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	if len(lines) != 7 || lines[1] != "burst  13 s of 60 s  320/s  lag 2,560  ready 4/4  needed 4" || strings.ContainsAny(log.String(), "\r\x1b") {
		t.Errorf("got\n%s", &log)
	}
}

func TestVerdict(t *testing.T) {
	run := recordtest.Burst()
	run.Scenario, run.Setup.Scaling.Requested = "burst\x1b[2J", "keda"
	run.Verdict, run.Summary = record.Failed, figures.Summary(run)
	run.Expectations = []record.Outcome{{Limit: "4 replicas ready by 12 s", Observed: "reached at 13 s", When: new(12.0)}}
	var out strings.Builder
	if err := Verdict(&out, run); err != nil {
		t.Fatal(err)
	}
	words := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"FAILED burst [2J · sim · scaled by a model of KEDA (lag), not KEDA itself · a model of the consumer",
		"Scale-up latency 8 s", "✗ 4 replicas ready by 12 s: reached at 13 s", "12 s 320 4 4 0 0 2,240 ████████ ✗",
	} {
		if !strings.Contains(words, want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}
