package decide_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
)

func TestFaultsNameTheirField(t *testing.T) {
	const cron = "triggers: [{type: cron, metadata: {desiredReplicas: 1, end: 0 1 * * *, "
	for text, want := range map[string]string{
		"pollingInterval: 0":                                                "spec.pollingInterval: must be at least 1",
		"{minReplicaCount: 5, maxReplicaCount: 2}":                          "spec.minReplicaCount: 5 is above",
		"idleReplicaCount: 0":                                               "spec.idleReplicaCount: needs minReplicaCount",
		"{idleReplicaCount: 2, minReplicaCount: 2}":                         "spec.idleReplicaCount: 2 must be below",
		"triggers: []":                                                      "spec.triggers: needs at least one",
		"triggers: [{type: rabbitmq}]":                                      `spec.triggers[0].type: a "rabbitmq" trigger cannot be evaluated`,
		"triggers: [{type: kafka, metricType: Utilization}]":                "spec.triggers[0].metricType: must be AverageValue or Value",
		"triggers: [{type: kafka, name: a}, {type: kafka, name: a}]":        "spec.triggers[1].name",
		"kafka: {lagThreshold: 0}":                                          "metadata.lagThreshold: must be above 0",
		"kafka: {lagThreshold: 2.5}":                                        `metadata.lagThreshold: must be a whole number, not "2.5"`,
		"kafka: {tls: true}":                                                "metadata.tls: must be one of enable, disable",
		`kafka: {consumerGroup: " "}`:                                       "metadata.consumerGroup: is required",
		`kafka: {consumerGroup: "", consumerGroupFromEnv: GROUP}`:           "metadata.consumerGroupFromEnv: the workload's container sets no variable GROUP",
		"kafka: {partitionLimitation: 1-2-3}":                               "metadata.partitionLimitation: must be ids",
		"kafka: {limitToPartitionsWithLag: true, allowIdleConsumers: true}": "cannot be combined with allowIdleConsumers",
		`advanced: {scalingModifiers: {formula: "1", target: Inf}}`:         "scalingModifiers.target: must be a number above 0",
		"fallback: {replicas: 2}":                                           "spec.fallback.failureThreshold: is required",
		"annotations: {autoscaling.keda.sh/paused-replicas: few}":           "paused-replicas: must be a count",
		"annotations: {lagrig.io/poll-at: noon}":                            "lagrig.io/poll-at: must be a time",
		`advanced: {scalingModifiers: {formula: "b + 1", target: "1"}}`:     "scalingModifiers.formula: unknown name b",
		`advanced: {scalingModifiers: {formula: "1"}}`:                      "scalingModifiers.target: must be a number above 0",
		behavior + "{scaleUp: {policies: [{type: Pods, value: 1}]}}}}":      "scaleUp.policies[0].periodSeconds: must be from 1 to 1800",
		cron + "timezone: Mars/Olympus, start: 0 0 * * *}}]":                "metadata.timezone",
		cron + "timezone: UTC, start: TZ=UTC}}]":                            "metadata.start",
	} {
		_, err := decide.NewSettings(object(t, text), decide.Options{})
		if faults, _ := errors.AsType[api.FieldErrors](err); len(faults) != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestAnUnknownPolicyIsRefused(t *testing.T) {
	o := object(t, "annotations: {lagrig.io/policy: fastest}")
	if s, err := decide.NewSettings(o, decide.Options{}); err != nil || s.Policy != decide.Lag {
		t.Errorf("a keda.sh object must ignore the annotation: %v", err)
	}
	o.APIVersion = api.APIVersion
	if _, err := decide.NewSettings(o, decide.Options{}); err == nil || !strings.Contains(err.Error(), `no policy "fastest"`) {
		t.Errorf("got %v", err)
	}
}

func TestASuppliedTriggerTakesItsTargetFromTheCallerOrItsKeys(t *testing.T) {
	o := object(t, `triggers: [{type: rabbitmq}, {type: memory, metricType: AverageValue, metadata: {value: 2Ki}}, {type: cpu, metricType: AverageValue, metadata: {value: 250m}}]`)
	s, err := decide.NewSettings(o, decide.Options{Supplied: map[int]decide.Scalar{0: {Target: 20}, 1: {}, 2: {}}})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{20, 2048, 0.25} {
		if got := s.Triggers[i].Target; got != want {
			t.Errorf("trigger %d has target %v, want %v", i, got, want)
		}
	}
}

func TestASuppliedTargetKeepsTheActivationThreshold(t *testing.T) {
	o := object(t, `triggers: [{type: prometheus, metadata: {serverAddress: a, query: up, threshold: 1, activationThreshold: 50}}]`)
	s, err := decide.NewSettings(o, decide.Options{Supplied: map[int]decide.Scalar{0: {Target: 5}}})
	if err != nil {
		t.Fatal(err)
	}
	if got := s.Triggers[0]; got.Target != 5 || got.Activation != 50 {
		t.Errorf("target %v and activation %v, want 5 and 50", got.Target, got.Activation)
	}
}

func TestATargetThatTheHPACannotDivideByIsRefused(t *testing.T) {
	for text, scalar := range map[string]decide.Scalar{
		"{type: cpu, metricType: Utilization, metadata: {value: NaN}}":     {},
		"{type: memory, metricType: AverageValue, metadata: {value: Inf}}": {},
		"{type: rabbitmq}": {Target: 0.0001},
	} {
		if _, err := decide.NewSettings(object(t, "triggers: ["+text+"]"), decide.Options{Supplied: map[int]decide.Scalar{0: scalar}}); err == nil {
			t.Errorf("%s with %+v is accepted", text, scalar)
		}
	}
}

func TestClocksKeepTheirPhaseWhenLooksRunLate(t *testing.T) {
	s := settings(t, `{pollingInterval: 10, annotations: {lagrig.io/poll-at: "2026-03-02T13:00:03Z", lagrig.io/sync-at: "2020-01-01T00:00:07Z"}}`)
	state := decide.NewState(s, noon)
	var ticks []string
	for range 5 {
		ticks = append(ticks, string(state.Next.Cause)+" "+state.Next.At.Sub(noon).String())
		decide.Step(s, state, &decide.Observation{Time: state.Next.At.Add(700 * time.Millisecond), Cause: state.Next.Cause})
	}
	if got, want := strings.Join(ticks, ", "), "poll 3s, sync 7s, poll 13s, sync 22s, poll 23s"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("0,3-5", "0 9 * * *", "a * 2", "500m")
	f.Fuzz(func(t *testing.T, limitation, schedule, formula, quantity string) {
		o := object(t, `{advanced: {scalingModifiers: {target: "1"}}, triggers: [{type: kafka, name: a}, `+officeHours+`, {type: cpu, metricType: AverageValue}]}`)
		o.Spec.Triggers[0].Metadata["partitionLimitation"] = limitation
		o.Spec.Triggers[1].Metadata["start"] = schedule
		o.Spec.Triggers[2].Metadata = map[string]string{"value": quantity}
		o.Spec.Advanced.ScalingModifiers.Formula = formula
		s, err := decide.NewSettings(o, decide.Options{Supplied: map[int]decide.Scalar{2: {}}})
		if err != nil {
			return
		}
		seen := decide.Observation{Time: noon, Replicas: decide.Steady(2), Triggers: []decide.Reading{spread(6, 50), {}, {Value: 1}}}
		if d := decide.Once(s, seen, nil); d.Replicas < 0 || d.Replicas > s.Max {
			t.Errorf("%d replicas", d.Replicas)
		}
	})
}
