package decide_test

import (
	"cmp"
	"maps"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
)

// noon is when every test starts, on a Monday.
var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

// failer is what testing.TB and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// object reads a ScaledObject's annotations and spec from YAML, and fills in what tests have no wish to repeat: the
// target, a kafka trigger if there is none, and each Kafka trigger's brokers, group and topic.
func object(t failer, text string) api.ScaledObject {
	t.Helper()
	var short struct {
		Annotations          map[string]string
		Kafka                map[string]string // The metadata of the first trigger.
		api.ScaledObjectSpec `yaml:",inline"`
	}
	decoder := yaml.NewDecoder(strings.NewReader(cmp.Or(text, "{}")))
	decoder.KnownFields(true)
	if err := decoder.Decode(&short); err != nil {
		t.Fatalf("%v", err)
	}
	spec := short.ScaledObjectSpec
	spec.ScaleTargetRef.Name = "worker"
	if spec.Triggers == nil {
		spec.Triggers = []api.Trigger{{Type: api.TriggerKafka, Metadata: short.Kafka}}
	}
	for i, trigger := range spec.Triggers {
		if trigger.IsKafka() {
			spec.Triggers[i].Metadata = map[string]string{"bootstrapServers": "kafka:9092", "consumerGroup": "g", "topic": "orders"}
			maps.Copy(spec.Triggers[i].Metadata, trigger.Metadata)
		}
	}
	return api.ScaledObject{APIVersion: api.KEDAAPIVersion, Metadata: api.Metadata{Annotations: short.Annotations}, Spec: spec}
}

func settings(t failer, text string) *decide.Settings {
	t.Helper()
	o := object(t, text)
	options := decide.Options{Supplied: map[int]decide.Scalar{}}
	for i, trigger := range o.Spec.Triggers {
		if trigger.IsResource() {
			options.Supplied[i] = decide.Scalar{}
		}
	}
	s, err := decide.NewSettings(o, options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

// lags gives one partition for each lag, all with a commit.
func lags(each ...int64) decide.Reading {
	var reading decide.Reading
	for i, lag := range each {
		reading.Partitions = append(reading.Partitions, decide.Partition{Topic: "orders", ID: int32(i), End: 1000 + lag, Committed: 1000})
	}
	return reading
}

// spread shares a total lag among partitions.
func spread(partitions int, total int64) decide.Reading {
	each := make([]int64, partitions)
	for i := range each {
		each[i] = (total + int64(i)) / int64(partitions)
	}
	return lags(each...)
}

func uncommitted(partitions int, end int64) decide.Reading {
	reading := spread(partitions, 0)
	for i := range reading.Partitions {
		reading.Partitions[i].End, reading.Partitions[i].Committed = end, decide.NoCommit
	}
	return reading
}
