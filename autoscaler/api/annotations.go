package api

import "strconv"

// KEDA's annotations on a ScaledObject.
const (
	AnnotationPaused          = "autoscaling.keda.sh/paused"
	AnnotationPausedReplicas  = "autoscaling.keda.sh/paused-replicas"
	AnnotationPausedScaleIn   = "autoscaling.keda.sh/paused-scale-in"
	AnnotationPausedScaleOut  = "autoscaling.keda.sh/paused-scale-out"
	AnnotationForceActivation = "autoscaling.keda.sh/force-activation"
)

// The bundled autoscaler's annotations on a ScaledObject.
const (
	// AnnotationPolicy names the policy of a lagrig.io object.
	AnnotationPolicy = "lagrig.io/policy"
	// AnnotationWait is a duration such as "30s": the wait that policy rate accepts, and so the time in which it
	// repays a backlog.
	AnnotationWait = "lagrig.io/wait"
	// AnnotationCapacity is the records that one replica finishes in a second. Policy rate goes by it until it has
	// measured that.
	AnnotationCapacity = "lagrig.io/capacity"
	// AnnotationPollAt is an RFC 3339 instant, past or future, at which the poll clock ticks. It fixes the clock's
	// phase, which makes a test repeatable.
	AnnotationPollAt = "lagrig.io/poll-at"
	// AnnotationSyncAt does the same for the sync clock.
	AnnotationSyncAt = "lagrig.io/sync-at"
	// AnnotationSyncPeriod is a duration such as "5s" that stands for the cluster's HPA sync period.
	AnnotationSyncPeriod = "lagrig.io/sync-period"
)

// Flag reads a boolean annotation as KEDA does: a value that is not a boolean means true.
func (m Metadata) Flag(annotation string) bool {
	text, present := m.Annotations[annotation]
	value, err := strconv.ParseBool(text)
	return present && (value || err != nil)
}
