// Package matchers holds Gomega matchers for the record of a run.
//
//	Expect(run).To(ReachReplicas(6).By(45 * time.Second))
//	Expect(run).To(HoldReplicas(0, 0).Between(0, 5*time.Second))
//	Expect(run).To(HaveFigure("waitP99Seconds", BeNumerically("<", 20)))
//	Expect(run).To(HavePassed())
//
// What a run did not measure, or did not last long enough to show, is an error and not a mismatch, so that it fails
// under NotTo as well.
package matchers

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onsi/gomega/types"

	"github.com/lagrig/lagrig/reports/record"
)

// HavePassed succeeds if the run met all of its scenario's expectations. An inconclusive run is an error.
func HavePassed() types.GomegaMatcher {
	return &matcher{want: "pass", judge: func(run *record.Run) (bool, string, error) {
		seen := []string{"it " + string(run.Verdict)}
		for _, missed := range run.Missed() {
			seen = append(seen, fmt.Sprintf("wanted %s: %s", missed.Limit, missed.Observed))
		}
		return run.Verdict == record.Passed, strings.Join(seen, "\n    "), nil
	}}
}

// MissExpectation succeeds if the run missed one of its scenario's expectations of that kind, such as "reaches".
// It is an error if the scenario has none of that kind.
func MissExpectation(kind string) types.GomegaMatcher {
	return &matcher{want: "miss an expectation of kind " + kind, judge: func(run *record.Run) (bool, string, error) {
		if !slices.ContainsFunc(run.Expectations, func(o record.Outcome) bool { return o.Kind == kind }) {
			return false, "", fmt.Errorf("%s has no expectation of kind %q", run.Scenario, kind)
		}
		for _, missed := range run.Missed() {
			if missed.Kind == kind {
				return true, fmt.Sprintf("it missed %s: %s", missed.Limit, missed.Observed), nil
			}
		}
		return false, "it missed none", nil
	}}
}

// HaveFinding succeeds if the run diagnosed itself with that rule, such as "hot-partition".
func HaveFinding(rule string) types.GomegaMatcher {
	return &matcher{want: "have the finding " + rule, judge: func(run *record.Run) (bool, string, error) {
		var rules []string
		found := false
		for _, finding := range run.Findings {
			rules, found = append(rules, finding.Rule), found || finding.Rule == rule
		}
		return found, fmt.Sprintf("its findings are %q", rules), nil
	}}
}

// HaveFigure applies a matcher to one figure of the summary, as a float64. The name is its key in result.json.
func HaveFigure(name string, inner types.GomegaMatcher) types.GomegaMatcher {
	return &matcher{want: "have a matching " + name, judge: func(run *record.Run) (bool, string, error) {
		figure, known := record.FigureNamed(name)
		if !known {
			return false, "", fmt.Errorf("there is no figure called %q", name)
		}
		value := figure.Of(&run.Summary)
		if value == nil {
			return false, "", fmt.Errorf("%s was not measured", name)
		}
		ok, err := inner.Match(*value)
		if ok {
			return true, inner.NegatedFailureMessage(*value), err
		}
		return false, inner.FailureMessage(*value), err
	}}
}

// Reach is a number of replicas that awaits its deadline.
type Reach struct {
	replicas int
	from     time.Duration
}

// ReachReplicas wants at least n replicas ready at some time.
func ReachReplicas(n int) Reach { return Reach{replicas: n} }

// After looks only from t on.
func (r Reach) After(t time.Duration) Reach { return Reach{r.replicas, t} }

// By sets the deadline, from the start of the profile.
func (r Reach) By(deadline time.Duration) types.GomegaMatcher {
	want := fmt.Sprintf("have %d replicas ready between %s and %s", r.replicas, r.from, deadline)
	return &matcher{want: want, from: r.from, until: deadline, judge: func(run *record.Run) (bool, string, error) {
		t, reached := run.Replicas.Ready.Reaches(r.replicas, r.from.Seconds(), run.Seconds)
		if !reached {
			return false, "it never had", nil
		}
		return t <= deadline.Seconds(), fmt.Sprintf("it had at %.1fs", t), nil
	}}
}

// Hold is a band of replicas that awaits its window.
type Hold struct{ low, high int }

// HoldReplicas wants the ready replicas to stay between low and high, both included.
func HoldReplicas(low, high int) Hold { return Hold{low, high} }

// Between sets the window, from the start of the profile.
func (h Hold) Between(from, to time.Duration) types.GomegaMatcher {
	want := fmt.Sprintf("hold %d to %d ready replicas from %s to %s", h.low, h.high, from, to)
	return &matcher{want: want, from: from, until: to, judge: func(run *record.Run) (bool, string, error) {
		lowest, highest := run.Replicas.Ready.Range(from.Seconds(), to.Seconds())
		seen := fmt.Sprintf("it had as few as %d, at %.1fs, and as many as %d, at %.1fs", lowest.Count, lowest.T, highest.Count, highest.T)
		return h.low <= lowest.Count && highest.Count <= h.high, seen, nil
	}}
}

// ScaleToZeroBy wants no replica desired or ready at the deadline.
func ScaleToZeroBy(deadline time.Duration) types.GomegaMatcher {
	return &matcher{want: fmt.Sprintf("be at zero by %s", deadline), until: deadline, judge: func(run *record.Run) (bool, string, error) {
		t, reached := run.ZeroSince(deadline.Seconds())
		if !reached {
			return false, "it was not, then or later", nil
		}
		return t <= deadline.Seconds(), fmt.Sprintf("it was from %.1fs", t), nil
	}}
}
