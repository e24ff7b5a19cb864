// Package baseline gates a run against an earlier one: each figure may be worse only by its tolerance.
package baseline

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/curves"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/expect"
)

// Pick returns the one of several stored runs that a scenario is to be gated against, judged afresh so that both
// runs' figures mean the same. Its errors are bad input.
func Pick(stored []*record.Run, scenario string) (*record.Run, error) {
	var names []string
	var matches []*record.Run
	for _, run := range stored {
		if names = append(names, fmt.Sprintf("%q", run.Scenario)); run.Scenario == scenario {
			matches = append(matches, run)
		}
	}
	switch {
	case len(matches) == 0:
		return nil, exit.BadInput.Errorf("the baseline has another name: it is a run of %s, not of %q", strings.Join(names, ", "), scenario)
	case len(matches) > 1:
		return nil, exit.BadInput.Errorf("the baseline holds %d runs of %q: name the result.json of one", len(matches), scenario)
	}
	base := *matches[0]
	if err := expect.JudgeStored(&base); err != nil {
		return nil, err
	}
	if base.Verdict == record.Inconclusive {
		return nil, exit.BadInput.Errorf("the baseline of %q is inconclusive, so it is no measure. %s", scenario, words.Line(base.Cause))
	}
	return &base, nil
}

// Check refuses a baseline that met other conditions than a run in env with this setup. Manifests, the autoscaler
// and the consumer may differ: they are what a change is expected to touch.
func Check(base *record.Run, env string, setup record.Setup) error {
	differences := []string{
		difference("the environment", base.Env, env),
		difference("the duration in seconds", base.Setup.Seconds, setup.Seconds),
		difference("the initial backlog", base.Setup.Initial.Backlog, setup.Initial.Backlog),
		difference("the list of faults", fmt.Sprint(base.Setup.Faults), fmt.Sprint(setup.Faults)),
		difference("the number of topics", len(base.Setup.Topics), len(setup.Topics)),
	}
	for i, was := range base.Setup.Topics[:min(len(base.Setup.Topics), len(setup.Topics))] {
		is := setup.Topics[i]
		differences = append(differences,
			difference("the topic", was.Name, is.Name),
			difference("the topic's partition count", was.Partitions, is.Partitions),
			difference("the topic's retention in seconds", was.RetentionSeconds, is.RetentionSeconds),
			difference("the load's rate", was.Rate, is.Rate),
			difference("the load's key distribution", was.Keys, is.Keys),
			difference("the load's arrival pattern", was.Arrivals, is.Arrivals))
	}
	if was, is := base.Setup.Queue, setup.Queue; was != nil && is != nil {
		differences = append(differences,
			difference("the load's rate", was.Rate, is.Rate),
			difference("the load's arrival pattern", was.Arrivals, is.Arrivals))
	}
	differences = slices.DeleteFunc(differences, func(text string) bool { return text == "" })
	if len(differences) > 0 {
		return exit.BadInput.Errorf("the baseline of %q met other conditions, so record a new one: %s",
			base.Scenario, strings.Join(differences, "; "))
	}
	return nil
}

// difference says how a condition has changed, or returns "" if it has not.
func difference[T comparable](what string, was, is T) string {
	if was == is {
		return ""
	}
	return words.Line(fmt.Sprintf("%s was %.80s and is %.80s", what, fmt.Sprint(was), fmt.Sprint(is)))
}

// Gate adds the limits that a baseline from Pick sets to the run's setup, and judges the run again.
func Gate(run, base *record.Run) error {
	if err := Check(base, run.Env, run.Setup); err != nil {
		return err
	}
	run.Setup.Baseline = &record.Baseline{
		Started:    base.Started,
		Autoscaler: base.Autoscaler,
		Summary:    base.Summary,
		Limits:     limits(run, base),
		Trajectory: curves.Trajectory(base),
	}
	expect.Judge(run)
	return nil
}

// limits leaves out the figures that the baseline did not measure: nothing can be worse than that.
func limits(run, base *record.Run) []record.Expectation {
	limits := []record.Expectation{}
	perSecond, drift := worthOfASecond(base), phaseDrift(run, base)
	for _, gate := range gates {
		figure, _ := record.FigureNamed(gate.figure)
		was, tolerance := figure.Of(&base.Summary), run.Setup.Tolerance[gate.figure]
		if was == nil || tolerance.Off {
			continue
		}
		percent, floor := gate.percent, gate.floor+gate.floorSeconds*perSecond[figure.Unit]
		if tolerance.Percent != nil {
			percent = *tolerance.Percent
		}
		if tolerance.Floor != nil {
			floor = *tolerance.Floor
		}
		limit := *was + max(*was*percent/100, floor)
		if gate.floorSeconds > 0 {
			limit += drift * perSecond[figure.Unit]
		}
		precision := 1000.0
		if figure.Unit != record.Seconds && figure.Unit != record.ReplicaSeconds {
			precision = 1
		}
		limit = math.Floor(limit*precision+0.001) / precision
		limits = append(limits, record.Expectation{Kind: gate.figure, Max: &limit, Baseline: new(*was)})
	}
	return limits
}

// worthOfASecond returns how far a delay of one second can move a figure of each unit.
func worthOfASecond(base *record.Run) map[record.Unit]float64 {
	return map[record.Unit]float64{
		record.Seconds:        1,
		record.Records:        slices.Max(append(curves.Offered(base).V, 0)),
		record.ReplicaSeconds: float64(base.Summary.PeakReplicas),
	}
}

// phaseDrift returns how much later the autoscaler may have acted by luck alone: one poll and one sync, unless both
// runs' clocks were set to the same phases.
func phaseDrift(run, base *record.Run) float64 {
	if was, is := base.Setup.Clocks, run.Setup.Clocks; was != nil && is != nil && *was == *is {
		return 0
	}
	return base.Setup.Scaling.PollingSeconds + base.Setup.Scaling.SyncSeconds
}
