package matchers

import (
	"fmt"
	"strings"
	"time"

	"github.com/lagrig/lagrig/reports/record"
)

// matcher holds what all matchers share: the checks that a run can answer the question, and the messages.
type matcher struct {
	// want completes "Expected the run to ...".
	want string
	// from and until are the part of the run that is judged. The run must have lasted that long.
	from, until time.Duration
	judge       func(*record.Run) (ok bool, seen string, err error)
}

// Match implements types.GomegaMatcher.
func (m *matcher) Match(actual any) (bool, error) {
	run, ok := actual.(*record.Run)
	switch {
	case !ok || run == nil:
		return false, fmt.Errorf("expected a *record.Run that is not nil, and got a %T", actual)
	case run.Verdict == record.Inconclusive:
		return false, fmt.Errorf("%s is inconclusive: %s", run.Scenario, run.Cause)
	case m.from > m.until:
		return false, fmt.Errorf("the window from %s to %s ends before it starts", m.from, m.until)
	case m.until.Seconds() > run.Seconds:
		return false, fmt.Errorf("%s ended at %.1fs, so it cannot show what held at %s", run.Scenario, run.Seconds, m.until)
	}
	ok, _, err := m.judge(run)
	return ok, err
}

// FailureMessage implements types.GomegaMatcher.
func (m *matcher) FailureMessage(actual any) string { return m.message(actual, "to") }

// NegatedFailureMessage implements types.GomegaMatcher.
func (m *matcher) NegatedFailureMessage(actual any) string { return m.message(actual, "not to") }

func (m *matcher) message(actual any, to string) string {
	run := actual.(*record.Run) // Gomega asks for a message only after a Match without error.
	_, seen, _ := m.judge(run)
	return fmt.Sprintf("Expected %s %s %s, but\n    %s\nneeded:  %s\ndesired: %s\nready:   %s", run.Scenario, to, m.want, seen,
		trajectory(run.Replicas.Needed), trajectory(run.Replicas.Desired), trajectory(run.Replicas.Ready))
}

// trajectory writes steps as COUNT@TIME, up to what fits a few lines.
func trajectory(steps record.Steps) string {
	const most = 40
	var words []string
	for _, step := range steps[:min(len(steps), most)] {
		if step.Count == record.NoCountKeepsUp {
			words = append(words, fmt.Sprintf("too-many@%.1fs", step.T))
		} else {
			words = append(words, fmt.Sprintf("%d@%.1fs", step.Count, step.T))
		}
	}
	if len(steps) > most {
		words = append(words, fmt.Sprintf("and %d more changes", len(steps)-most))
	}
	return strings.Join(words, " ")
}
