package cluster

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/explain"
)

// hpa reads what KEDA's HPA last saw and decided. A paused object, and one of the bundled autoscaler, has none.
func (r *reading) hpa(ctx context.Context, scaledObject *unstructured.Unstructured) error {
	name := text(scaledObject.Object, "status", "hpaName")
	if name == "" {
		return nil
	}
	hpa, err := r.resource("autoscaling/v2", "HorizontalPodAutoscaler").Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return r.optional("the HPA", err)
	}
	if r.Actual.Replicas > 0 {
		r.Actual.Desired = cmp.Or(integer(hpa.Object, "status", "desiredReplicas"), r.Actual.Replicas)
		r.note(hpa, "ScalingActive", "False", true)
		r.note(hpa, "AbleToScale", "False", true)
		if strings.HasSuffix(text(condition(hpa, "AbleToScale"), "reason"), "Stabilized") {
			r.note(hpa, "AbleToScale", "True", false)
		}
	}
	r.Actual.HPAPrints, r.State.Values = map[int]string{}, explain.Values{}
	triggers, current := items(scaledObject.Object, "spec", "triggers"), items(hpa.Object, "status", "currentMetrics")
	for i, spec := range items(hpa.Object, "spec", "metrics") {
		var status map[string]any
		if i < len(current) {
			status = current[i]
		}
		r.metric(hpa, triggers, spec, status)
	}
	return nil
}

// metric pairs one of the HPA's metrics with its trigger. For triggers other than Kafka and cron, the HPA's figure is
// the only one there is, so it becomes the trigger's value.
func (r *reading) metric(hpa *unstructured.Unstructured, triggers []map[string]any, spec, status map[string]any) {
	source := map[string]string{"External": "external", "Resource": "resource", "ContainerResource": "containerResource"}[text(spec, "type")]
	index, found := triggerOf(triggers, text(spec, source, "metric", "name"), text(spec, source, "name"))
	if !found {
		return
	}
	figure := func(object map[string]any, side string) string {
		if percent, found, _ := unstructured.NestedInt64(object, source, side, "averageUtilization"); found {
			return fmt.Sprintf("%d%%", percent)
		}
		return cmp.Or(text(object, source, side, "averageValue"), text(object, source, side, "value"), "<unknown>")
	}
	current, target := figure(status, "current"), figure(spec, "target")
	shares := 1
	r.Actual.HPAPrints[index] = current + "/" + target
	if source == "external" && text(spec, source, "target", "type") == string(api.AverageValue) {
		r.Actual.HPAPrints[index] += " (avg)"
		shares = integer(hpa.Object, "status", "currentReplicas")
	}
	value, valueErr := resource.ParseQuantity(strings.TrimSuffix(current, "%"))
	goal, goalErr := resource.ParseQuantity(strings.TrimSuffix(target, "%"))
	if index == explain.Composite || valueErr != nil || goalErr != nil {
		return
	}
	if trigger := (api.Trigger{Type: text(triggers[index], "type")}); !trigger.IsKafka() && trigger.Type != api.TriggerCron {
		// The HPA rounds an average up to a thousandth. Taking that back keeps 10/3 from becoming more than 10.
		total := value.MilliValue() * int64(shares)
		if total%1000 < int64(shares) {
			total -= total % 1000
		}
		supplied := explain.Value{Value: float64(total) / 1000}
		if api.Keys(trigger.Type) == nil {
			supplied.Target = goal.AsApproximateFloat64()
		}
		r.State.Values[explain.ValueKey(index)] = supplied
	}
}

// triggerOf finds the trigger behind an external metric, which KEDA names s<index>-..., or behind a resource.
func triggerOf(triggers []map[string]any, metric, resourceName string) (index int, found bool) {
	for i, trigger := range triggers {
		if strings.HasPrefix(metric, explain.ValueKey(i)+"-") || metric == "" && trigger["type"] == resourceName {
			return i, true
		}
	}
	return explain.Composite, metric == "composite-metric"
}
