package scenarios

import (
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/scenarios/baseline"
	"github.com/lagrig/lagrig/scenarios/expect"
)

// File is a scenario as it is written in YAML. Load checks it and resolves it into a Scenario.
type File struct {
	// Name names the run in results and reports. The default is the file's name without its extension.
	Name string `yaml:"name"`
	// Description says what the scenario proves.
	Description string `yaml:"description"`
	// Env is where the scenario runs unless --env says otherwise. The default is embedded.
	Env string `yaml:"env"`
	// Duration is how long the run lasts. The default is the length of the longest rate profile.
	Duration time.Duration `yaml:"duration"`
	// StartTime is the time of day at which the autoscaler's clock starts, for cron triggers.
	StartTime time.Time `yaml:"startTime"`

	// Topic is the one topic that the consumer reads. A scenario for an SQS queue has none.
	Topic *TopicSpec `yaml:"topic"`
	// Load is what is sent to Topic, or to the queue.
	Load *loadgen.Spec `yaml:"load"`
	// Topics stands in place of Topic and Load when the consumer reads several topics.
	Topics []LoadedTopicSpec `yaml:"topics"`

	// Consumer describes one replica.
	Consumer *Consumer `yaml:"consumer"`
	// App runs the user's own application on a cluster, where Consumer would only be a model of it.
	App *App `yaml:"app"`
	// Initial is the state at the start. The default is no backlog, and a group that has committed.
	Initial InitialSpec `yaml:"initial"`

	// Manifests are the files or folders that hold the ScaledObject, relative to the scenario file.
	Manifests []string `yaml:"manifests"`
	// ScaledObject is a whole object, written here in place of Manifests.
	ScaledObject yaml.Node `yaml:"scaledObject"`
	// Target names the ScaledObject to run when the manifests hold several.
	Target string `yaml:"target"`
	// Triggers gives a value over time to each trigger that is neither Kafka nor cron, by its name or its type.
	// An aws-sqs-queue trigger without one reads a queue that sim models, unless there is a Kafka trigger too.
	Triggers map[string]TriggerSpec `yaml:"triggers"`

	// Faults are what goes wrong on purpose, and when.
	Faults []Fault `yaml:"faults"`
	// Expect is what must hold for the run to pass. It needs at least one entry.
	Expect []expect.Entry `yaml:"expect"`
	// Baseline tunes the gate that --baseline sets up.
	Baseline baseline.Spec `yaml:"baseline"`
}

// TopicSpec describes a topic.
type TopicSpec struct {
	// Name is the topic's name in the ScaledObject. It may be left out if that names only one.
	Name string `yaml:"name"`
	// Partitions is the number of partitions at the start.
	Partitions int `yaml:"partitions"`
	// Retention is the age at which a record is deleted, read or not. By default none is.
	Retention time.Duration `yaml:"retention"`
}

// LoadedTopicSpec is one of several topics, with its own load.
type LoadedTopicSpec struct {
	TopicSpec `yaml:",inline"`
	// Load is what is sent to this topic.
	Load *loadgen.Spec `yaml:"load"`
}

// TriggerSpec stands in for a source that a run does not have, such as the pods' CPU or a Prometheus server.
type TriggerSpec struct {
	// Value is the trigger's figure over time, written like a rate profile: "20:1m,20..90:5m".
	Value string `yaml:"value"`
	// Target is the figure that one replica should carry. It is needed only for a type of trigger whose keys are unknown.
	Target float64 `yaml:"target"`
	// Activation is the figure above which such a trigger is active.
	Activation float64 `yaml:"activation"`
}

// InitialSpec is the state at the start of a run.
type InitialSpec struct {
	// Replicas are running and hold their partitions. The default is what the ScaledObject keeps while idle.
	Replicas *int `yaml:"replicas"`
	// Backlog is the number of records that are already waiting, shared evenly between the topics.
	Backlog int64 `yaml:"backlog"`
	// Committed is whether the group has a committed offset on every partition. The default is true.
	Committed *bool `yaml:"committed"`
}
