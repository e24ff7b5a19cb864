// Package tune searches a ScaledObject's settings, in the simulator, for the cheapest that meet a scenario's
// expectations on every seed.
package tune

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/compare"
)

// The labels of the groups in Answer.Comparison.
const (
	AsWritten = "as written"
	Tuned     = "tuned"
	Closest   = "closest"
)

// calmReversals is the most changes of direction that call for no remark.
const calmReversals = 4

// Answer is what a search found.
type Answer struct {
	// Met says whether Changes meet every expectation on all of the seeds from 1 to Seeds.
	Met   bool
	Seeds int
	// Changes lead to the cheapest settings that do or, if none does, to those that came closest.
	Changes []Change
	// Scenario is the scenario with those changes made.
	Scenario *scenarios.Scenario
	// Comparison sets them beside the user's own, with every setting that was tried and notes that sum it all up.
	Comparison *comparison.Comparison
}

// Progress counts what a search has tried so far.
type Progress struct{ Settings, Runs int }

// Run tunes the scenario's ScaledObject. The same scenario always gives the same answer.
func (s *Search) Run(ctx context.Context, onProgress func(Progress)) (*Answer, error) {
	s.onProgress = onProgress
	winner, met, err := s.best(ctx)
	if err != nil {
		return nil, err
	}
	answer := &Answer{
		Met: met, Seeds: s.proof, Changes: s.changes(winner), Scenario: winner.scenario,
		Comparison: comparison.New("Tuning " + s.scenario.Name),
	}
	return answer, s.describe(ctx, answer, winner)
}

// NewSearch prepares to tune a scenario. Its errors are bad input.
func NewSearch(scenario *scenarios.Scenario) (*Search, error) {
	space := &space{scenario: scenario, byKey: map[string]*trial{}}
	plan, err := scenario.Plan(&space.env, scenarios.Options{})
	switch {
	case err != nil:
		return nil, err
	case plan.Settings == nil:
		return nil, exit.BadInput.Errorf("%s: there is no ScaledObject to tune: add manifests or scaledObject", scenario.Source)
	case plan.Settings.Paused:
		return nil, exit.BadInput.Errorf("%s: the ScaledObject is paused by an annotation, so no setting has any effect", scenario.Source)
	case !slices.ContainsFunc(scenario.Expect, needsReplicas):
		return nil, exit.BadInput.Errorf("%s: nothing under expect limits the wait, so the cheapest settings would hardly scale at all: "+
			"add a limit such as waitP99Seconds: {max: 30}", scenario.Source)
	}
	space.knobs = knobsOf(scenario, plan.Settings)
	return &Search{effort: effortFor(scenario, plan.Settings.Policy), space: space, random: rand.New(rand.NewPCG(1, 1))}, nil
}

// needsReplicas reports whether too few replicas could break an expectation.
func needsReplicas(e record.Expectation) bool {
	return varies(e.Kind) || e.Min != nil || slices.Contains([]string{"finalLag", "waiting", "expired"}, e.Kind)
}

func limitsReversals(e record.Expectation) bool {
	return e.Kind == "reversals" || e.Kind == "rebalances"
}

// describe fills in the answer's comparison.
func (s *Search) describe(ctx context.Context, answer *Answer, winner *trial) error {
	c, label := answer.Comparison, Closest
	if answer.Met {
		label = Tuned
	}
	// The seeds that proved hard are shown beside the first few, so that a rare failure is not hidden.
	seeds := slices.Compact(slices.Sorted(slices.Values(append(seedsUpTo(min(compare.SimRuns, s.proof)), s.hard...))))
	if _, err := s.show(ctx, c, AsWritten, s.scenario, seeds); err != nil {
		return err
	}
	worst, err := s.show(ctx, c, label, winner.scenario, seeds)
	if err != nil {
		return err
	}
	c.Candidates = s.candidates(winner, answer.Met)

	progress := s.progress()
	tried := fmt.Sprintf("%s, in %s", words.Count(progress.Settings, "setting"), words.Count(progress.Runs, "run"))
	if !answer.Met {
		obstacles, err := s.obstacles(ctx, worst)
		c.Notes = append([]string{"None of " + tried + ", meets the expectations on every seed."}, obstacles...)
		return err
	}
	cost := func(group *comparison.Group) string {
		figure, _ := record.FigureNamed("replicaSeconds")
		return words.Number(*group.Spread(figure).Median)
	}
	c.Notes = []string{fmt.Sprintf("The best of %s, meets the expectations on all of %d seeds, for %s replica-seconds against %s as written.",
		tried, s.proof, cost(c.Groups[1]), cost(c.Groups[0]))}
	if len(answer.Changes) == 0 {
		c.Notes[0] = fmt.Sprintf("The settings as written meet the expectations on all of %d seeds, and none of %s, does better.", s.proof, tried)
	}
	for _, change := range answer.Changes {
		c.Notes = append(c.Notes, fmt.Sprintf("%s: %s, was %s.", change.Name(), change.To, change.From))
	}
	if reversals := worst.Summary.Reversals; reversals > calmReversals && !slices.ContainsFunc(s.scenario.Expect, limitsReversals) {
		c.Notes = append(c.Notes, fmt.Sprintf("The count changes direction %d times on seed %d. "+
			"For calmer settings, add an expectation such as reversals: {max: %d}.", reversals, worst.Seed, calmReversals))
	}
	return nil
}

// show adds a group of runs to c, and returns the worst.
func (s *Search) show(
	ctx context.Context, c *comparison.Comparison, label string, scenario *scenarios.Scenario, seeds []uint64,
) (*record.Run, error) {
	series := compare.Series{Label: label}
	for _, seed := range seeds {
		plan, err := scenario.Plan(&s.env, scenarios.Options{Seed: seed})
		if err != nil {
			return nil, err
		}
		series.Plans = append(series.Plans, plan)
	}
	return series.Play(ctx, compare.Quietly, c)
}

// candidates gives each trial's cost and wait, over the seeds that it got to play.
func (s *Search) candidates(winner *trial, met bool) []comparison.Candidate {
	var candidates []comparison.Candidate
	for _, t := range s.trials {
		if len(t.results) == 0 {
			continue
		}
		var values []string
		for _, change := range s.changes(t) {
			values = append(values, change.Name()+" "+change.To)
		}
		r := s.over(t, slices.Sorted(maps.Keys(t.results)))
		candidates = append(candidates, comparison.Candidate{
			Label: cmp.Or(strings.Join(values, ", "), AsWritten), ReplicaSeconds: r.cost, WaitP99Seconds: r.wait,
			Passed: r.miss == 0, Chosen: met && t == winner,
		})
	}
	return candidates
}

// Name is the part of the path that tells the field from the others.
func (c Change) Name() string {
	return strings.NewReplacer(behaviorPath, "", annotationsPath, "", "spec.advanced.", "", "spec.", "", ".metadata", "").Replace(c.Path)
}
