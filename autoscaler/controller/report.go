package controller

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
)

const (
	// quietDelay is how long a change of rule alone may wait, so that a few share one write.
	quietDelay = 5 * time.Second
	// maxWaitingEvents bounds memory while the API server is away.
	maxWaitingEvents = 20
)

// report is an object's status and Events as they should be. The loop writes here and never waits for the API
// server; the publisher sends what has changed.
type report struct {
	object    corev1.ObjectReference
	publisher *publisher

	mu     sync.Mutex
	status api.ScaledObjectStatus
	events []notice
	unsent int  // Decisions that no write has carried yet.
	stale  bool // The next decision is to be published even if it is like the last.
}

// notice is an Event that waits to be sent.
type notice struct {
	at                    time.Time
	kind, reason, message string
}

func newReport(object *scaledObject, p *publisher) *report {
	r := &report{publisher: p, object: corev1.ObjectReference{
		APIVersion: api.APIVersion, Kind: api.KindScaledObject, Namespace: object.Namespace, Name: object.Name, UID: object.UID,
	}}
	if json.Unmarshal(object.Status, &r.status) != nil {
		r.status = api.ScaledObjectStatus{}
	}
	return r
}

// storedState returns the state as last recorded, or nil, and whether the object was then active.
func (r *report) storedState() (*decide.State, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var state *decide.State
	if json.Unmarshal([]byte(r.status.State), &state) != nil {
		return nil, false
	}
	_, active := r.status.Condition(api.ConditionActive)
	return state, active
}

func (r *report) original() *int32 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status.OriginalReplicaCount
}

// forgetTarget drops what was learned of a target that the object no longer names.
func (r *report) forgetTarget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status.OriginalReplicaCount, r.status.State = nil, ""
}

func (r *report) adopted(generation int64, policy decide.Policy) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stale = r.stale || r.status.ObservedGeneration != generation || r.status.Policy != string(policy)
	r.status.ObservedGeneration, r.status.Policy = generation, string(policy)
}

func (r *report) refused(generation int64, why refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before, _ := r.status.Condition(api.ConditionReady)
	r.setReady(why)
	if before.Reason != why.reason || before.Message != why.message || r.status.ObservedGeneration != generation {
		r.status.ObservedGeneration = generation
		r.publisher.publish(r, 0)
	}
}

// decided records a decision if it, or the object's health, differs from the last.
func (r *report) decided(d *decide.Decision, state *decide.State, problem refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	urgent := r.setReady(problem) || r.stale || d.Replicas != d.From
	if problem.reason != api.ReasonReadFailed || d.Active { // A failed read says nothing about activity.
		urgent = r.setActive(d.Active) || urgent
	}
	if !urgent && !d.Notable {
		return
	}
	if r.status.OriginalReplicaCount == nil {
		r.status.OriginalReplicaCount = new(int32(d.From))
	}
	if d.Notable {
		r.add(d)
	}
	if stored, err := json.Marshal(state.Durable()); err == nil {
		r.status.State = string(stored)
	}
	r.stale = false
	if urgent || r.unsent >= api.KeptDecisions/2 {
		r.publisher.publish(r, 0)
	} else {
		r.publisher.publish(r, quietDelay)
	}
}

func (r *report) add(d *decide.Decision) {
	entry := api.Decision{
		Sequence: 1, Time: d.Time.UTC(), Cause: string(d.Cause), From: int32(d.From), To: int32(d.Replicas),
		Rule: string(d.Rule), Active: d.Active, Reasons: d.Words(),
	}
	for _, metric := range d.Triggers {
		entry.Metrics = append(entry.Metrics, metric.Value)
	}
	kept := r.status.Decisions
	if len(kept) > 0 {
		entry.Sequence = kept[len(kept)-1].Sequence + 1
	}
	r.status.Decisions = append(slices.Delete(kept, 0, max(0, len(kept)+1-api.KeptDecisions)), entry)
	r.status.DesiredReplicas, r.status.Rule = &entry.To, entry.Rule
	r.unsent++
	if d.Replicas != d.From {
		r.notify(corev1.EventTypeNormal, "Scaled", fmt.Sprintf("%d -> %d by rule %s: %s", d.From, d.Replicas, d.Rule, strings.Join(entry.Reasons, "; ")))
	}
}

func (r *report) setReady(problem refusal) (changed bool) {
	if problem == (refusal{}) {
		return r.set(api.Condition{Type: api.ConditionReady, Status: "True", Reason: "Scaling"})
	}
	if changed = r.set(api.Condition{Type: api.ConditionReady, Status: "False", Reason: problem.reason, Message: problem.message}); changed {
		r.notify(corev1.EventTypeWarning, problem.reason, problem.message)
	}
	return changed
}

func (r *report) setActive(active bool) (changed bool) {
	if active {
		return r.set(api.Condition{Type: api.ConditionActive, Status: "True", Reason: "TriggersActive"})
	}
	return r.set(api.Condition{Type: api.ConditionActive, Status: "False", Reason: "TriggersInactive"})
}

// set does not count a new message as a change: network errors differ in every port number.
func (r *report) set(condition api.Condition) (changed bool) {
	i := slices.IndexFunc(r.status.Conditions, func(c api.Condition) bool { return c.Type == condition.Type })
	if i < 0 {
		i, r.status.Conditions = len(r.status.Conditions), append(r.status.Conditions, api.Condition{})
	}
	before := r.status.Conditions[i]
	if condition.LastTransitionTime = before.LastTransitionTime; before.Status != condition.Status {
		condition.LastTransitionTime = time.Now().UTC().Truncate(time.Second)
	}
	r.status.Conditions[i] = condition
	return before.Reason != condition.Reason
}

func (r *report) notify(kind, reason, message string) {
	if len(r.events) < maxWaitingEvents {
		r.events = append(r.events, notice{time.Now(), kind, reason, message})
	}
}

// take returns a JSON patch that sets the whole status, and the Events that wait.
func (r *report) take() ([]byte, []notice, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	status, err := json.Marshal(r.status)
	events := r.events
	r.events, r.unsent = nil, 0
	const patch = `[{"op":"test","path":"/metadata/uid","value":%q},{"op":"add","path":"/status","value":%s}]`
	return fmt.Appendf(nil, patch, r.object.UID, status), events, err
}
