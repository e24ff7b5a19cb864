package compare

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

// manifestLabels names the manifests that have no path: the scenario's own, and standard input.
var manifestLabels = map[string]string{"": "as written", manifest.Stdin: "stdin"}

// Variants says what to compare: every scenario under every autoscaler with every manifest.
type Variants struct {
	Autoscalers []string
	// Manifests are files or folders. A lone one, with no other choice, is set beside the scenario's own.
	Manifests []string
}

// Variant is one column of a comparison.
type Variant struct {
	Label    string
	Scenario *scenarios.Scenario
	// Autoscaler is empty for whichever would scale the object in production.
	Autoscaler string
}

// Load reads the scenarios with each manifest. Its errors are bad input.
func (v Variants) Load(stdin io.Reader, sources ...string) ([]Variant, error) {
	autoscalers, paths := slices.Clone(v.Autoscalers), v.Manifests
	for i := range autoscalers {
		autoscalers[i] = strings.TrimSpace(autoscalers[i])
	}
	noOtherChoice := len(sources) < 2 && len(autoscalers) < 2
	switch {
	case noOtherChoice && len(paths) == 0:
		return nil, exit.BadInput.Errorf("there is nothing to compare: give --autoscaler lag,rate, a --manifest or a second scenario")
	case repeats(sources) || repeats(autoscalers) || repeats(paths):
		return nil, exit.BadInput.Errorf("a scenario, an autoscaler or a manifest is given twice: use --runs for repeats")
	case len(sources) > 1 && slices.Contains(paths, manifest.Stdin):
		return nil, exit.BadInput.Errorf("standard input can be read for only one scenario: give the manifest as a file")
	case len(paths) == 0, len(paths) == 1 && noOtherChoice:
		paths = append([]string{""}, paths...)
	}
	if len(autoscalers) == 0 {
		autoscalers = []string{""}
	}

	var variants []Variant
	var names []string
	for _, source := range sources {
		more, err := variantsOf(source, len(sources) > 1, paths, autoscalers, stdin)
		if err != nil {
			return nil, err
		}
		variants, names = append(variants, more...), append(names, more[0].Scenario.Name)
	}
	if repeats(names) {
		return nil, exit.BadInput.Errorf("the scenarios' names head the columns, so they must differ: %s", strings.Join(names, ", "))
	}
	return variants, nil
}

// variantsOf returns one scenario's variants. Their labels hold only what differs between columns.
func variantsOf(source string, named bool, paths, autoscalers []string, stdin io.Reader) (variants []Variant, _ error) {
	for _, path := range paths {
		scenario, err := load(source, path, stdin)
		if err != nil {
			return nil, err
		}
		for _, autoscaler := range autoscalers {
			var label []string
			if named {
				label = append(label, scenario.Name)
			}
			if len(paths) > 1 {
				label = append(label, cmp.Or(manifestLabels[path], path))
			}
			if len(autoscalers) > 1 {
				label = append(label, autoscaler)
			}
			variants = append(variants, Variant{strings.Join(label, ", "), scenario, autoscaler})
		}
	}
	return variants, nil
}

func load(source, path string, stdin io.Reader) (_ *scenarios.Scenario, err error) {
	var manifests *manifest.Set
	if path != "" {
		if manifests, err = manifest.Load(stdin, path); err != nil {
			return nil, err
		}
	}
	return scenarios.Load(source, manifests)
}

func repeats(values []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(values)))) < len(values)
}

// Series plans the variant's runs, as NewSeries does.
func (v Variant) Series(env scenarios.Environment, first uint64, runs int) (Series, error) {
	series, err := NewSeries(v.Scenario, env, first, runs, func(uint64) scenarios.Options {
		return scenarios.Options{Autoscaler: v.Autoscaler}
	})
	series.Label = v.Label
	return series, err
}

// PlayAll plays one series after another into c. Its error has the exit code of the worst verdict.
func PlayAll(ctx context.Context, all []Series, play Player, c *comparison.Comparison) error {
	var failed []string
	var doubt error
	for _, series := range all {
		switch worst, err := series.Play(ctx, play, c); {
		case err != nil:
			return err
		case worst.Verdict == record.Failed:
			failed = append(failed, series.Label)
		case worst.Verdict == record.Inconclusive:
			doubt = exit.Environment.Errorf("a run of %s is inconclusive. %s", series.Label, worst.Cause)
		}
	}
	if len(failed) > 0 {
		return exit.Failed.Errorf("expectations were missed by: %s", strings.Join(failed, "; "))
	}
	return doubt
}
