package record

import "time"

// Tolerance is how much worse than its baseline a figure may be: the larger of the two amounts. One that is nil
// has its default.
type Tolerance struct {
	Percent *float64 `json:"percent,omitempty"`
	// Floor is in the figure's own unit.
	Floor *float64 `json:"floor,omitempty"`
	// Off lets the figure be anything.
	Off bool `json:"off,omitempty"`
}

// Baseline is what a run keeps of the earlier run that it is gated against, so that it can be judged and drawn
// again without it.
type Baseline struct {
	Started    time.Time `json:"started"`
	Autoscaler string    `json:"autoscaler"`
	Summary    Summary   `json:"summary"`
	// Limits are the baseline's figures with the tolerance added. They are judged like the scenario's expectations.
	Limits     []Expectation `json:"limits"`
	Trajectory Trajectory    `json:"trajectory"`
}

// Trajectory is as much of a run as it takes to draw it over another.
type Trajectory struct {
	Ready   Curve `json:"ready"`
	Lag     Curve `json:"lag"`
	WaitP99 Curve `json:"waitP99"`
}

// Gap stands in a Curve where there is no value.
const Gap = -1

// Curve is a quantity over time, as two lists of one length.
type Curve struct {
	T []float64 `json:"t"`
	V []float64 `json:"v"`
}

// Add appends a point.
func (c *Curve) Add(t, v float64) { c.T, c.V = append(c.T, t), append(c.V, v) }
