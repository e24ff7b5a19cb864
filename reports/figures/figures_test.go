package figures_test

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/recordtest"
)

var steps = recordtest.Steps

func runOf(seconds float64, replicas record.Replicas) *record.Run {
	return &record.Run{Evidence: record.Evidence{Seconds: seconds, Replicas: replicas}}
}

func TestTimeToCapacity(t *testing.T) {
	for name, tc := range map[string]struct {
		needed, ready record.Steps
		want          *float64
	}{
		"never short":                 {steps(0, 2), steps(0, 2), new(0.0)},
		"from event times":            {steps(0, 0, 5.25, 6), steps(0, 0, 9, 1, 21.5, 8), new(16.25)},
		"the longest of several":      {steps(0, 1, 10, 2, 40, 5), steps(0, 1, 13, 2, 47, 5), new(7.0)},
		"a rising load is one":        {steps(0, 1, 10, 3, 15, 6), steps(0, 1, 15, 3, 30, 6), new(20.0)},
		"a replica that dies":         {steps(0, 3), steps(0, 3, 20, 2, 24, 3), new(4.0)},
		"met as the load falls":       {steps(0, 4, 30, 0), steps(0, 0, 30, 4), new(30.0)},
		"met after the load eased":    {steps(0, 6, 10, 4), steps(0, 0, 30, 4), new(30.0)},
		"ended by the load falling":   {steps(0, 4, 30, 1), steps(0, 1), nil},
		"ended by the end of the run": {steps(0, 1, 90, 4), steps(0, 1), nil},
		"one of two is not met":       {steps(0, 2, 50, 6, 60, 2), steps(0, 0, 5, 2), nil},
		"no count keeps up":           {steps(0, 1, 10, record.NoCountKeepsUp, 20, 4), steps(0, 1, 30, 12), nil},
		"capacity unknown":            {nil, steps(0, 1), nil},
	} {
		run := runOf(100, record.Replicas{Needed: tc.needed, Ready: tc.ready, Assigned: tc.ready})
		summary := figures.Summary(run)
		if !cmp.Equal(summary.TimeToCapacitySeconds, tc.want) || !cmp.Equal(summary.TimeToAssignedSeconds, tc.want) {
			t.Errorf("%s: (-got +want)\n%s", name, cmp.Diff(summary.TimeToCapacitySeconds, tc.want))
		}
	}
}

func TestSummaryOfABurst(t *testing.T) {
	run := recordtest.Burst()
	got := figures.Summary(run)
	got.WaitP50Seconds, got.WaitP99Seconds, got.WaitMaxSeconds = nil, nil, nil
	want := record.Summary{
		TimeToFirstReplicaSeconds: new(8.0), TimeToCapacitySeconds: new(8.0), TimeToAssignedSeconds: new(10.0),
		// 3,200 records pile up by 15 s. They go at 160 a second, and the last second's 320 are no backlog.
		DrainSeconds: new(18.0), PeakLag: new(int64(3200)), FinalLag: new(int64(0)),
		PeakReplicas: 4, ReplicaSeconds: 4 * 39, IdealReplicaSeconds: new(4 * 30.0), Reversals: 1, Ledger: run.Ledger,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestUnfinishedRecordsCountAtTheirAge(t *testing.T) {
	run := recordtest.Burst()
	run.Unfinished.Add(50, run.Ledger.Consumed/50)
	if got := *figures.Summary(run).WaitP99Seconds; math.Abs(got-50) > 0.5 {
		t.Errorf("p99 wait = %v, want 50", got)
	}
}

func TestReversals(t *testing.T) {
	for want, desired := range []record.Steps{
		steps(0, 0, 1, 1, 2, 5), steps(0, 5, 1, 2, 2, 1, 3, 2), steps(0, 0, 1, 4, 2, 8, 3, 7, 4, 0, 5, 1),
	} {
		if got := figures.Summary(runOf(10, record.Replicas{Desired: desired})).Reversals; got != want {
			t.Errorf("%v has %d reversals, want %d", desired, got, want)
		}
	}
}

func TestElasticityOfTheWorkedExample(t *testing.T) {
	run := runOf(300, record.Replicas{Needed: steps(0, 1, 60, 4, 180, 2), Ready: steps(0, 1, 90, 3, 120, 6, 240, 2)})
	want := &record.Elasticity{
		UnderReplicas: 0.4, OverReplicas: 1.2, UnderTimeshare: 0.2, OverTimeshare: 0.4, JitterPerMinute: 0.8,
		UnderPercent: 10, OverPercent: 50,
	}
	if diff := cmp.Diff(want, figures.Elasticity(run)); diff != "" {
		t.Error(diff)
	}
}

func TestScaleUpStages(t *testing.T) {
	want := []record.ScaleUp{{
		T: 5, To: 4, ShortSeconds: 8, TimeToCapacitySeconds: new(8.0), TotalSeconds: 28,
		Stages: []record.Stage{
			{Until: "decided", Seconds: 5}, {Until: "scheduled", Seconds: 1}, {Until: "ready", Seconds: 2},
			{Until: "assigned", Seconds: 2}, {Until: "drained", Seconds: 18},
		},
	}}
	if diff := cmp.Diff(want, figures.ScaleUps(recordtest.Burst())); diff != "" {
		t.Error(diff)
	}
}

func TestStagesAddUp(t *testing.T) {
	anySteps := rapid.Custom(func(t *rapid.T) (s record.Steps) {
		at := 0.0
		for _, count := range rapid.SliceOfN(rapid.IntRange(0, 6), 1, 8).Draw(t, "counts") {
			s.Set(at, count)
			at += float64(rapid.IntRange(1, 80).Draw(t, "quarters")) / 4
		}
		return s
	})
	rapid.Check(t, func(t *rapid.T) {
		run := recordtest.Play(120, 6, anySteps.Draw(t, "needed"), anySteps.Draw(t, "desired"))
		for _, scaleUp := range figures.ScaleUps(run) {
			sum := 0.0
			for _, stage := range scaleUp.Stages {
				if sum += stage.Seconds; stage.Seconds < 0 {
					t.Fatalf("a stage runs backwards: %+v", scaleUp)
				}
				if latency := scaleUp.TimeToCapacitySeconds; stage.Until == record.StageReady && latency != nil && sum != *latency {
					t.Fatalf("the stages until ready are not the time to capacity: %+v", scaleUp)
				}
			}
			if sum != scaleUp.TotalSeconds || scaleUp.TimeToCapacitySeconds != nil && len(scaleUp.Stages) < 3 {
				t.Fatalf("the stages do not add up: %+v", scaleUp)
			}
		}
	})
}
