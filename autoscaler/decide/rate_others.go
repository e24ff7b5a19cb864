package decide

import "slices"

// Others is what the triggers other than Kafka's ask for under policy Rate. They follow KEDA's rules on KEDA's clocks,
// as if they scaled a workload of their own, whose count is a floor for the real one.
type Others struct {
	Replicas int  `json:"replicas"`
	Rule     Rule `json:"rule,omitempty"`
	Active   bool `json:"active,omitempty"`
	Failed   bool `json:"failed,omitempty"`

	metrics []Metric
}

// readOthers reads them on a poll or a sync, and repeats the result on a look.
func (r *RateState) readOthers(s *Settings, state *State, seen *Observation, d *Decision) demand {
	if s.Rate.others == nil {
		return demand{replicas: -1}
	}
	if r.Others == nil {
		r.Others = &Others{Replicas: d.From, Rule: RuleScaleDownWindow}
	}
	o := r.Others
	if seen.Cause != Look {
		o.read(s, &state.Lag, seen, d)
	}
	for n, metric := range o.metrics[:min(len(o.metrics), len(s.Rate.otherTriggers))] {
		d.Triggers[s.Rate.otherTriggers[n]] = metric
	}
	if d.From == 0 {
		o.Replicas = 0
	}
	if o.Replicas <= s.floor() {
		return demand{replicas: -1, active: o.Active, failed: o.Failed}
	}
	d.note(nil, o.Rule, "the other triggers ask for at least %v", float64(o.Replicas))
	return demand{replicas: o.Replicas, rule: o.Rule, active: o.Active, failed: o.Failed}
}

func (o *Others) read(s *Settings, l *LagState, seen *Observation, d *Decision) {
	own := Observation{Time: seen.Time, Cause: seen.Cause, Replicas: seen.Replicas}
	if d.From > 0 {
		count := min(max(o.Replicas, s.floor()), s.Max)
		own.Replicas.Desired, own.Replicas.Current = count, count
	}
	for _, i := range s.Rate.otherTriggers {
		if i < len(seen.Triggers) {
			own.Triggers = append(own.Triggers, seen.Triggers[i])
		}
	}
	theirs := Decision{From: own.Replicas.Desired, Replicas: own.Replicas.Desired}
	if now := l.advance(s.Rate.others, &own); seen.Cause == Sync {
		l.sync(s.Rate.others, &own, now, &theirs)
		o.Replicas, o.Rule = theirs.Replicas, theirs.Rule
	} else {
		l.measure(s.Rate.others, &own, &theirs)
		o.Active = slices.ContainsFunc(theirs.Triggers, func(m Metric) bool { return m.Active })
	}
	o.Failed = slices.ContainsFunc(theirs.Triggers, func(m Metric) bool { return m.Err != nil })
	o.metrics, d.Reasons = theirs.Triggers, append(d.Reasons, theirs.Reasons...)
}
