package page

import (
	"cmp"

	"github.com/lagrig/lagrig/reports/curves"
	"github.com/lagrig/lagrig/reports/record"
)

// drawing is what assets/charts.js draws.
type drawing struct {
	Seconds float64 `json:"seconds"`
	Charts  []chart `json:"charts"`
	// Spans are shaded on every chart.
	Spans []span `json:"spans,omitempty"`
	// Dots are drawn by cost and wait, on a chart of their own.
	Dots []dot `json:"dots,omitempty"`
}

// chart is one panel on the shared time axis.
type chart struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Unit is replicas, seconds or count.
	Unit   string       `json:"unit"`
	Series []series     `json:"series,omitempty"`
	Heat   *curves.Heat `json:"heat,omitempty"`

	Bands      []band            `json:"bands,omitempty"`
	Deadlines  []deadline        `json:"deadlines,omitempty"`
	Rebalances []float64         `json:"rebalances,omitempty"`
	Decisions  []record.Decision `json:"decisions,omitempty"`
}

type series struct {
	Label string `json:"label"`
	// Colour names a custom property of the style sheet.
	Colour string `json:"colour"`
	record.Curve
	Steps  bool `json:"steps,omitempty"`
	Filled bool `json:"filled,omitempty"`
	Dashed bool `json:"dashed,omitempty"`
	// Low and High are the range around a median, at the same times.
	Low  []float64 `json:"low,omitempty"`
	High []float64 `json:"high,omitempty"`
	// Gap says what it means that there is no value.
	Gap string `json:"gap,omitempty"`
}

// band is the room that an expectation leaves a curve.
type band struct {
	From   float64  `json:"from"`
	To     float64  `json:"to"`
	Min    *float64 `json:"min"`
	Max    *float64 `json:"max"`
	Passed bool     `json:"passed"`
	Label  string   `json:"label"`
}

// deadline is a value that a curve must have come to by T.
type deadline struct {
	T      float64 `json:"t"`
	Value  float64 `json:"value"`
	Passed bool    `json:"passed"`
	Label  string  `json:"label"`
}

type span struct {
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	Label string  `json:"label"`
}

type dot struct {
	Cost   float64 `json:"cost"`
	Wait   float64 `json:"wait"`
	Label  string  `json:"label"`
	Colour string  `json:"colour"`
	Passed bool    `json:"passed"`
	Chosen bool    `json:"chosen,omitempty"`
}

func runDrawing(run *record.Run) drawing {
	replicas, lag, wait := replicasChart(run), lagChart(run), waitChart(run)
	if baseline := run.Setup.Baseline; baseline != nil {
		overlay := func(c *chart, label string, curve record.Curve, steps bool) {
			c.Series = append(c.Series, series{Label: label, Colour: "baseline", Curve: curve, Steps: steps, Dashed: true})
		}
		overlay(&replicas, "baseline ready", baseline.Trajectory.Ready, true)
		overlay(&lag, "baseline", baseline.Trajectory.Lag, false)
		overlay(&wait, "baseline p99", baseline.Trajectory.WaitP99, true)
	}
	for _, outcome := range run.Expectations {
		switch outcome.Kind {
		case record.ExpectReplicas, record.ExpectReaches, record.ExpectZero, "peakReplicas":
			replicas.expect(outcome, run.Seconds)
		case record.ExpectLag, record.ExpectDrained, "peakLag":
			lag.expect(outcome, run.Seconds)
		case record.ExpectWait, "waitP50Seconds", "waitP99Seconds", "waitMaxSeconds":
			wait.expect(outcome, run.Seconds)
		}
	}

	d := drawing{Seconds: max(run.Seconds, 1), Charts: []chart{ratesChart(run), replicas, lag, wait}}
	if heat := curves.HeatOf(run); len(heat.Rows) > 0 && len(heat.To) > 0 {
		d.Charts = append(d.Charts, chart{ID: "partitions", Title: "Lag by partition", Unit: "count", Heat: &heat})
	}
	for _, fault := range run.Setup.Faults {
		d.Spans = append(d.Spans, span{fault.T, fault.T + fault.Seconds, cmp.Or(fault.Description, fault.Kind)})
	}
	return d
}

func ratesChart(run *record.Run) chart {
	return chart{ID: "rates", Title: "Records per second", Unit: "count", Series: []series{
		{Label: "offered", Colour: "demand", Curve: curves.Offered(run), Steps: true, Filled: true},
		{Label: "produced", Colour: "second", Curve: curves.Produced(run), Dashed: true},
		{Label: "consumed", Colour: "main", Curve: curves.Consumed(run)},
	}}
}

func replicasChart(run *record.Run) chart {
	steps := func(steps record.Steps) record.Curve { return curves.Steps(steps, run.Seconds) }
	return chart{
		ID: "replicas", Title: "Replicas", Unit: "replicas", Rebalances: run.Rebalances(), Decisions: run.Decisions,
		Series: append(neededSeries(run.Replicas.Needed, run.Seconds, true),
			series{Label: "desired", Colour: "second", Curve: steps(run.Replicas.Desired), Steps: true, Dashed: true},
			series{Label: "ready", Colour: "main", Curve: steps(run.Replicas.Ready), Steps: true}),
	}
}

// neededSeries is empty if the demand is unknown.
func neededSeries(needed record.Steps, end float64, filled bool) []series {
	if len(needed) == 0 {
		return nil
	}
	return []series{{
		Label: "needed", Colour: "demand", Curve: curves.Steps(needed, end), Gap: "no count keeps up",
		Steps: true, Filled: filled, Dashed: !filled,
	}}
}

func lagChart(run *record.Run) chart {
	return chart{ID: "lag", Title: "Lag", Unit: "count", Series: []series{
		{Label: "lag", Colour: "lag", Curve: curves.Lag(run), Filled: true},
	}}
}

func waitChart(run *record.Run) chart {
	return chart{ID: "wait", Title: "Wait of finished records", Unit: "seconds", Series: []series{
		{Label: "longest", Colour: "demand", Curve: curves.Wait(run, 1), Steps: true, Filled: true},
		{Label: "p50", Colour: "third", Curve: curves.Wait(run, 0.5), Steps: true},
		{Label: "p99", Colour: "main", Curve: curves.Wait(run, 0.99), Steps: true},
	}}
}

// expect draws an expectation on the chart. A limit on a figure of the whole run spans all of it.
func (c *chart) expect(o record.Outcome, end float64) {
	label := o.Limit + ": " + o.Observed
	switch {
	case o.By > 0:
		c.Deadlines = append(c.Deadlines, deadline{o.By, float64(o.Replicas), o.Passed, label})
	case o.To > 0:
		c.Bands = append(c.Bands, band{o.From, o.To, o.Min, o.Max, o.Passed, label})
	case o.Max != nil && (o.Baseline == nil || !o.Passed):
		c.Bands = append(c.Bands, band{0, end, nil, o.Max, o.Passed, label})
	}
}
