package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// Trigger is an api.Trigger with its defaults applied. One with neither Kafka nor Cron is a scalar.
type Trigger struct {
	// Spec is the trigger as written, which also says where its source is.
	Spec api.Trigger
	// Label names the trigger in reasons.
	Label      string
	Target     float64
	Activation float64
	MetricType api.MetricType
	// Supplied says that the caller provides the value.
	Supplied bool

	Kafka *KafkaTrigger
	Cron  *CronTrigger
}

// thresholdKeys names, for each type of trigger, the keys of its target and of its activation threshold.
var thresholdKeys = map[string][2]string{
	api.TriggerKafka:       {"lagThreshold", "activationLagThreshold"},
	api.TriggerApacheKafka: {"lagThreshold", "activationLagThreshold"},
	api.TriggerPrometheus:  {"threshold", "activationThreshold"},
	api.TriggerSQS:         {"queueLength", "activationQueueLength"},
}

func (s *Settings) readTriggers(specs []api.Trigger, options Options, faults *api.FieldErrors) {
	if len(specs) == 0 {
		faults.Addf("spec.triggers", "needs at least one trigger")
	}
	for i, spec := range specs {
		path := fmt.Sprintf("spec.triggers[%d]", i)
		if spec.Name != "" && slices.ContainsFunc(specs[:i], func(other api.Trigger) bool { return other.Name == spec.Name }) {
			faults.Addf(path+".name", "%q is also the name of an earlier trigger", spec.Name)
		}
		if spec.UseCachedMetrics && (spec.IsResource() || spec.Type == api.TriggerCron) {
			faults.Addf(path+".useCachedMetrics", "is not allowed on a %s trigger", spec.Type)
		}
		scalar, supplied := options.Supplied[i]
		trigger := Trigger{Spec: spec, Label: cmp.Or(spec.Name, spec.Type), Supplied: supplied}
		trigger.readMetricType(path, faults)
		params := api.Params{Trigger: spec, Env: options.Env}
		if wrong := params.Check(path); len(wrong) > 0 {
			*faults = append(*faults, wrong...)
		} else {
			trigger.readThresholds(params, scalar, path, faults)
			trigger.readSource(params, path, faults)
		}
		s.Triggers = append(s.Triggers, trigger)
	}
}

func (t *Trigger) readMetricType(path string, faults *api.FieldErrors) {
	field := path + ".metricType"
	if !t.Spec.IsResource() {
		t.MetricType = oneOf(field, t.Spec.MetricType, faults, api.AverageValue, api.Value)
		return
	}
	if t.Spec.MetricType == "" {
		faults.Addf(field, "is required on a %s trigger: Utilization or AverageValue", t.Spec.Type)
	}
	t.MetricType = oneOf(field, t.Spec.MetricType, faults, api.Utilization, api.AverageValue)
}

func (t *Trigger) readThresholds(params api.Params, scalar Scalar, path string, faults *api.FieldErrors) {
	keys, known := thresholdKeys[t.Spec.Type]
	switch {
	case scalar.Target > 0:
		if t.Target, t.Activation = scalar.Target, scalar.Activation; known && t.Activation == 0 {
			t.Activation = params.Number(keys[1])
		}
		if !validTarget(t.Target) {
			faults.Addf(path, "the target given with its values must be at least 0.001, not %v", t.Target)
		}
	case known:
		t.Target, t.Activation = params.Number(keys[0]), params.Number(keys[1])
		if !validTarget(t.Target) {
			faults.Addf(path+".metadata."+keys[0], "must be above 0, not %s", params.Text(keys[0]))
		}
		if t.Activation < 0 && t.Spec.IsKafka() {
			faults.Addf(path+".metadata."+keys[1], "must be at least 0, not %s", params.Text(keys[1]))
		}
	case t.Spec.Type == api.TriggerCron:
		t.Target = 1
	case t.Spec.IsResource():
		if t.Target = parseQuantity(params.Text("value")); !validTarget(t.Target) {
			faults.Addf(path+".metadata.value", "must be a quantity above 0, not %q", params.Text("value"))
		}
	case t.Supplied:
		faults.Addf(path+".type", "the target of a %q trigger is not known, so it must be given with its values", t.Spec.Type)
	}
}

func (t *Trigger) readSource(params api.Params, path string, faults *api.FieldErrors) {
	switch {
	case t.Supplied, t.Spec.Type == api.TriggerPrometheus, t.Spec.Type == api.TriggerSQS:
	case t.Spec.IsKafka():
		t.Kafka = newKafkaTrigger(params, path, faults)
		t.Label = cmp.Or(t.Spec.Name, t.Spec.Type+" "+cmp.Or(strings.Join(t.Kafka.Topics, ","), t.Kafka.Group))
	case t.Spec.Type == api.TriggerCron:
		t.Cron = newCronTrigger(params, path, faults)
	default:
		faults.Addf(path+".type", "a %q trigger cannot be evaluated: only kafka, apache-kafka, cron, prometheus and aws-sqs-queue can, "+
			"unless its values are supplied", t.Spec.Type)
	}
}

// parseQuantity reads a Kubernetes quantity such as 60, 500m or 2Gi. It returns 0 for anything else.
func parseQuantity(text string) float64 {
	if digits, milli := strings.CutSuffix(text, "m"); milli {
		value, _ := strconv.ParseFloat(digits, 64)
		return value / 1000
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value
	}
	bytes, _ := humanize.ParseBytes(text)
	return float64(bytes)
}
