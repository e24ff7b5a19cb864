package page

import (
	"slices"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/recordtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(err error) { must(0, err) }

func judged(run *record.Run) *record.Run {
	run.Verdict = record.Failed
	run.Summary, run.ScaleUps, run.Elasticity = figures.Summary(run), figures.ScaleUps(run), figures.Elasticity(run)
	run.Expectations = []record.Outcome{{
		Expectation: record.Expectation{Kind: record.ExpectReaches, Replicas: 4, By: 30}, Limit: "4 by 30 s", Observed: "never",
	}}
	return run
}

func render(run *record.Run) string {
	var page strings.Builder
	check(Run(&page, run, Seeds{}))
	return page.String()
}

func TestADayFitsInThreeMegabytes(t *testing.T) {
	if size := len(render(judged(recordtest.Day()))); size > 3e6 {
		t.Errorf("%d bytes", size)
	}
}

func TestShowsWhatWasMeasuredOfAUsersConsumer(t *testing.T) {
	run := judged(recordtest.Burst())
	run.Calibration = &record.Calibration{WorkTimeSeconds: new(0.02), Threads: 1}
	if !strings.Contains(render(run), "workTime: 20ms") {
		t.Error("no consumer block")
	}
}

func TestWaterfallShowsTheStageThatNeverEnded(t *testing.T) {
	run := judged(recordtest.Play(60, 4, recordtest.Steps(0, 0, 10, 4), recordtest.Steps(0, 0, 20, 4)))
	run.ScaleUps[0].Stages, run.ScaleUps[0].TotalSeconds, run.ScaleUps[0].ShortSeconds = run.ScaleUps[0].Stages[:1], 10, 50
	want := []waterfallBar{
		{"decided", "Until the autoscaler decided", "10 s", 0, 20}, {"never", "Until pods were scheduled", "never", 20, 80},
	}
	if got := (runView{Run: run}).Waterfalls()[0].Bars; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
