package comparison

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/reports/record"
)

func runWith(verdict record.Verdict, latency *float64) *record.Run {
	return &record.Run{Judgement: record.Judgement{Verdict: verdict, Summary: record.Summary{TimeToCapacitySeconds: latency}}}
}

func TestMedianAndRange(t *testing.T) {
	c := New("spike")
	for _, latency := range []float64{30, 10, 20, 90} {
		c.Add("lag", runWith(record.Passed, &latency))
	}
	c.Add("rate", runWith(record.Passed, new(5.0)))
	c.Add("lag", runWith(record.Failed, nil))

	cells := c.Rows()[0].Cells
	if got := cells[0].String() + " | " + cells[1].String(); got != "25 s (10 s to 90 s; not measured in 1 of 5) | 5 s" {
		t.Errorf("got %s", got)
	}
	encoded, err := json.Marshal(c)
	for _, want := range []string{`"timeToCapacitySeconds":{"median":25,"min":10,"max":90,"unmeasured":1}`, `"verdict":"failed","passed":4`} {
		if !strings.Contains(string(encoded), want) {
			t.Errorf("no %s in %s (%v)", want, encoded, err)
		}
	}
}

func TestWorse(t *testing.T) {
	bestToWorst := []*record.Run{
		runWith(record.Passed, new(5.0)), runWith(record.Passed, new(9.0)), runWith(record.Passed, nil),
		runWith(record.Inconclusive, new(1.0)), runWith(record.Failed, new(1.0)),
	}
	for i, a := range bestToWorst {
		for j, b := range bestToWorst {
			if Worse(a, b) != (i > j) {
				t.Errorf("Worse(%d, %d) = %v", i, j, i <= j)
			}
		}
	}
}
