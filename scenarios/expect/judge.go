package expect

import (
	"slices"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/findings"
	"github.com/lagrig/lagrig/reports/record"
)

// Judge replaces the run's Judgement with one drawn from its Setup and Evidence alone.
func Judge(run *record.Run) {
	run.Judgement = record.Judgement{
		Summary:      figures.Summary(run),
		ScaleUps:     figures.ScaleUps(run),
		Elasticity:   figures.Elasticity(run),
		Expectations: []record.Outcome{},
	}
	run.Findings = findings.Find(run)
	for _, expectation := range expectationsOf(run) {
		run.Expectations = append(run.Expectations, check(run, expectation))
	}

	if doubt, missed := doubt(run), run.Missed(); doubt != "" {
		run.Verdict, run.Cause = record.Inconclusive, doubt
	} else if len(missed) > 0 {
		run.Verdict, run.Cause = record.Failed, whyFailed(run, missed[0])
	} else {
		run.Verdict, run.Cause = record.Passed, whyPassed(run)
	}
}

// JudgeStored is Judge for a run that was read from a file, whose expectations no scenario vouches for.
func JudgeStored(run *record.Run) error {
	for _, expectation := range expectationsOf(run) {
		if err := Validate(expectation, run.Setup.Seconds); err != nil {
			return exit.BadInput.Errorf("the result of %q: expectation %q: %w", run.Scenario, expectation.Kind, err)
		}
	}
	Judge(run)
	return nil
}

func expectationsOf(run *record.Run) []record.Expectation {
	if run.Setup.Baseline == nil {
		return run.Setup.Expect
	}
	return slices.Concat(run.Setup.Expect, run.Setup.Baseline.Limits)
}
