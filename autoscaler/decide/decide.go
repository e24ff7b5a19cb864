// Package decide holds the scaling decision: one function, with no clock and no I/O, that the controller, the
// embedded environment, the simulator and explain all call in the same loop.
//
//	settings, err := decide.NewSettings(object, decide.Options{})
//	state := decide.NewState(settings, start)
//	for {
//		// Wait until state.Next.At, then read the triggers and the workload.
//		seen := decide.Observation{Time: now, Cause: state.Next.Cause, Replicas: counts, Triggers: readings}
//		decision := decide.Step(settings, state, &seen)
//		// Scale the workload to decision.Replicas.
//	}
package decide

import (
	"slices"
	"time"
)

// Policy names a way of deciding.
type Policy string

const (
	// Lag decides by KEDA's and the HPA's rules exactly, flaws included.
	Lag Policy = "lag"
	// Rate decides by arrival rate, measured capacity and backlog.
	Rate Policy = "rate"
)

// policy is what differs between policies. Pausing and bookkeeping are common to all.
type policy interface {
	// start sets the clocks going, for a new object or new settings, and returns the first tick.
	start(s *Settings, state *State, now time.Time) Tick
	// step fills in the decision, including its next tick.
	step(s *Settings, state *State, seen *Observation, d *Decision)
	// rest stands in for step while the object is paused, and returns the next tick.
	rest(s *Settings, state *State, seen *Observation) Tick
}

var policies = map[Policy]policy{Lag: lagPolicy{}, Rate: ratePolicy{}}

// State is all that is remembered between decisions. It survives a round trip through JSON. The zero State has no
// history, and its cooldowns are over.
type State struct {
	Next       Tick      `json:"next,omitzero"`
	Created    time.Time `json:"created,omitzero"`
	LastActive time.Time `json:"lastActive,omitzero"`
	// Rules holds the rule of the latest decision of each cause.
	Rules struct {
		Poll Rule `json:"poll,omitempty"`
		Sync Rule `json:"sync,omitempty"`
		Look Rule `json:"look,omitempty"`
	} `json:"rules,omitzero"`
	Lag  LagState  `json:"lag,omitzero"`
	Rate RateState `json:"rate,omitzero"`
}

// NewState returns the state of an object created at now.
func NewState(s *Settings, now time.Time) *State {
	state := &State{Created: now}
	state.Resume(s, now)
	return state
}

// Resume restarts the clocks at now, after the settings have changed. History is kept.
func (state *State) Resume(s *Settings, now time.Time) {
	state.Next = s.policy.start(s, state, now)
}

// Durable returns what is worth storing for Recover: the state without what the next reading replaces. The copy
// shares memory with the state, so encode it before the next Step.
func (state *State) Durable() State {
	durable := *state
	durable.Next, durable.Lag = Tick{}, LagState{HPA: state.Lag.HPA}
	durable.Rate = state.Rate.durable()
	return durable
}

// Recover resumes a stored state, which may be much older than the last decision taken from it. So that what was not
// stored cannot cause a scale-in, a workload that was active is taken to have been active until now, and the count
// that is found counts as a recommendation. The first decisions come at once.
func (state *State) Recover(s *Settings, now time.Time, wasActive bool) {
	if wasActive {
		state.LastActive = now
	}
	state.Lag.NextSync, state.Lag.HPA.New = now, true
	state.Resume(s, now)
}

// Decision is a count and the reasons for it. It shares no memory with the state or the observation.
type Decision struct {
	Time     time.Time
	Cause    Cause
	From     int  // The desired count that was observed.
	Replicas int  // The desired count from now on.
	Rule     Rule // The last rule that had a say in Replicas.
	// Notable is set when the count changes, or Rule differs from that of the previous decision with this cause.
	// A log that keeps only these misses nothing.
	Notable bool
	// Active says whether the triggers call for any replica at all.
	Active bool
	// Triggers has each trigger's metric, in order. It is empty while the object is paused.
	Triggers []Metric
	// Composite is the result of scalingModifiers, if the settings have a formula.
	Composite *Metric
	// Reasons is the chain from the readings to the count.
	Reasons []Reason
	Next    Tick
}

// Metric is what one trigger reports.
type Metric struct {
	Value  float64 // The figure that KEDA serves to the HPA.
	Active bool
	Rule   Rule  // The last rule that shaped Value.
	Err    error // Why there is no Value.
	// Lag is the total that a Kafka trigger compares with its activation threshold, before any cap, and Partitions
	// is how many partitions it counted.
	Lag        int64
	Partitions int
	// Recommended is the count that this metric alone asks for. Only a sync that uses the metric sets it.
	Recommended int
}

// Step takes one decision and updates the state in place. It depends on nothing but its arguments.
func Step(s *Settings, state *State, seen *Observation) Decision {
	d := Decision{
		Time: seen.Time, Cause: seen.Cause, From: seen.Replicas.Desired, Replicas: seen.Replicas.Desired,
		Reasons: make([]Reason, 0, 4),
	}
	if s.Paused {
		d.pause(s)
		d.Next = s.policy.rest(s, state, seen)
	} else {
		s.policy.step(s, state, seen, &d)
	}
	last := state.lastRule(seen.Cause)
	d.Notable = d.Replicas != d.From || d.Rule != *last
	*last, state.Next = d.Rule, d.Next
	return d
}

func (d *Decision) pause(s *Settings) {
	if s.PausedReplicas == nil {
		d.keep(RulePaused, "scaling is paused by annotation")
		return
	}
	d.set(*s.PausedReplicas, RulePaused, "scaling is paused at %v by annotation", float64(*s.PausedReplicas))
}

func (state *State) lastRule(cause Cause) *Rule {
	switch cause {
	case Poll:
		return &state.Rules.Poll
	case Sync:
		return &state.Rules.Sync
	default:
		return &state.Rules.Look
	}
}

// cooldownLeft is how long an inactive workload must still be kept. KEDA asks for strictly more than the period, but
// its ticks always run a little late, so a tie goes to the drop.
func (state *State) cooldownLeft(s *Settings, now time.Time) time.Duration {
	if state.LastActive.IsZero() {
		return max(0, state.Created.Add(s.InitialCooldown).Sub(now))
	}
	return max(0, state.LastActive.Add(s.Cooldown).Sub(now))
}

// Once answers "what would KEDA do now?" for settings of policy Lag, with no history and all cooldowns over: the
// operator's poll and, if that changes nothing, one HPA sync. earlier, which may be nil, holds the triggers' previous
// readings, by which excludePersistentLag tells a stuck partition. The observation's cause is ignored.
func Once(s *Settings, seen Observation, earlier []Reading) Decision {
	return OnceSince(s, seen, earlier, time.Time{})
}

// OnceSince is Once for an object whose cooldown runs from lastActive, unless that is zero.
func OnceSince(s *Settings, seen Observation, earlier []Reading, lastActive time.Time) Decision {
	step := func(cause Cause) Decision {
		state := &State{LastActive: lastActive}
		if earlier != nil {
			before := Observation{Time: seen.Time, Cause: Poll, Replicas: seen.Replicas, Triggers: earlier}
			state.Lag.measure(s, &before, &Decision{})
			for i := range state.Lag.Triggers {
				state.Lag.Triggers[i].Cached = nil
			}
		}
		seen.Cause = cause
		return Step(s, state, &seen)
	}
	poll := step(Poll)
	if poll.Replicas != poll.From || poll.From == 0 {
		return poll
	}
	sync := step(Sync)
	// Both chains start with the same readings; the poll's verdict goes between those and the HPA's steps.
	if verdict := len(poll.Reasons) - 1; !s.Paused {
		sync.Reasons = slices.Insert(sync.Reasons, min(verdict, len(sync.Reasons)), poll.Reasons[verdict])
	}
	return sync
}
