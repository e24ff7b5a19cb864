package decide

import (
	"errors"
	"math"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// TriggerState is what KEDA remembers of one trigger.
type TriggerState struct {
	// Failures counts the reads in a row that failed, by either loop.
	Failures int `json:"failures,omitempty"`
	// Commits is kept for excludePersistentLag.
	Commits []Commit `json:"commits,omitempty"`
	// Cached is kept for useCachedMetrics.
	Cached *Cached `json:"cached,omitempty"`

	span cronSpan
}

// Cached is the result of the latest poll.
type Cached struct {
	Value  float64 `json:"value"`
	Active bool    `json:"active,omitempty"`
	Failed bool    `json:"failed,omitempty"`
}

var (
	errNoReading     = errors.New("the observation has no reading for it")
	errCachedFailure = errors.New("the last poll failed, and useCachedMetrics repeats its result")
	errNotBuilt      = errors.New("KEDA builds all triggers or none, and a kafka trigger cannot connect")
	errNoReadyPod    = errors.New("it is relative to the ready pods, and there are none")
)

// health is how the reading of an object's triggers went.
type health int

const (
	allRead health = iota
	someFailed
	noneBuilt
)

// measure fills in the decision's metrics and activity.
func (l *LagState) measure(s *Settings, seen *Observation, d *Decision) health {
	if len(l.Triggers) != len(s.Triggers) {
		l.Triggers = make([]TriggerState, len(s.Triggers))
	}
	d.Triggers = make([]Metric, len(s.Triggers))
	if !l.Built && !buildable(s, seen, d) {
		return noneBuilt
	}
	l.Built = true
	onlyResources, failed := true, false
	for i := range s.Triggers {
		m := l.Triggers[i].measure(s, i, seen, d)
		d.Triggers[i] = m
		if !s.Triggers[i].Spec.IsResource() {
			onlyResources, failed, d.Active = false, failed || m.Err != nil, d.Active || m.Active
		}
	}
	if s.Formula != nil {
		d.Composite = new(s.Formula.measure(s, d))
		d.Active = d.Composite.Active
	}
	d.Active = d.Active || onlyResources || s.ForceActivation
	if !failed {
		return allRead
	}
	l.Built = false // KEDA throws its clients away, and what they remembered with them.
	for i := range l.Triggers {
		l.Triggers[i].Commits = nil
	}
	return someFailed
}

// buildable reports whether KEDA could construct the triggers, and fails them all if not. A kafka trigger connects
// when it is constructed, and a failure at that point does not count towards the fallback.
func buildable(s *Settings, seen *Observation, d *Decision) bool {
	for i := range min(len(s.Triggers), len(seen.Triggers)) {
		t, err := &s.Triggers[i], seen.Triggers[i].Err
		if t.Spec.Type != api.TriggerKafka || !errors.Is(err, ErrUnreachable) {
			continue
		}
		for j := range d.Triggers {
			d.Triggers[j] = Metric{Rule: RuleReadFailed, Err: errNotBuilt}
		}
		d.Triggers[i] = d.failed(t, err)
		if s.Formula != nil {
			d.Composite = new(d.Triggers[i])
		}
		return false
	}
	return true
}

// measure gives trigger i's metric as KEDA serves it: read or cached, and replaced by the fallback where due.
func (state *TriggerState) measure(s *Settings, i int, seen *Observation, d *Decision) Metric {
	t := &s.Triggers[i]
	var m Metric
	switch cached := state.Cached; {
	case cached == nil || seen.Cause != Sync || !t.Spec.UseCachedMetrics:
		m = state.read(t, i, seen, d)
	case cached.Failed:
		m = d.failed(t, errCachedFailure)
	default:
		m = Metric{Value: cached.Value, Active: cached.Active}
		m.Rule = d.note(t, RuleCached, "useCachedMetrics repeats %v from the last poll", m.Value)
	}
	switch {
	case t.Spec.IsResource():
	case m.Err == nil:
		state.Failures = 0
	case s.Fallback == nil || s.Formula != nil && !s.Formula.allowsFallback:
	default:
		state.Commits = nil
		if state.Failures++; state.Failures > s.Fallback.FailureThreshold {
			m = fallBack(s, t, state.Failures, seen.Replicas, d)
		}
	}
	if t.Spec.UseCachedMetrics && seen.Cause == Poll {
		state.Cached = &Cached{Value: m.Value, Active: m.Active, Failed: m.Err != nil}
	}
	return m
}

func (state *TriggerState) read(t *Trigger, i int, seen *Observation, d *Decision) Metric {
	switch {
	case t.Cron != nil:
		return t.Cron.measure(t, &state.span, seen.Time, d)
	case i >= len(seen.Triggers):
		return d.failed(t, errNoReading)
	case seen.Triggers[i].Err != nil:
		return d.failed(t, seen.Triggers[i].Err)
	case t.Kafka != nil:
		return t.Kafka.measure(t, state, &seen.Triggers[i], d)
	}
	value := seen.Triggers[i].Value
	m := Metric{Active: value > t.Activation && !t.Spec.IsResource()}
	if value > 0 && !math.IsInf(value, 0) {
		m.Value = thousandths(value) / 1000
	}
	m.Rule = d.note(t, RuleScalar, "the value is %v", m.Value)
	return m
}

// fallBack gives the metric that makes the HPA ask for the fallback's count.
func fallBack(s *Settings, t *Trigger, failures int, replicas Replicas, d *Decision) Metric {
	if s.Fallback.Behavior == api.FallbackScalingModifiers {
		return Metric{Rule: d.note(t, RuleFallback, "failed read %v in a row makes it nil in the formula", float64(failures))}
	}
	count := s.Fallback.count(replicas.Desired)
	served, share := t, float64(count)
	if s.Formula != nil {
		served = &s.Formula.Trigger
	}
	if served.MetricType == api.Value {
		if replicas.Ready == 0 {
			return d.failed(t, errNoReadyPod)
		}
		share /= float64(replicas.Ready)
	}
	value := math.Trunc(served.Target*1000*share) / 1000
	return Metric{Value: value, Active: true, Rule: d.note(t, RuleFallback,
		"failed read %v in a row makes the fallback report %v, for a count of %v", float64(failures), value, float64(count))}
}

// thousandths is the unit in which metrics and targets travel to the HPA.
func thousandths(value float64) float64 { return math.Round(value * 1000) }

// validTarget reports whether the HPA can divide by a target.
func validTarget(target float64) bool { return thousandths(target) > 0 && !math.IsInf(target, 0) }
