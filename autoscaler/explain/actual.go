package explain

import (
	"github.com/lagrig/lagrig/autoscaler/check"
)

// Actual is what a cluster says, to set beside the prediction.
type Actual struct {
	Replicas int  `json:"replicas"`
	Ready    int  `json:"ready"`
	Active   bool `json:"active"`
	// Desired is the HPA's figure or, when there is none or the workload is at zero, the workload's.
	Desired int `json:"desired"`
	// HPAPrints has the TARGETS figure of each trigger, by its index, and under -1 that of scalingModifiers.
	HPAPrints map[int]string `json:"hpaPrints,omitempty"`
	// Conditions are those of the ScaledObject, its HPA and its workload that say why something is held back.
	Conditions    []Condition `json:"conditions,omitempty"`
	PendingReason string      `json:"pendingReason,omitempty"`
	// Unread lists what the user's account may not read.
	Unread []string `json:"unread,omitempty"`
}

// Composite is the key of Actual.HPAPrints for the metric of scalingModifiers.
const Composite = -1

// Condition is one status condition.
type Condition struct {
	Of      string `json:"of"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Fault is false for a condition that only says which rule is holding the count.
	Fault bool `json:"fault"`
}

func (q *inquiry) clusterStatus() {
	if q.Actual == nil {
		return
	}
	for _, condition := range q.Actual.Conditions {
		severity := check.Note
		if condition.Fault {
			severity = check.Warning
		}
		q.report(severity, RuleClusterStatus, "", "The %s says %s: %s", condition.Of, condition.Reason, condition.Message)
	}
	if q.Actual.Unread != nil {
		q.report(check.Note, RuleAssumed, "", "This account may not read %s, so that is left out.", some(q.Actual.Unread))
	}
}
