package curves

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/recordtest"
)

func TestThinningKeepsEveryPeakAndReplicaChange(t *testing.T) {
	run := recordtest.Day()
	var spikes []float64
	for i := 7; i < len(run.Timeline); i += 89 { // One second long, and at every position within a stretch.
		run.Timeline[i].Lag = 1_000_000 + int64(i)
		spikes = append(spikes, run.Timeline[i].T)
	}
	run.Intervals[777].PeakLag[41] = 5_000_000

	lag := Lag(run)
	if len(lag.T) > 2*record.MaxIntervals+2 || !slices.IsSorted(lag.T) || lag.T[0] != 0 || lag.T[len(lag.T)-1] != run.Seconds {
		t.Errorf("%d points from %v to %v", len(lag.T), lag.T[0], lag.T[len(lag.T)-1])
	}
	for _, spike := range spikes {
		if i, kept := slices.BinarySearch(lag.T, spike); !kept || lag.V[i] != 1_000_000+spike {
			t.Fatalf("the peak at %v s is gone", spike)
		}
	}
	if got, want := len(Steps(run.Replicas.Ready, run.Seconds).T), len(run.Replicas.Ready)+1; got != want {
		t.Errorf("%d points for %d replica changes and the end", got, want-1)
	}
	if heat := HeatOf(run); heat.Lag[777/2][41] != 5_000_000 {
		t.Error("one partition's peak is gone from the heat map")
	}
}

func TestEnvelope(t *testing.T) {
	got := EnvelopeOf([]record.Curve{
		{T: []float64{0, 1, 3}, V: []float64{record.Gap, 2, 2}},
		{T: []float64{0, 2, 3}, V: []float64{record.Gap, 6, 6}},
		{T: []float64{0, 2.2, 2.4, 3}, V: []float64{record.Gap, 9, 1, 1}},
	}, 3)
	times := []float64{0, 1, 2, 3}
	want := Envelope{
		Median: record.Curve{T: times, V: []float64{record.Gap, 2, 6, 2}},
		Low:    record.Curve{T: times, V: []float64{record.Gap, 2, 2, 1}},
		High:   record.Curve{T: times, V: []float64{record.Gap, 2, 9, 6}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
