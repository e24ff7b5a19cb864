package matchers_test

import (
	"strings"
	"testing"
	"time"

	"github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/lagrig/lagrig/e2e/matchers"
	"github.com/lagrig/lagrig/reports/record"
)

const s = time.Second

func sampleRun() *record.Run {
	run := &record.Run{Scenario: "spike"}
	run.Seconds, run.Verdict = 60, record.Failed
	run.Replicas.Ready = record.Steps{{T: 0, Count: 0}, {T: 7, Count: 1}, {T: 20, Count: 6}, {T: 50, Count: 0}}
	run.Replicas.Desired = run.Replicas.Ready
	run.Summary.PeakReplicas = 6
	run.Expectations = []record.Outcome{{Expectation: record.Expectation{Kind: "reaches"}}}
	run.Findings = []record.Finding{{Rule: "slow-start"}}
	return run
}

func TestMatchers(t *testing.T) {
	for name, tc := range map[string]struct{ holds, fails types.GomegaMatcher }{
		"reach":       {matchers.ReachReplicas(6).By(20 * s), matchers.ReachReplicas(6).By(19 * s)},
		"reach never": {matchers.ReachReplicas(1).By(60 * s), matchers.ReachReplicas(7).By(60 * s)},
		"reach again": {matchers.ReachReplicas(1).After(49 * s).By(60 * s), matchers.ReachReplicas(1).After(50 * s).By(60 * s)},
		"hold":        {matchers.HoldReplicas(1, 6).Between(7*s, 50*s), matchers.HoldReplicas(1, 5).Between(7*s, 50*s)},
		"zero":        {matchers.ScaleToZeroBy(50 * s), matchers.ScaleToZeroBy(49 * s)},
		"verdict":     {matchers.MissExpectation("reaches"), matchers.HavePassed()},
		"finding":     {matchers.HaveFinding("slow-start"), matchers.HaveFinding("flapping")},
		"figure":      {matchers.HaveFigure("peakReplicas", gomega.Equal(6.0)), matchers.HaveFigure("peakReplicas", gomega.BeZero())},
	} {
		run := sampleRun()
		if ok, err := tc.holds.Match(run); !ok || err != nil {
			t.Errorf("%s: the matcher that should hold gave %v, %v", name, ok, err)
		}
		if ok, err := tc.fails.Match(run); ok || err != nil {
			t.Errorf("%s: the matcher that should fail gave %v, %v", name, ok, err)
		}
		if message := tc.fails.FailureMessage(run); !strings.Contains(message, "0@0.0s 1@7.0s 6@20.0s 0@50.0s") {
			t.Errorf("%s: the message lacks the trajectory:\n%s", name, message)
		}
	}
}

func TestWhatWasNotSeenIsAnError(t *testing.T) {
	inconclusive := sampleRun()
	inconclusive.Verdict = record.Inconclusive
	for name, tc := range map[string]struct {
		run     *record.Run
		matcher types.GomegaMatcher
	}{
		"no run":            {nil, matchers.HavePassed()},
		"inconclusive":      {inconclusive, matchers.ReachReplicas(1).By(10 * s)},
		"beyond the run":    {sampleRun(), matchers.HoldReplicas(0, 0).Between(55*s, 70*s)},
		"backward window":   {sampleRun(), matchers.HoldReplicas(0, 0).Between(55*s, 5*s)},
		"backward deadline": {sampleRun(), matchers.ReachReplicas(1).After(30 * s).By(10 * s)},
		"misspelled kind":   {sampleRun(), matchers.MissExpectation("reach")},
		"null figure":       {sampleRun(), matchers.HaveFigure("lost", gomega.BeZero())},
		"misspelled figure": {sampleRun(), matchers.HaveFigure("peakReplica", gomega.BeZero())},
	} {
		if _, err := tc.matcher.Match(tc.run); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
