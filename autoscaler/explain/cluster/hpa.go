package cluster

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/explain"
)

// hpa reads what KEDA's HPA last saw and decided. A paused object, and one of the bundled autoscaler, has none.
func (r *reading) hpa(ctx context.Context, scaled scaledObject) error {
	if scaled.Status.HPAName == "" {
		return nil
	}
	object, err := r.resource("autoscaling/v2", "HorizontalPodAutoscaler").Get(ctx, scaled.Status.HPAName, metav1.GetOptions{})
	if err != nil {
		return r.optional("the HPA", err)
	}
	hpa := as[autoscalingv2.HorizontalPodAutoscaler](object)
	if r.Actual.Replicas > 0 {
		r.Actual.Desired = cmp.Or(int(hpa.Status.DesiredReplicas), r.Actual.Replicas)
		r.note(object, "ScalingActive", "False", true)
		r.note(object, "AbleToScale", "False", true)
		if strings.HasSuffix(conditionOf(object, "AbleToScale").Reason, "Stabilized") {
			r.note(object, "AbleToScale", "True", false)
		}
	}
	r.Actual.HPAPrints, r.State.Values = map[int]string{}, explain.Values{}
	for i, spec := range hpa.Spec.Metrics {
		var status autoscalingv2.MetricStatus
		if i < len(hpa.Status.CurrentMetrics) {
			status = hpa.Status.CurrentMetrics[i]
		}
		m := newMetric(spec, status)
		index, found := m.triggerIn(scaled.Spec.Triggers)
		if !found {
			continue
		}
		r.Actual.HPAPrints[index] = m.String()
		if index != explain.Composite {
			r.supply(index, scaled.Spec.Triggers[index], m, int64(hpa.Status.CurrentReplicas))
		}
	}
	return nil
}

// supply makes the HPA's figure a trigger's value. For triggers other than Kafka and cron, there is no other.
func (r *reading) supply(index int, trigger api.Trigger, m metric, replicas int64) {
	if trigger.IsKafka() || trigger.Type == api.TriggerCron || m.current.amount == nil || m.target.amount == nil {
		return
	}
	total := m.current.amount.MilliValue()
	if m.perReplica {
		// The HPA rounds an average up to a thousandth. Taking that back keeps 10/3 from becoming more than 10.
		if total *= replicas; total%1000 < replicas {
			total -= total % 1000
		}
	}
	value := explain.Value{Value: float64(total) / 1000}
	if api.Keys(trigger.Type) == nil {
		value.Target = m.target.amount.AsApproximateFloat64()
	}
	r.State.Values[explain.ValueKey(index)] = value
}

// metric is one of the HPA's metrics, whichever source it has.
type metric struct {
	// name is that of an external metric, or of a resource such as cpu.
	name            string
	current, target figure
	perReplica      bool
}

func newMetric(spec autoscalingv2.MetricSpec, status autoscalingv2.MetricStatus) (m metric) {
	var target autoscalingv2.MetricTarget
	switch {
	case spec.External != nil:
		m.name, target = spec.External.Metric.Name, spec.External.Target
		m.perReplica = target.Type == autoscalingv2.AverageValueMetricType
	case spec.Resource != nil:
		m.name, target = string(spec.Resource.Name), spec.Resource.Target
	case spec.ContainerResource != nil:
		m.name, target = string(spec.ContainerResource.Name), spec.ContainerResource.Target
	}
	var current autoscalingv2.MetricValueStatus
	switch {
	case status.External != nil:
		current = status.External.Current
	case status.Resource != nil:
		current = status.Resource.Current
	case status.ContainerResource != nil:
		current = status.ContainerResource.Current
	}
	m.current = newFigure(current.AverageUtilization, cmp.Or(current.AverageValue, current.Value))
	m.target = newFigure(target.AverageUtilization, cmp.Or(target.AverageValue, target.Value))
	return m
}

// triggerIn finds the trigger behind the metric. KEDA names an external one s<index>-...
func (m metric) triggerIn(triggers []api.Trigger) (index int, found bool) {
	for i, trigger := range triggers {
		if strings.HasPrefix(m.name, explain.ValueKey(i)+"-") || trigger.IsResource() && trigger.Type == m.name {
			return i, true
		}
	}
	return explain.Composite, m.name == "composite-metric"
}

// String is the TARGETS column of kubectl get hpa.
func (m metric) String() string {
	if m.perReplica {
		return fmt.Sprintf("%s/%s (avg)", m.current, m.target)
	}
	return fmt.Sprintf("%s/%s", m.current, m.target)
}

// figure is a metric's value or its target. The amount is nil while the HPA does not know it.
type figure struct {
	amount *resource.Quantity
	unit   string
}

func newFigure(percent *int32, amount *resource.Quantity) figure {
	if percent != nil {
		return figure{resource.NewQuantity(int64(*percent), resource.DecimalSI), "%"}
	}
	return figure{amount: amount}
}

func (f figure) String() string {
	if f.amount == nil {
		return "<unknown>"
	}
	return f.amount.String() + f.unit
}
