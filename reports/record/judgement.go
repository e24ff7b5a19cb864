package record

import "slices"

// Verdict is the outcome of a run.
type Verdict string

// A run is inconclusive when its evidence cannot carry a verdict either way.
const (
	Passed       Verdict = "passed"
	Failed       Verdict = "failed"
	Inconclusive Verdict = "inconclusive"
)

// Rank orders verdicts from best to worst. A failure is known to be one, whatever other runs could not tell.
func (v Verdict) Rank() int { return slices.Index([]Verdict{Passed, Inconclusive, Failed}, v) }

// Judgement is everything concluded from a run's setup and evidence.
type Judgement struct {
	Verdict Verdict `json:"verdict"`
	// Cause says in plain words why the verdict is what it is.
	Cause   string  `json:"cause"`
	Summary Summary `json:"summary"`
	// Expectations has the outcome of each of the scenario's expectations, then of each limit that a baseline set.
	Expectations []Outcome `json:"expectations"`
	ScaleUps     []ScaleUp `json:"scaleUps"`
	// Elasticity is null when the replicas needed are not known for the whole run.
	Elasticity *Elasticity `json:"elasticity"`
	// Findings are listed with the likeliest root cause first. A healthy run has none.
	Findings []Finding `json:"findings"`
}

// Missed returns the expectations that were not met.
func (j *Judgement) Missed() []Outcome {
	var missed []Outcome
	for _, outcome := range j.Expectations {
		if !outcome.Passed {
			missed = append(missed, outcome)
		}
	}
	return missed
}

// The kinds of expectation that look at a part of the run. Any other kind is the name of a Figure.
const (
	// ExpectReplicas keeps the ready replicas within Min and Max between From and To.
	ExpectReplicas = "replicas"
	// ExpectReaches wants Replicas ready at some time between From and By.
	ExpectReaches = "reaches"
	// ExpectZero wants no replica desired or ready at some time between From and By.
	ExpectZero = "zero"
	// ExpectDrained wants no backlog between By and To.
	ExpectDrained = "drained"
	// ExpectLag keeps the lag within Min and Max between From and To.
	ExpectLag = "lag"
	// ExpectWait keeps a Percentile of the waits between From and To within Max seconds.
	ExpectWait = "wait"
)

// Expectation is one entry of a scenario's expect list, with its defaults filled in. Its kind says which fields count.
type Expectation struct {
	// Kind is the entry's key: replicas, reaches, zero, drained, lag, wait or the name of a summary figure.
	Kind       string   `json:"kind"`
	From       float64  `json:"from,omitempty"`
	To         float64  `json:"to,omitempty"`
	By         float64  `json:"by,omitempty"`
	Replicas   int      `json:"replicas,omitempty"`
	Percentile float64  `json:"percentile,omitempty"`
	Min        *float64 `json:"min,omitempty"`
	Max        *float64 `json:"max,omitempty"`
	// Baseline is the baseline's own figure, if a baseline set this limit.
	Baseline *float64 `json:"baseline,omitempty"`
}

// Outcome is an expectation held against the run.
type Outcome struct {
	Expectation
	Passed bool `json:"passed"`
	// Limit says what was expected, such as "6 replicas ready by 45 s".
	Limit string `json:"limit"`
	// Measured is the value nearest to the limit or furthest past it: for a deadline, the time it was met.
	// It is null if there is none, which never passes.
	Measured *float64 `json:"measured"`
	// When is the moment to look at: where the limit was first broken or, if it held, where Measured was taken.
	When *float64 `json:"when"`
	// Observed says what happened, such as "reached at 52 s, with 4 ready at 45 s".
	Observed string `json:"observed"`
}

// ScaleUp is a stretch with fewer replicas ready than needed or, where that is unknown, than desired.
type ScaleUp struct {
	T float64 `json:"t"`
	// From is the count that was ready at T.
	From int `json:"from"`
	// To is the count that the load called for. If none keeps up, it is the most that were desired.
	To int `json:"to"`
	// ShortSeconds is how long the stretch lasted, however it ended.
	ShortSeconds float64 `json:"shortSeconds"`
	// TimeToCapacitySeconds is null if the stretch ended only because the load fell or the run ended.
	TimeToCapacitySeconds *float64 `json:"timeToCapacitySeconds"`
	// Stages follow one another from T on. Those that were never completed are left out.
	Stages []Stage `json:"stages"`
	// TotalSeconds is the sum of the stages.
	TotalSeconds float64 `json:"totalSeconds"`
}

// The stages of a scale-up, in order, each named for what ends it.
const (
	StageDecided   = "decided"
	StageScheduled = "scheduled"
	StageReady     = "ready"
	StageAssigned  = "assigned"
	StageDrained   = "drained"
)

// Stages lists them.
var Stages = []string{StageDecided, StageScheduled, StageReady, StageAssigned, StageDrained}

// Stage is one part of a scale-up.
type Stage struct {
	// Until is decided, scheduled, ready, assigned or drained.
	Until   string  `json:"until"`
	Seconds float64 `json:"seconds"`
}

// Elasticity holds the SPEC Research Group's measures of how ready replicas followed needed ones. Zero is ideal.
type Elasticity struct {
	// UnderReplicas and OverReplicas are the accuracy: the mean shortfall and the mean excess over the whole run.
	UnderReplicas float64 `json:"underReplicas"`
	OverReplicas  float64 `json:"overReplicas"`
	// UnderPercent and OverPercent are the same, with each moment taken relative to max(needed, 1).
	UnderPercent float64 `json:"underPercent"`
	OverPercent  float64 `json:"overPercent"`
	// UnderTimeshare and OverTimeshare are the fractions of the run with too few and too many.
	UnderTimeshare float64 `json:"underTimeshare"`
	OverTimeshare  float64 `json:"overTimeshare"`
	// JitterPerMinute is the replicas added and removed beyond what demand called for. Negative is sluggish.
	JitterPerMinute float64 `json:"jitterPerMinute"`
}

// Finding is something that the run diagnosed in itself.
type Finding struct {
	Rule string `json:"rule"`
	// Message says what is wrong.
	Message string `json:"message"`
	// Evidence gives the measurements that show it.
	Evidence string `json:"evidence"`
	// Advice is the change to try.
	Advice string `json:"advice"`
	// From and To bound the part of the run that shows it.
	From float64 `json:"from"`
	To   float64 `json:"to"`
}
