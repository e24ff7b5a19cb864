package record_test

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/reports/record"
)

func TestFiguresMatchTheSummary(t *testing.T) {
	var keys map[string]*float64
	encoded, _ := json.Marshal(record.Summary{})
	if err := json.Unmarshal(encoded, &keys); err != nil {
		t.Fatal(err)
	}
	if want, got := slices.Sorted(maps.Keys(keys)), slices.Sorted(slices.Values(record.FigureNames())); !slices.Equal(got, want) {
		t.Fatalf("figures are %v, but the summary has %v", got, want)
	}
	for _, figure := range record.Figures {
		var summary record.Summary
		if err := json.Unmarshal([]byte(`{"`+figure.Name+`": 7}`), &summary); err != nil {
			t.Fatal(err)
		}
		if got := figure.Of(&summary); got == nil || *got != 7 {
			t.Errorf("%s reads another field", figure.Name)
		}
	}
}

func TestQuantilesOfMergedHistogramsAreWithinOnePercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		waits := rapid.SliceOfN(rapid.Float64Range(0.001, 1e5), 1, 60).Draw(t, "waits")
		var merged record.Histogram
		for chunk := range slices.Chunk(waits, 7) {
			var part record.Histogram
			for _, wait := range chunk {
				part.Add(wait, 1)
			}
			merged.Merge(part)
		}
		slices.Sort(waits)
		for _, q := range []float64{0.5, 0.99, 1} {
			want := waits[int(math.Ceil(q*float64(len(waits))))-1]
			if got, _ := merged.Quantile(q); math.Abs(got/want-1) > 0.01 {
				t.Fatalf("quantile %v = %v, want %v", q, got, want)
			}
		}
	})
}

func TestRebalances(t *testing.T) {
	evidence := record.Evidence{Assignments: []record.Assignment{
		{T: 0, Members: 1, Owners: []int{0, 0}},
		{T: 5, Members: 2, Owners: []int{0, record.NoOwner}, Rebalancing: true},
		{T: 6, Members: 2, Owners: []int{0, 1}, Rebalancing: true},
		{T: 7, Members: 2, Owners: []int{0, 1}},
		{T: 9, Members: 2, Owners: []int{0, record.NoOwner}}, // Killed, and still a member.
		{T: 54, Members: 1, Owners: []int{0, 0}},             // Too quick to be seen under way.
		{T: 60, Members: 0, Owners: []int{record.NoOwner, record.NoOwner}},
	}}
	if got := evidence.Rebalances(); !slices.Equal(got, []float64{5, 54}) {
		t.Errorf("rebalances at %v, want 5 and 54", got)
	}
}
