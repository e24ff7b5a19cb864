package cluster

import (
	"fmt"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

var scaledObjects = schema.GroupVersionResource{Group: api.Group, Version: api.Version, Resource: "scaledobjects"}

// onScaledObject records the decisions that the bundled autoscaler publishes in its object's status.
func (w *watcher) onScaledObject(object *unstructured.Unstructured, _ bool) {
	if object.GetName() != w.scaledObject {
		return
	}
	var published struct {
		Status api.ScaledObjectStatus `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &published); err != nil {
		w.fail(fmt.Errorf("reading the ScaledObject's status: %w", err))
		return
	}
	switch ready, _ := published.Status.Condition(api.ConditionReady); ready.Reason {
	case api.ReasonInvalidSpec, api.ReasonOtherScaler, api.ReasonAuthentication:
		if w.ours {
			w.fail(fmt.Errorf("the autoscaler refused its ScaledObject: %s", ready.Message))
		}
	}
	if published.Status.ObservedGeneration > 0 {
		w.noteTaken()
	}
	for _, decision := range published.Status.Decisions {
		if decision.Sequence > w.sequence && decision.Time.After(w.since) {
			w.sequence = decision.Sequence
			w.Decided(record.Decision{
				T: w.Seconds(decision.Time), From: int(decision.From), To: int(decision.To),
				Rule: decision.Rule, Reasons: decision.Reasons,
			})
		}
	}
}

// onHPA records what the HPA says of each change that it makes.
func (w *watcher) onHPA(hpa *autoscalingv2.HorizontalPodAutoscaler, _ bool) {
	if target := hpa.Spec.ScaleTargetRef; target.Name != w.name || !strings.EqualFold(target.Kind, w.kind) {
		return
	}
	if owner := metav1.GetControllerOf(hpa); w.autoscaler != scenarios.KEDA || owner == nil || owner.Name != w.scaledObject {
		if w.ours {
			w.fail(fmt.Errorf("HorizontalPodAutoscaler %s also scales %s %s, so the run would not test autoscaler %s", hpa.Name, w.kind, w.name, w.autoscaler))
		}
		return
	}
	w.noteTaken()
	status := hpa.Status
	if status.LastScaleTime == nil || !status.LastScaleTime.After(w.since) {
		return
	}
	w.since = status.LastScaleTime.Time
	decision := record.Decision{T: w.Now(), From: int(status.CurrentReplicas), To: int(status.DesiredReplicas), Rule: "hpa"}
	for _, metric := range status.CurrentMetrics {
		if external := metric.External; external != nil && external.Current.AverageValue != nil {
			decision.Reasons = append(decision.Reasons,
				fmt.Sprintf("%s is %g a replica", external.Metric.Name, external.Current.AverageValue.AsApproximateFloat64()))
		}
	}
	for _, condition := range status.Conditions {
		if condition.Type != autoscalingv2.ScalingActive {
			decision.Reasons = append(decision.Reasons, condition.Message)
		}
	}
	w.Decided(decision)
}

func (w *watcher) noteTaken() {
	select {
	case w.taken <- time.Now():
	default:
	}
}

// operatorDecision explains a change to or from zero. The HPA never makes one, so it was KEDA's operator.
func operatorDecision(change record.Decision) record.Decision {
	change.Rule, change.Reasons = string(decide.RuleWake), []string{"KEDA's operator woke the workload"}
	if change.To == 0 {
		change.Rule, change.Reasons = string(decide.RuleScaleToZero), []string{"KEDA's operator scaled the workload to zero"}
	}
	return change
}
