package decide

import (
	"slices"
	"time"

	"github.com/lagrig/lagrig/autoscaler/decide/rate"
)

// LookInterval is the time between the looks of policy Rate.
const LookInterval = time.Duration(rate.Interval * float64(time.Second))

// RateState is what policy Rate remembers. Triggers other than Kafka's keep theirs in LagState.
type RateState struct {
	NextLook time.Time    `json:"nextLook,omitzero"`
	Groups   []GroupState `json:"groups,omitempty"`
	// Others is what those other triggers came to when they were last read.
	Others *Others `json:"others,omitempty"`
	// Changes holds the latest changes of the count, for the policies of a behavior.
	Changes HPAState `json:"changes,omitzero"`
}

// durable keeps of each group only what took long to learn.
func (r *RateState) durable() RateState {
	durable := RateState{Others: r.Others, Changes: r.Changes}
	for i := range r.Groups {
		g := &r.Groups[i]
		durable.Groups = append(durable.Groups, GroupState{Name: g.Name, Group: rate.Group{Memory: g.Group.Memory}})
	}
	return durable
}

// ratePolicy asks package rate for each consumer group's count, and keeps the largest within the object's rules.
type ratePolicy struct{}

func (ratePolicy) start(s *Settings, state *State, now time.Time) Tick {
	r := &state.Rate
	groups := make([]GroupState, len(s.Rate.groups))
	for i, watched := range s.Rate.groups {
		groups[i].Name = watched.name
		if j := slices.IndexFunc(r.Groups, func(g GroupState) bool { return g.Name == watched.name }); j >= 0 {
			groups[i].Group.Memory = r.Groups[j].Group.Memory
		}
	}
	r.NextLook, r.Groups = now, groups
	if s.Rate.others == nil {
		r.Others, state.Lag = nil, LagState{}
	} else {
		lagPolicy{}.start(s.Rate.others, state, now)
	}
	return r.next(s, state)
}

func (p ratePolicy) step(s *Settings, state *State, seen *Observation, d *Decision) {
	r := &state.Rate
	if len(r.Groups) != len(s.Rate.groups) {
		p.start(s, state, seen.Time)
	}
	d.Triggers = make([]Metric, len(s.Triggers))
	others := r.readOthers(s, state, seen, d)
	wanted := demand{replicas: -1}
	for i := range r.Groups {
		wanted.add(r.Groups[i].advise(s, &s.Rate.groups[i], seen, d))
	}
	wanted.add(others)

	d.Replicas, d.Rule = wanted.replicas, wanted.rule
	if wanted.failed && d.Replicas <= d.From {
		d.keep(RuleReadFailed, "the count never falls while a trigger cannot be read")
	}
	if awake := followActivity(s, state, wanted, d); awake {
		r.Changes.follow(s, &s.Rate.behavior, d.Time, d)
		if d.bound(s); d.Replicas < 1 {
			d.set(1, RuleWake, "active, so the workload wakes")
		}
	}
	r.Changes.recordChange(&s.Rate.behavior, d.Time, d.Replicas-d.From)
	r.NextLook = tickAfter(r.NextLook, LookInterval, seen.Time)
	d.Next = r.next(s, state)
}

// rest looks seldom, and starts afresh each time, since what happens during a pause is not followed.
func (p ratePolicy) rest(s *Settings, state *State, seen *Observation) Tick {
	state.Lag, state.Rate.Others = LagState{}, nil
	return p.start(s, state, seen.Time.Add(s.PollingInterval))
}

func (r *RateState) next(s *Settings, state *State) Tick {
	if tick := state.Lag.next(); s.Rate.others != nil && !tick.At.After(r.NextLook) {
		return tick
	}
	return Tick{r.NextLook, Look}
}

// demand is what one or more triggers ask for.
type demand struct {
	replicas       int
	rule           Rule
	active, failed bool
	// confirming says that a higher count is about to be asked for.
	confirming bool
}

func (w *demand) add(other demand) {
	if other.replicas > w.replicas {
		w.replicas, w.rule = other.replicas, other.rule
	}
	w.active, w.failed = w.active || other.active, w.failed || other.failed
	w.confirming = w.confirming || other.confirming
}

// followActivity wakes the workload and puts it to sleep. It reports whether the workload is to be awake.
func followActivity(s *Settings, state *State, wanted demand, d *Decision) bool {
	// Lag comes and goes between commits, and the object's status should not.
	const linger = 30 * time.Second
	active, resting := wanted.active || s.ForceActivation, valueOr(s.Idle, 0)
	if active {
		state.LastActive = d.Time
	}
	d.Active = active || d.Time.Sub(state.LastActive) < min(linger, s.Cooldown)
	asleep := d.From == 0 || s.Idle != nil && d.From < s.Min
	switch sleeps := s.Idle != nil || s.Min == 0; {
	case !sleeps:
		return true
	case asleep && active && s.PausedScaleOut:
		d.keep(RulePausedScaleOut, "active, but paused-scale-out forbids waking")
	case asleep && active && wanted.confirming && d.Replicas <= d.From:
		d.keep(RuleWake, "active; the next look will show how many replicas to wake")
	case active:
		return true
	case wanted.failed:
		d.keep(RuleReadFailed, "a failed read never scales to zero")
		return !asleep
	case d.From <= resting:
		d.keep(RuleInactive, "no trigger is above its activation threshold")
	case d.Active, !asleep && d.Replicas < d.From && state.cooldownLeft(s, d.Time) > 0:
		return !asleep
	default:
		pollToSleep(s, state, d.Time, d)
	}
	return false
}
