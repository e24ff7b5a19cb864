// Package comparison gathers labelled groups of runs, so that they can be shown side by side.
package comparison

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/lagrig/lagrig/reports/curves"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// Comparison is one scenario under several settings or seeds. Its JSON form is comparison.json.
type Comparison struct {
	FormatVersion int    `json:"formatVersion"`
	Title         string `json:"title"`
	// Notes are sentences to show above everything else.
	Notes  []string `json:"notes,omitempty"`
	Groups []*Group `json:"groups"`
	// Candidates are settings that a search tried, shown by their cost and wait alone.
	Candidates []Candidate `json:"candidates,omitempty"`
}

// Group is the runs of one setting.
type Group struct {
	Label      string `json:"label"`
	Env        string `json:"env"`
	Autoscaler string `json:"autoscaler"`
	Runs       []Run  `json:"runs"`

	// Provenance says what scaled and what consumed.
	Provenance string `json:"-"`
	// Seconds and Needed are those of the longest run.
	Seconds float64      `json:"-"`
	Needed  record.Steps `json:"-"`
}

// Run is what a comparison keeps of a run.
type Run struct {
	Seed       uint64            `json:"seed"`
	Verdict    record.Verdict    `json:"verdict"`
	Cause      string            `json:"cause"`
	Summary    record.Summary    `json:"summary"`
	Trajectory record.Trajectory `json:"-"`
}

// Candidate is one setting that a search tried.
type Candidate struct {
	Label          string  `json:"label"`
	ReplicaSeconds float64 `json:"replicaSeconds"`
	WaitP99Seconds float64 `json:"waitP99Seconds"`
	Passed         bool    `json:"passed"`
	Chosen         bool    `json:"chosen"`
}

// New returns an empty comparison.
func New(title string) *Comparison {
	return &Comparison{FormatVersion: record.FormatVersion, Title: title, Groups: []*Group{}}
}

// Add puts a judged run in the group with that label. Groups keep the order in which they were first named.
func (c *Comparison) Add(label string, run *record.Run) {
	i := slices.IndexFunc(c.Groups, func(g *Group) bool { return g.Label == label })
	if i < 0 {
		i = len(c.Groups)
		c.Groups = append(c.Groups, &Group{Label: label, Env: run.Env, Autoscaler: run.Autoscaler, Provenance: human.Provenance(run)})
	}
	group := c.Groups[i]
	group.Runs = append(group.Runs, Run{run.Seed, run.Verdict, run.Cause, run.Summary, curves.Trajectory(run)})
	if run.Seconds > group.Seconds {
		group.Seconds, group.Needed = run.Seconds, run.Replicas.Needed
	}
}

// Passed counts the group's runs that passed.
func (g *Group) Passed() int {
	passed := 0
	for i := range g.Runs {
		if g.Runs[i].Verdict == record.Passed {
			passed++
		}
	}
	return passed
}

// Worst returns the first of the group's runs with the worst verdict.
func (g *Group) Worst() Run {
	return slices.MaxFunc(g.Runs, func(a, b Run) int { return cmp.Compare(a.Verdict.Rank(), b.Verdict.Rank()) })
}

// Spread is one figure over the runs of a group. Its values are null if no run measured it.
type Spread struct {
	Median *float64 `json:"median"`
	Min    *float64 `json:"min"`
	Max    *float64 `json:"max"`
	// Unmeasured counts the runs in which the figure was null. They are no part of the median or the range.
	Unmeasured int `json:"unmeasured"`
}

// Spread returns the median and range of a figure.
func (g *Group) Spread(figure record.Figure) Spread {
	var values []float64
	for i := range g.Runs {
		if value := figure.Of(&g.Runs[i].Summary); value != nil {
			values = append(values, *value)
		}
	}
	spread := Spread{Unmeasured: len(g.Runs) - len(values)}
	if slices.Sort(values); len(values) > 0 {
		spread.Median, spread.Min, spread.Max = new(curves.Median(values)), &values[0], &values[len(values)-1]
	}
	return spread
}

// MarshalJSON adds the group's verdict and the spread of each figure.
func (g *Group) MarshalJSON() ([]byte, error) {
	type fields Group
	figures := map[string]Spread{}
	for _, figure := range record.Figures {
		figures[figure.Name] = g.Spread(figure)
	}
	return json.Marshal(struct {
		*fields
		Verdict record.Verdict    `json:"verdict"`
		Passed  int               `json:"passed"`
		Figures map[string]Spread `json:"figures"`
	}{(*fields)(g), g.Worst().Verdict, g.Passed(), figures})
}

// Worse reports whether a is a worse run than b: by verdict, then by expectations missed, then by time to capacity,
// p99 wait and cost. A figure that was not measured is the worst.
func Worse(a, b *record.Run) bool {
	never := new(math.Inf(1))
	badness := func(run *record.Run) []float64 {
		return []float64{
			float64(run.Verdict.Rank()), float64(len(run.Missed())), *cmp.Or(run.Summary.TimeToCapacitySeconds, never),
			*cmp.Or(run.Summary.WaitP99Seconds, never), run.Summary.ReplicaSeconds,
		}
	}
	return slices.Compare(badness(a), badness(b)) > 0
}
