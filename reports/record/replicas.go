package record

import (
	"iter"
	"math"
	"sort"
)

// Replicas are the replica counts of a run, with the exact time of each change.
type Replicas struct {
	// Needed is the fewest replicas whose busiest consumer keeps up with the offered rate, or NoCountKeepsUp.
	// It is empty when the consumer's capacity is unknown.
	Needed Steps `json:"needed"`
	// Desired is the count written on the workload.
	Desired Steps `json:"desired"`
	// Running counts the pods that take room on a node, from scheduling until they are gone. It is the cost.
	Running Steps `json:"running"`
	// Ready counts the pods that are ready and not stopping.
	Ready Steps `json:"ready"`
	// Assigned counts the replicas that hold partitions. On a queue it is Ready.
	Assigned Steps `json:"assigned"`
}

// NoCountKeepsUp stands in Replicas.Needed where the load is too much for any number of replicas.
const NoCountKeepsUp = -1

// Step is a count that holds from T until the next step.
type Step struct {
	T     float64 `json:"t"`
	Count int     `json:"count"`
}

// Steps is a count over time. Times increase, neighbouring counts differ, and the count before the first is zero.
type Steps []Step

// Set makes count hold from t on. A time before the last step, or before zero, is moved up to it.
func (s *Steps) Set(t float64, count int) {
	steps := *s
	t = max(t, 0)
	if n := len(steps); n > 0 && steps[n-1].T >= t {
		t, steps = steps[n-1].T, steps[:n-1]
	}
	if n := len(steps); n == 0 || steps[n-1].Count != count {
		steps = append(steps, Step{t, count})
	}
	*s = steps
}

// At returns the count at t.
func (s Steps) At(t float64) int {
	if i := s.after(t); i > 0 {
		return s[i-1].Count
	}
	return 0
}

// Last returns the latest count.
func (s Steps) Last() int { return s.At(math.Inf(1)) }

// Between yields the count at from, then each change before to.
func (s Steps) Between(from, to float64) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		if !yield(Step{from, s.At(from)}) {
			return
		}
		for _, step := range s[s.after(from):] {
			if step.T >= to || !yield(step) {
				return
			}
		}
	}
}

// First returns the first step between from and to whose count matches.
func (s Steps) First(from, to float64, match func(count int) bool) (Step, bool) {
	for step := range s.Between(from, to) {
		if match(step.Count) {
			return step, true
		}
	}
	return Step{}, false
}

// after returns the index of the first step later than t.
func (s Steps) after(t float64) int {
	return sort.Search(len(s), func(i int) bool { return s[i].T > t })
}

// Pod is the life of one replica. A nil time is a stage that it never reached.
type Pod struct {
	Name      string   `json:"name"`
	Created   float64  `json:"created"`
	Scheduled *float64 `json:"scheduled"`
	Ready     *float64 `json:"ready"`
	// Assigned is when it first held a partition.
	Assigned *float64 `json:"assigned"`
	Stopping *float64 `json:"stopping"`
	Gone     *float64 `json:"gone"`
	// Unschedulable is the cluster's reason, if the pod had to wait for room.
	Unschedulable string `json:"unschedulable,omitempty"`
}

// NoOwner stands in Assignment.Owners for a partition that no replica holds.
const NoOwner = -1

// Assignment is the consumer group as the broker showed it from T on.
type Assignment struct {
	T float64 `json:"t"`
	// Rebalancing is set while the group is between two assignments.
	Rebalancing bool `json:"rebalancing"`
	// Members counts the group's members: a replica has one for each thread.
	Members int `json:"members"`
	// Owners gives, for each of Evidence.Partitions, an index into Evidence.Pods or NoOwner.
	Owners []int `json:"owners"`
}
