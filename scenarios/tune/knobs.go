package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/scenarios"
)

const (
	behaviorPath    = "spec.advanced.horizontalPodAutoscalerConfig.behavior."
	annotationsPath = "metadata.annotations."
)

// Change gives one field of the ScaledObject a new value.
type Change struct {
	// Path is the field, such as spec.triggers[0].metadata.lagThreshold.
	Path string
	// From is the value in force before, in words. To is the new value as YAML on one line.
	From, To string
}

// knob is a field that may be tuned.
type knob struct {
	path string
	// values run from those that favour a short wait to those that favour a low cost.
	values []string
	// written is the index of the value in force, which needs no change.
	written int
	// likely, if set, is the index of a value that is seldom wrong, so that random trials had better vary other knobs.
	likely *int
}

// knobsOf lists the fields that bear on the scenario. The replica bounds are the user's own, and never among them.
func knobsOf(s *scenarios.Scenario, settings *decide.Settings) []knob {
	var knobs []knob
	seconds := s.Duration.Seconds()
	sleeps := settings.Min == 0 || settings.Idle != nil
	if sleeps {
		cooldowns := descending(upTo(seconds, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 300, 600, 1800))
		k := numberKnob("spec.cooldownPeriod", "%s", settings.Cooldown.Seconds(), cooldowns)
		k.likely = new(slices.Index(k.values, "5"))
		knobs = append(knobs, k)
	}
	if settings.Policy == decide.Rate { // It goes by neither thresholds, polls nor windows.
		waits := upTo(seconds, 1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 300, 600)
		return append(knobs, numberKnob(annotationsPath+api.AnnotationWait, `"%ss"`, settings.Rate.Wait, waits))
	}
	if sleeps || slices.ContainsFunc(settings.Triggers, func(t decide.Trigger) bool { return t.Spec.UseCachedMetrics }) {
		polls := upTo(seconds, 1, 2, 5, 10, 15, 30, 60)
		k := numberKnob("spec.pollingInterval", "%s", settings.PollingInterval.Seconds(), polls)
		k.likely = new(slices.Index(k.values, "1"))
		knobs = append(knobs, k)
	}
	return slices.Concat(knobs, thresholdKnobs(s, settings), behaviorKnobs(s, settings))
}

func thresholdKnobs(s *scenarios.Scenario, settings *decide.Settings) []knob {
	// No lag can exceed all the records of the run.
	var records float64
	for _, topic := range s.Topics {
		records += float64(topic.Backlog) + topic.Profile.Integral(s.Duration)
	}
	// Nor is there anything to learn far below the lag of a single replica that is only a commit behind.
	least := min(s.Consumer.CommitInterval.Seconds()/s.Consumer.WorkTime.Seconds(), records/s.Duration.Seconds()) / 100
	thresholds := roundNumbers(least, records)

	var knobs []knob
	for i, trigger := range settings.Triggers {
		if trigger.Kafka != nil {
			knobs = append(knobs, numberKnob(fmt.Sprintf("spec.triggers[%d].metadata.lagThreshold", i), `"%s"`, trigger.Target, thresholds))
		} else if s.Queue != nil && s.Queue.Trigger == i {
			knobs = append(knobs, numberKnob(fmt.Sprintf("spec.triggers[%d].metadata.queueLength", i), `"%s"`, trigger.Target, thresholds))
		}
	}
	if formula := settings.Formula; formula != nil {
		targets := roundNumbers(formula.Target/100, formula.Target*100)
		knobs = append(knobs, numberKnob("spec.advanced.scalingModifiers.target", `"%s"`, formula.Target, targets))
	}
	return knobs
}

func behaviorKnobs(s *scenarios.Scenario, settings *decide.Settings) []knob {
	behavior := orZero(orZero(orZero(s.Object.Spec.Advanced).HorizontalPodAutoscalerConfig).Behavior)
	up, down := orZero(behavior.ScaleUp), orZero(behavior.ScaleDown)
	var upWindow float64
	if settings.Behavior != nil {
		upWindow = settings.Behavior.Up.Window.Seconds()
	}
	// The HPA syncs every 15 s, so it cannot tell finer windows apart.
	downWindows := descending(upTo(s.Duration.Seconds(), 0, 30, 45, 60, 90, 120, 180, 240, 300, 450, 600, 900, 1800, 3600))
	steps := append(slices.DeleteFunc([]float64{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128}, func(step float64) bool {
		return step >= float64(settings.Max)
	}), float64(settings.Max))
	return slices.Concat(
		[]knob{
			numberKnob(behaviorPath+"scaleUp.stabilizationWindowSeconds", "%s", upWindow, []float64{0, 30, 60}),
			numberKnob(behaviorPath+"scaleDown.stabilizationWindowSeconds", "%s", settings.ScaleDownWindow().Seconds(), downWindows),
		},
		policyKnobs(behaviorPath+"scaleUp.policies", up.Policies, steps, descending),
		policyKnobs(behaviorPath+"scaleDown.policies", down.Policies, steps, slices.Clone))
}

func orZero[T any](optional *T) *T { return cmp.Or(optional, new(T)) }

// policyKnobs vary the size of each of the user's policies or, if there are none, offer one. order sorts sizes from
// a short wait to a low cost.
func policyKnobs(path string, policies []api.ScalingPolicy, steps []float64, order func([]float64) []float64) []knob {
	if len(policies) == 0 {
		k := knob{path: path}
		for _, step := range order(steps) {
			k.values = append(k.values, fmt.Sprintf("[{type: Pods, value: %.0f, periodSeconds: 15}]", step))
		}
		k.values, k.written = append(k.values, "the default"), len(k.values)
		return []knob{k}
	}
	knobs := make([]knob, len(policies))
	for i, policy := range policies {
		sizes := steps
		if policy.Type == api.Percent {
			sizes = []float64{10, 25, 50, 100, 200, 500, 1000}
		}
		knobs[i] = numberKnob(fmt.Sprintf("%s[%d].value", path, i), "%s", float64(policy.Value), order(sizes))
	}
	return knobs
}

// numberKnob puts the value in force among the others, which are sorted one way or the other.
func numberKnob(path, format string, written float64, others []float64) knob {
	numbers := slices.Compact(slices.Sorted(slices.Values(append([]float64{written}, others...))))
	if len(others) > 1 && others[0] > others[1] {
		slices.Reverse(numbers)
	}
	k := knob{path: path, written: slices.Index(numbers, written)}
	for _, number := range numbers {
		k.values = append(k.values, fmt.Sprintf(format, strconv.FormatFloat(number, 'f', -1, 64)))
	}
	return k
}

// roundNumbers returns the whole numbers that a person would choose between two bounds, about a fifth apart.
func roundNumbers(least, most float64) []float64 {
	var numbers []float64
	for scale := 0.1; len(numbers) == 0 || numbers[len(numbers)-1] < most; scale *= 10 {
		for _, digits := range []float64{10, 12, 15, 18, 20, 25, 30, 35, 40, 50, 60, 70, 80} {
			number := math.Round(digits * scale)
			if number >= least && (len(numbers) == 0 || numbers[len(numbers)-1] < most) {
				numbers = append(numbers, number)
			}
		}
	}
	return slices.Compact(numbers)
}

// upTo keeps the periods that fit in the run, and the first that does not, which stands for all longer ones.
func upTo(seconds float64, periods ...float64) []float64 {
	fit, _ := slices.BinarySearch(periods, seconds)
	return periods[:min(fit+1, len(periods))]
}

func descending(numbers []float64) []float64 {
	reversed := slices.Clone(numbers)
	slices.Reverse(reversed)
	return reversed
}
