package recorder

import (
	"slices"

	"github.com/lagrig/lagrig/reports/record"
)

// PodState is how far a replica has come.
type PodState int

// The states of a replica, in order. One may be skipped, and a ready replica may go back to Starting.
const (
	Pending PodState = iota
	Starting
	Ready
	Stopping
	Gone
)

type pod struct {
	index          int // in Evidence.Pods
	running, ready bool
	// heldIn is the number of the latest assignment in which it held a partition.
	heldIn int
}

// Desired records the count written on the workload.
func (r *Recorder) Desired(t float64, replicas int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.evidence.Replicas.Desired.Set(round(t), replicas)
}

// Pod records the state of a replica. Repeating a state changes nothing.
func (r *Recorder) Pod(t float64, name string, state PodState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t = round(t)
	p := r.pod(t, name)
	life := &r.evidence.Pods[p.index]
	reach(&life.Scheduled, t, state == Starting || state == Ready)
	reach(&life.Ready, t, state == Ready)
	reach(&life.Stopping, t, state >= Stopping)
	reach(&life.Gone, t, state == Gone)

	count(&r.evidence.Replicas.Running, t, &p.running, life.Scheduled != nil && state != Gone)
	count(&r.evidence.Replicas.Ready, t, &p.ready, state == Ready)
	if r.options.Queue {
		life.Assigned = life.Ready
		r.evidence.Replicas.Assigned.Set(t, r.evidence.Replicas.Ready.Last())
	}
	if state == Gone {
		delete(r.pods, name) // A StatefulSet uses the name again.
	}
}

// Unschedulable records why a pending replica has no room.
func (r *Recorder) Unschedulable(t float64, name, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.evidence.Pods[r.pod(round(t), name).index].Unschedulable = reason
}

// Assignment records the group as the broker shows it. Owners names the replica that holds each partition, or is
// empty there. A replica that is gone holds nothing, even while the broker still waits for its session to time out.
// Repeating an assignment changes nothing.
func (r *Recorder) Assignment(t float64, rebalancing bool, members int, owners []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	next := record.Assignment{T: round(t), Rebalancing: rebalancing, Members: members, Owners: make([]int, len(owners))}
	holders := 0
	r.assignments++
	for i, name := range owners {
		next.Owners[i] = record.NoOwner
		p, ok := r.pods[name]
		if !ok {
			continue
		}
		if next.Owners[i] = p.index; p.heldIn != r.assignments {
			p.heldIn = r.assignments
			holders++
			reach(&r.evidence.Pods[p.index].Assigned, next.T, true)
		}
	}
	r.evidence.Replicas.Assigned.Set(next.T, holders)

	if n := len(r.evidence.Assignments); n > 0 {
		last := r.evidence.Assignments[n-1]
		if last.Rebalancing == rebalancing && last.Members == members && slices.Equal(last.Owners, next.Owners) {
			return
		}
	}
	r.evidence.Assignments = append(r.evidence.Assignments, next)
}

// pod returns the living replica of that name, created at t if it is new.
func (r *Recorder) pod(t float64, name string) *pod {
	if _, ok := r.pods[name]; !ok {
		r.pods[name] = &pod{index: len(r.evidence.Pods)}
		r.evidence.Pods = append(r.evidence.Pods, record.Pod{Name: name, Created: t})
	}
	return r.pods[name]
}

// reach notes the first time that a stage is reached.
func reach(stage **float64, t float64, reached bool) {
	if reached && *stage == nil {
		*stage = new(t)
	}
}

// count adds a replica to steps, or takes it out, when whether it is counted changes.
func count(steps *record.Steps, t float64, counted *bool, counts bool) {
	switch {
	case counts && !*counted:
		steps.Set(t, steps.Last()+1)
	case !counts && *counted:
		steps.Set(t, steps.Last()-1)
	}
	*counted = counts
}
