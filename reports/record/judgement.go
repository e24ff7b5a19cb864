package record

// Verdict is the outcome of a run.
type Verdict string

// A run is inconclusive when its evidence cannot carry a verdict either way.
const (
	Passed       Verdict = "passed"
	Failed       Verdict = "failed"
	Inconclusive Verdict = "inconclusive"
)

// Judgement is everything concluded from a run's setup and evidence.
type Judgement struct {
	Verdict Verdict `json:"verdict"`
}

// Expectation is one entry of a scenario's expect list.
type Expectation struct {
	Kind string `json:"kind"`
}
