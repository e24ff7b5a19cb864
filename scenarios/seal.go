package scenarios

import (
	"maps"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/manifest"
)

// The keys of a Kafka trigger that a run replaces with its own.
const (
	brokersKey = "bootstrapServers"
	groupKey   = "consumerGroup"
	topicKey   = "topic"
)

// notKept stands for a required value that a run never uses, such as an address.
const notKept = "not-kept.invalid"

// scalingText lists the text keys that bear on scaling. Every other text may be an address or a credential.
var scalingText = []string{
	groupKey, topicKey, "partitionLimitation", "offsetResetPolicy", // Kafka
	"timezone", "start", "end", // cron
	"value", // cpu and memory
}

// Seal copies what bears on scaling out of the user's object, and nothing else. Since it lists what to keep and not
// what to drop, no address or credential reaches a run or its record, whatever key it was written under.
func Seal(scaled *manifest.Scaled) api.ScaledObject {
	object := scaled.Value
	object.Metadata = api.Metadata{Name: object.Metadata.Name, Annotations: maps.Clone(object.Metadata.Annotations)}
	maps.DeleteFunc(object.Metadata.Annotations, func(name, _ string) bool {
		return !strings.HasPrefix(name, "autoscaling."+api.KEDAGroup+"/") && !strings.HasPrefix(name, api.Group+"/")
	})
	object.Spec.Triggers = slices.Clone(object.Spec.Triggers)
	for i := range object.Spec.Triggers {
		trigger := &object.Spec.Triggers[i]
		trigger.Metadata, trigger.AuthenticationRef = sealMetadata(*trigger, scaled.Env), nil
	}
	return object
}

func sealMetadata(trigger api.Trigger, env func(string) string) map[string]string {
	kept := map[string]string{}
	for _, key := range api.Keys(trigger.Type) {
		value, variable := "", ""
		if key.From&api.FromMetadata != 0 {
			value = strings.TrimSpace(trigger.Metadata[key.Name])
		}
		if key.From&api.FromEnv != 0 {
			variable = trigger.Metadata[key.Name+api.EnvSuffix]
		}
		if value == "" && variable != "" {
			// A variable that the files do not set still tells one topic or group from another.
			if value = env(variable); value == "" {
				value = variable
			}
		}
		switch scales := key.Type != api.Text || slices.Contains(scalingText, key.Name); {
		case value != "" && scales:
			kept[key.Name] = value
		case key.Required && (value != "" || key.From&api.FromAuth != 0):
			kept[key.Name] = notKept
		}
	}
	return kept
}

// TopicsOf returns the topics that a trigger of a sealed object names.
func TopicsOf(trigger api.Trigger) []string {
	switch topic := trigger.Metadata[topicKey]; {
	case trigger.Type == api.TriggerApacheKafka:
		return api.Params{Trigger: trigger}.List(topicKey)
	case trigger.Type == api.TriggerKafka && topic != "":
		return []string{topic}
	}
	return nil
}

// GroupsOf returns the groups that the triggers of a sealed object watch, each once.
func GroupsOf(object api.ScaledObject) []string {
	var groups []string
	for _, trigger := range object.Spec.Triggers {
		if group := trigger.Metadata[groupKey]; trigger.IsKafka() && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	return groups
}

// ObjectOn returns the sealed object with its Kafka triggers pointed at a run's own brokers, and with their topics
// and groups renamed to the run's own.
func (s *Scenario) ObjectOn(brokers string, rename func(name string) string) api.ScaledObject {
	object := *s.Object
	object.Metadata.Annotations = maps.Clone(object.Metadata.Annotations)
	object.Spec.Triggers = slices.Clone(object.Spec.Triggers)
	for i, trigger := range object.Spec.Triggers {
		if !trigger.IsKafka() {
			continue
		}
		topics := TopicsOf(trigger)
		for j, topic := range topics {
			topics[j] = rename(topic)
		}
		metadata := maps.Clone(trigger.Metadata)
		metadata[brokersKey], metadata[groupKey] = brokers, rename(metadata[groupKey])
		if len(topics) > 0 {
			metadata[topicKey] = strings.Join(topics, ",")
		}
		object.Spec.Triggers[i].Metadata = metadata
	}
	return object
}
