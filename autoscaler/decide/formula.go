package decide

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// Formula is scalingModifiers, compiled. The HPA sees it in place of all triggers but cpu and memory.
type Formula struct {
	// Trigger holds the composite metric's target, activation threshold and type.
	Trigger

	program *vm.Program
	// allowsFallback is false unless the target is written as a whole number: KEDA then ignores the fallback.
	allowsFallback bool
}

var errNoResult = errors.New("the formula gave nil, and there is no fallback")

func (s *Settings) readFormula(modifiers api.ScalingModifiers, faults *api.FieldErrors) {
	if modifiers == (api.ScalingModifiers{}) {
		return
	}
	const path = "spec.advanced.scalingModifiers."
	f := &Formula{Trigger: Trigger{Label: "composite-metric"}}
	f.MetricType = oneOf(path+"metricType", modifiers.MetricType, faults, api.AverageValue, api.Value)
	var err error
	if f.Target, err = strconv.ParseFloat(modifiers.Target, 64); err != nil || !validTarget(f.Target) {
		faults.Addf(path+"target", "must be a number above 0, not %q", modifiers.Target)
	}
	if f.Activation, err = strconv.ParseFloat(cmp.Or(modifiers.ActivationTarget, "0"), 64); err != nil {
		faults.Addf(path+"activationTarget", "must be a number, not %q", modifiers.ActivationTarget)
	}
	_, err = strconv.ParseInt(modifiers.Target, 10, 64)
	f.allowsFallback = err == nil

	names := map[string]float64{}
	for _, t := range s.Triggers {
		if t.Spec.Name != "" && !t.Spec.IsResource() {
			names[t.Spec.Name] = 0
		}
	}
	if modifiers.Formula == "" {
		faults.Addf(path+"formula", "is required")
	} else if f.program, err = expr.Compile(modifiers.Formula, expr.Env(names)); err != nil {
		firstLine, _, _ := strings.Cut(err.Error(), "\n")
		faults.Addf(path+"formula", "%s", firstLine)
	}
	s.Formula = f
}

// measure combines the triggers' metrics, which are already in d.
func (f *Formula) measure(s *Settings, d *Decision) Metric {
	values := make(map[string]any, len(s.Triggers))
	var standIn *Metric
	for i := range s.Triggers {
		switch m, spec := &d.Triggers[i], &s.Triggers[i].Spec; {
		case spec.IsResource():
		case m.Err != nil:
			return Metric{Rule: RuleReadFailed, Err: m.Err}
		case m.Rule != RuleFallback:
			values[spec.Name] = m.Value
		case s.Fallback.Behavior == api.FallbackScalingModifiers:
			values[spec.Name] = nil
		default:
			standIn = m
		}
	}
	if standIn != nil {
		return Metric{Value: standIn.Value, Active: standIn.Value > f.Activation, Rule: RuleFallback}
	}
	value, err := f.evaluate(values, s.Fallback)
	if err != nil {
		return d.failed(&f.Trigger, err)
	}
	value = math.Trunc(value*1000) / 1000
	return Metric{Value: value, Active: value > f.Activation, Rule: d.note(&f.Trigger, RuleFormula, "the formula gives %v", value)}
}

func (f *Formula) evaluate(values map[string]any, fallback *Fallback) (float64, error) {
	result, err := expr.Run(f.program, values)
	if err != nil {
		return 0, err
	}
	switch result := result.(type) {
	case float64:
		if math.IsNaN(result) || math.IsInf(result, 0) {
			return 0, fmt.Errorf("the formula gave %v", result)
		}
		return result, nil
	case int:
		return float64(result), nil
	case nil:
		if fallback == nil {
			return 0, errNoResult
		}
		return f.Target * float64(fallback.Replicas), nil
	default:
		return 0, fmt.Errorf("the formula gave %v, which is not a number", result)
	}
}
