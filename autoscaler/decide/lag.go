package decide

import "time"

// LagState is what KEDA's operator and the HPA remember.
type LagState struct {
	NextPoll time.Time `json:"nextPoll,omitzero"`
	NextSync time.Time `json:"nextSync,omitzero"`
	// Built says that KEDA holds connected clients for the triggers.
	Built    bool           `json:"built,omitempty"`
	Triggers []TriggerState `json:"triggers,omitempty"`
	HPA      HPAState       `json:"hpa,omitzero"`
}

// lagPolicy is KEDA's two loops, each on its own clock.
type lagPolicy struct{}

func (lagPolicy) start(s *Settings, state *State, now time.Time) Tick {
	l := &state.Lag
	l.NextPoll, l.Built, l.Triggers = now, false, nil
	if !s.PollAt.IsZero() {
		l.NextPoll = tickAfter(s.PollAt, s.PollingInterval, now.Add(-1))
	}
	if l.NextSync.IsZero() {
		l.NextSync, l.HPA.New = now.Add(s.SyncPeriod), true
	} else {
		l.NextSync = tickAfter(l.NextSync, s.SyncPeriod, now.Add(-1))
	}
	if !s.SyncAt.IsZero() {
		l.NextSync = tickAfter(s.SyncAt, s.SyncPeriod, now.Add(-1))
	}
	return l.next()
}

func (lagPolicy) step(s *Settings, state *State, seen *Observation, d *Decision) {
	l := &state.Lag
	now := l.advance(s, seen)
	if seen.Cause == Sync {
		l.sync(s, seen, now, d)
	} else {
		poll(s, state, l.measure(s, seen, d), now, d)
	}
	d.Next = l.next()
}

// rest forgets the HPA, which KEDA deletes for the length of a pause.
func (lagPolicy) rest(s *Settings, state *State, seen *Observation) Tick {
	l := &state.Lag
	l.advance(s, seen)
	*l = LagState{NextPoll: l.NextPoll, NextSync: l.NextSync, HPA: HPAState{New: true}}
	return l.next()
}

func (l *LagState) next() Tick {
	if l.NextSync.Before(l.NextPoll) {
		return Tick{l.NextSync, Sync}
	}
	return Tick{l.NextPoll, Poll}
}

// advance moves the observation's clock on, and returns the tick that the observation answers. Windows and cooldowns
// are measured between ticks, since they are often whole periods long and a read that took a millisecond longer
// than the last must not tip them. An observation ahead of its clock sets the clock's phase.
func (l *LagState) advance(s *Settings, seen *Observation) time.Time {
	due, period := &l.NextPoll, s.PollingInterval
	if seen.Cause == Sync {
		due, period = &l.NextSync, s.SyncPeriod
	}
	if due.IsZero() || seen.Time.Before(*due) {
		*due = seen.Time
	}
	*due = tickAfter(*due, period, seen.Time)
	return due.Add(-period)
}

// tickAfter returns the first instant later than now that lies a whole number of periods from anchor.
func tickAfter(anchor time.Time, period time.Duration, now time.Time) time.Time {
	return now.Add(period - (now.Sub(anchor)%period+period)%period)
}

// poll is KEDA's operator: it wakes the workload and puts it to sleep, and leaves every other change to the HPA.
func poll(s *Settings, state *State, health health, now time.Time, d *Decision) {
	switch {
	case d.Active:
		pollActive(s, state, health == someFailed, now, d)
	case health == noneBuilt, health == someFailed && (s.Fallback == nil || s.Fallback.Replicas != 0):
		d.keep(RuleReadFailed, "a failed read never scales to zero")
	case s.Idle != nil && d.From > *s.Idle, d.From > 0 && s.Min == 0:
		pollToSleep(s, state, now, d)
	case s.Idle == nil && d.From < s.Min:
		d.set(s.Min, RuleMinimum, "raised to minReplicaCount, %v", float64(s.Min))
	default:
		d.keep(RuleInactive, "no trigger is above its activation threshold")
	}
}

func pollActive(s *Settings, state *State, failed bool, now time.Time, d *Decision) {
	now = now.Truncate(time.Second) // KEDA keeps the last active time in the object's status, in whole seconds.
	switch asleep := d.From == 0 || s.Idle != nil && d.From < s.Min; {
	case asleep && s.PausedScaleOut:
		d.keep(RulePausedScaleOut, "active, but paused-scale-out forbids waking")
	case asleep:
		state.LastActive = now
		d.set(s.floor(), RuleWake, "active, so the operator wakes the workload to %v, however large the metric", float64(s.floor()))
	case failed:
		d.keep(RuleReadFailed, "active, but a failed read keeps the cooldown from starting afresh")
	default:
		state.LastActive = now
		d.keep(RuleActive, "active, so the operator leaves the count to the HPA")
	}
}

func pollToSleep(s *Settings, state *State, now time.Time, d *Decision) {
	switch left, rest := state.cooldownLeft(s, now), valueOr(s.Idle, 0); {
	case s.PausedScaleIn:
		d.keep(RulePausedScaleIn, "inactive, but paused-scale-in forbids the drop to %v", float64(rest))
	case left > 0:
		d.keep(RuleCooldown, "inactive, with %v s of the cooldown left", left.Seconds())
	default:
		d.set(rest, RuleScaleToZero, "inactive and the cooldown is over, so the operator drops straight to %v", float64(rest))
	}
}
