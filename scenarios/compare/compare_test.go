package compare_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/compare"
	"github.com/lagrig/lagrig/scenarios/sim"
)

// defaults is too slow for the burst scenario on most seeds.
const defaults = `
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: orders}
spec:
  scaleTargetRef: {name: orders}
  triggers: [{type: kafka, metadata: {bootstrapServers: b, consumerGroup: g, topic: orders}}]`

func plan(t *testing.T, v compare.Variants, runs int) (all []compare.Series, labels []string) {
	t.Helper()
	variants, err := v.Load(strings.NewReader(defaults), "burst")
	if err != nil {
		t.Fatal(err)
	}
	for _, variant := range variants {
		series, err := variant.Series(&sim.Environment{}, 5, runs)
		if err != nil {
			t.Fatal(err)
		}
		all, labels = append(all, series), append(labels, series.Label)
	}
	return all, labels
}

func TestVariants(t *testing.T) {
	for want, v := range map[string]compare.Variants{
		"lag; none":         {Autoscalers: []string{"lag", " none"}},
		"as written; stdin": {Manifests: []string{"-"}},
		"keda; lag; none":   {Autoscalers: []string{"keda", "lag", "none"}, Manifests: []string{"-"}},
	} {
		if _, labels := plan(t, v, 1); strings.Join(labels, "; ") != want {
			t.Errorf("%+v gives %q, want %s", v, labels, want)
		}
	}
	for _, v := range []compare.Variants{{}, {Autoscalers: []string{"lag"}}, {Autoscalers: []string{"lag", "lag"}}, {Manifests: []string{"absent.yaml"}}} {
		if _, err := v.Load(nil, "burst"); exit.CodeOf(err) != exit.BadInput {
			t.Errorf("%+v gives %v", v, err)
		}
	}
}

func TestSeveralScenarios(t *testing.T) {
	variants, err := compare.Variants{Autoscalers: []string{"lag", "none"}}.Load(nil, "burst", "steady")
	if err != nil || len(variants) != 4 || variants[0].Label != "burst, lag" || variants[3].Label != "steady, none" {
		t.Errorf("got %+v and %v", variants, err)
	}
	for _, twin := range []string{"burst", "../bundled/burst.yaml"} {
		if _, err := (compare.Variants{}).Load(nil, "burst", twin); exit.CodeOf(err) != exit.BadInput {
			t.Errorf("burst beside %s gives %v", twin, err)
		}
	}
}

func TestVariantsMeetTheSameSeeds(t *testing.T) {
	all, _ := plan(t, compare.Variants{Manifests: []string{"-"}}, 7)
	c := comparison.New("")
	if err := compare.PlayAll(t.Context(), all, compare.Quietly, c); exit.CodeOf(err) != exit.Failed {
		t.Errorf("got %v", err)
	}
	for _, group := range c.Groups {
		var seeds []uint64
		for _, run := range group.Runs {
			seeds = append(seeds, run.Seed)
		}
		if !slices.Equal(seeds, []uint64{5, 6, 7, 8, 9, 10, 11}) {
			t.Errorf("%s played %v", group.Label, seeds)
		}
	}
	if c.Groups[0].Passed() != 7 || c.Groups[1].Passed() == 7 {
		t.Errorf("as written, %s; with the defaults, %s", c.Groups[0].Tally(), c.Groups[1].Tally())
	}
}

func TestTheWorstRunIsJudged(t *testing.T) {
	all, _ := plan(t, compare.Variants{Manifests: []string{"-"}}, 9)
	c := comparison.New("")
	worst, err := all[0].Play(t.Context(), compare.Quietly, c)
	if err != nil {
		t.Fatal(err)
	}
	latency, _ := record.FigureNamed("timeToCapacitySeconds")
	if spread := c.Groups[0].Spread(latency); *worst.Summary.TimeToCapacitySeconds != *spread.Max || *spread.Min == *spread.Max {
		t.Errorf("the worst took %v, of %v to %v", *worst.Summary.TimeToCapacitySeconds, *spread.Min, *spread.Max)
	}
}

func TestAnErrorEndsTheSeriesAndKeepsItsRuns(t *testing.T) {
	all, _ := plan(t, compare.Variants{Manifests: []string{"-"}}, 1000)
	broken, c := errors.New("broken"), comparison.New("")
	worst, err := all[0].Play(t.Context(), func(ctx context.Context, plan *scenarios.Plan) (*record.Run, error) {
		if plan.Seed >= 8 {
			return nil, broken
		}
		return plan.Run(ctx, nil)
	}, c)
	if !errors.Is(err, broken) || worst == nil || len(c.Groups[0].Runs) != 3 {
		t.Errorf("got %v after %d runs", err, len(c.Groups[0].Runs))
	}
}
