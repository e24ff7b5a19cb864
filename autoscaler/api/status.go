package api

import "time"

// ScaledObjectStatus is what the bundled controller reports on a lagrig.io ScaledObject.
type ScaledObjectStatus struct {
	ObservedGeneration int64       `json:"observedGeneration,omitempty"`
	Policy             string      `json:"policy,omitempty"`
	Conditions         []Condition `json:"conditions,omitempty"`
	// DesiredReplicas and Rule are those of the latest entry in Decisions.
	DesiredReplicas *int32 `json:"desiredReplicas,omitempty"`
	Rule            string `json:"rule,omitempty"`
	// OriginalReplicaCount is the count that the controller first found.
	OriginalReplicaCount *int32 `json:"originalReplicaCount,omitempty"`
	// Decisions holds the last KeptDecisions that changed the count or the deciding rule, oldest first. Each appears
	// in at least one version of the status, so a watch that merges them by Sequence has them all.
	Decisions []Decision `json:"decisions,omitempty"`
	// State is the decision's memory, as JSON, from which a restarted controller carries on.
	State string `json:"state,omitempty"`
}

// KeptDecisions is the most that a status holds.
const KeptDecisions = 10

// Decision is one decision, in words.
type Decision struct {
	// Sequence counts from 1, without gaps, over the life of the object.
	Sequence int64     `json:"sequence"`
	Time     time.Time `json:"time"`
	Cause    string    `json:"cause"`
	From     int32     `json:"from"`
	To       int32     `json:"to"`
	Rule     string    `json:"rule"`
	Active   bool      `json:"active"`
	// Metrics has each trigger's value, in order; it is 0 where the read failed.
	Metrics []float64 `json:"metrics,omitempty"`
	Reasons []string  `json:"reasons,omitempty"`
}

// Condition has the form of Kubernetes' own.
type Condition struct {
	Type               string    `json:"type"`
	Status             string    `json:"status"` // True or False.
	Reason             string    `json:"reason"`
	Message            string    `json:"message,omitempty"`
	LastTransitionTime time.Time `json:"lastTransitionTime"`
}

// The types of Condition.
const (
	// ConditionReady is true while the controller reads the triggers and sets the count.
	ConditionReady = "Ready"
	// ConditionActive is true while the triggers call for at least one replica.
	ConditionActive = "Active"
)

// The reasons for which ConditionReady is false. Each is also the reason of a warning Event.
const (
	ReasonInvalidSpec    = "InvalidSpec"
	ReasonTargetNotFound = "TargetNotFound"
	ReasonOtherScaler    = "OtherScaler"
	ReasonAuthentication = "Authentication"
	ReasonReadFailed     = "ReadFailed"
	ReasonScaleFailed    = "ScaleFailed"
)

// Condition returns the condition of a type, and whether it is true. One that is absent is zero and false.
func (s ScaledObjectStatus) Condition(conditionType string) (Condition, bool) {
	for _, condition := range s.Conditions {
		if condition.Type == conditionType {
			return condition, condition.Status == "True"
		}
	}
	return Condition{}, false
}
