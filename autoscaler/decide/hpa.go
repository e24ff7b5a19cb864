package decide

import (
	"math"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// Tolerance is how far a metric may lie from its target, as a share, before the HPA acts.
const Tolerance = 0.1

// HPAState is the HPA's memory.
type HPAState struct {
	// New is set until the first sync, which takes the count that it finds for a recommendation.
	New             bool    `json:"new,omitempty"`
	Recommendations []Entry `json:"recommendations,omitempty"`
	// Added and Removed are the HPA's own changes, kept for the policies of a behavior.
	Added   []Entry `json:"added,omitempty"`
	Removed []Entry `json:"removed,omitempty"`
}

// Entry is a number of replicas at a time.
type Entry struct {
	At       time.Time `json:"at"`
	Replicas int       `json:"replicas"`
}

// sync is one pass of the HPA.
func (l *LagState) sync(s *Settings, seen *Observation, now time.Time, d *Decision) {
	h := &l.HPA
	if h.New {
		h.New, h.Recommendations = false, append(h.Recommendations, Entry{now, d.From})
	}
	if d.From < s.floor() || d.From > s.Max {
		l.peek(s, seen, d)
		clampUnread(s, d)
	} else if l.measure(s, seen, d); recommend(s, seen.Replicas, d) {
		h.stabilize(s, now, d)
		h.limit(s, now, d)
	}
	h.recordChange(s.Behavior, now, d.Replicas-d.From)
}

// peek fills in the metrics of a sync in which the HPA reads none, so it must leave no trace in the state.
func (l *LagState) peek(s *Settings, seen *Observation, d *Decision) {
	scratch := LagState{Built: l.Built, Triggers: make([]TriggerState, len(s.Triggers))}
	for i := range min(len(l.Triggers), len(s.Triggers)) {
		scratch.Triggers[i] = l.Triggers[i]
		scratch.Triggers[i].Commits = append([]Commit(nil), l.Triggers[i].Commits...)
	}
	scratch.measure(s, seen, d)
}

func clampUnread(s *Settings, d *Decision) {
	switch {
	case d.From == 0:
		d.keep(RuleAtZero, "the HPA does nothing at 0 replicas; only a poll can wake the workload")
	case d.From > s.Max:
		d.set(s.Max, RuleMaximum, "lowered to maxReplicaCount, %v, whatever the metrics", float64(s.Max))
	default:
		d.set(s.floor(), RuleMinimum, "raised to minReplicaCount, %v, whatever the metrics", float64(s.floor()))
	}
}

// recommend sets the count to the largest that any metric asks for. It reports false if failed metrics leave the HPA
// with no recommendation.
func recommend(s *Settings, replicas Replicas, d *Decision) bool {
	best, failed := -1, false
	consider := func(t *Trigger, m *Metric) {
		rule, ok := m.recommend(t, replicas, d)
		if failed = failed || !ok; ok && m.Recommended > best {
			best, d.Rule = m.Recommended, rule
		}
	}
	if s.Formula != nil {
		consider(&s.Formula.Trigger, d.Composite)
	}
	for i := range s.Triggers {
		if t := &s.Triggers[i]; s.Formula == nil || t.Spec.IsResource() {
			consider(t, &d.Triggers[i])
		}
	}
	if failed && best < d.From {
		d.keep(RuleReadFailed, "the HPA never scales down while a metric fails")
		return false
	}
	d.Replicas = best
	return true
}

// recommend works in float64 on thousandths, and compares with both ends of the tolerance, as the HPA does: any other
// arrangement of the sum puts 55 against 50 on the wrong side.
func (m *Metric) recommend(t *Trigger, replicas Replicas, d *Decision) (rule Rule, ok bool) {
	if m.Err != nil {
		return "", false
	}
	value, target := thousandths(m.Value), thousandths(t.Target)
	perReplica := t.MetricType == api.AverageValue && !t.Spec.IsResource()
	if perReplica && value < 0 {
		m.Recommended = math.MaxInt32
		return d.note(t, RuleFormula, "the HPA takes a negative metric for an overflow, and asks for all it can get"), true
	}
	ratio, current := value/target, replicas.Desired
	if perReplica {
		ratio, current = value/(target*float64(replicas.Current)), replicas.Current
	}
	var wanted float64
	switch {
	case 1-Tolerance <= ratio && ratio <= 1+Tolerance:
		m.Recommended = current
		if ratio == 1 {
			d.note(t, RuleThreshold, "%v is exactly on target for a count of %v", m.Value, float64(current))
			return m.shapedBy(), true
		}
		return d.note(t, RuleTolerance, "%v is %v times the target for a count of %v, which is within the 10% tolerance",
			m.Value, ratio, float64(current)), true
	case perReplica:
		wanted = math.Ceil(value / target)
		d.note(t, RuleThreshold, "%v at %v per replica asks for %v", m.Value, t.Target, wanted)
	case replicas.Current == 0, replicas.Ready == 0 && t.Spec.IsResource():
		d.failed(t, errNoReadyPod)
		return "", false
	default:
		wanted = math.Ceil(ratio * float64(replicas.Ready))
		d.note(t, RuleThreshold, "%v against a target of %v, times %v ready, asks for %v", m.Value, t.Target, float64(replicas.Ready), wanted)
	}
	m.Recommended = int(max(0, min(wanted, math.MaxInt32)))
	return m.shapedBy(), true
}

// shapedBy names the rule behind a recommendation: the division, unless something altered the metric before it.
func (m *Metric) shapedBy() Rule {
	if m.Rule == RuleLag || m.Rule == RuleScalar {
		return RuleThreshold
	}
	return m.Rule
}
