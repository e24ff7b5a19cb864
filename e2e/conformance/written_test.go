//go:build conformance

package conformance

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// writtenCases are the corners that the generator does not reach. Each gives the first trigger's lags in both stages.
// An omitted stage is like the one before. A pollingInterval of 100 is failingPollSeconds.
const writtenCases = `
- {name: cap-leak, replicas: 3, lags: [{partitions-3: [13, 13, 13]}], triggers: [{metadata: {topic: partitions-3}}]}
- name: tolerance-upper-edge
  replicas: 1
  lags: [{partitions-3: [55, 0, 0]}, {partitions-3: [56, 0, 0]}]
  triggers: [{metadata: {topic: partitions-3, lagThreshold: "50"}}]
- name: tolerance-lower-edge
  replicas: 10
  lags: [{partitions-12: [90]}, {partitions-12: [89]}]
  triggers: [{metadata: {topic: partitions-12, scaleToZeroOnInvalidOffset: "true"}}]
  advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 0}}}}
- name: percent-rounds-in-float64
  replicas: 50
  lags: [{partitions-1: [300]}]
  triggers: [{metadata: {topic: partitions-1, lagThreshold: "1", allowIdleConsumers: "true"}}]
  advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleUp: {policies: [{type: Percent, value: 10, periodSeconds: 600}]}}}}
- name: empty-behavior
  lags: [{partitions-12: [400]}]
  triggers: [{metadata: {topic: partitions-12}}]
  advanced: {horizontalPodAutoscalerConfig: {behavior: {}}}
- name: behavior-tolerance-is-dropped
  replicas: 2
  lags: [{partitions-3: [24, 0, 0]}]
  triggers: [{metadata: {topic: partitions-3}}]
  advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleUp: {tolerance: "0.5"}}}}
- {name: expired-records-count, replicas: 1, triggers: [{metadata: {topic: trimmed-3, offsetResetPolicy: earliest, lagThreshold: "350"}}]}
- {name: no-topic, lags: [{partitions-3: [20], partitions-4: [5, 5]}], triggers: [{}]}
- {name: no-topic-no-commits, maxReplicaCount: 3, triggers: [{}]}
- {name: no-topic-no-members, pollingInterval: 100, replicas: 2, lags: [{partitions-3: [20]}], triggers: [{type: apache-kafka}]}
- {name: comma-is-no-list, pollingInterval: 100, replicas: 2, triggers: [{metadata: {topic: "partitions-1,partitions-3"}}]}
- {name: unknown-topic-in-a-list, pollingInterval: 12, lags: [{partitions-3: [9, 9, 9]}], triggers: [{type: apache-kafka, metadata: {topic: "partitions-3,absent-3"}}]}
- {name: only-an-unknown-topic, replicas: 2, triggers: [{type: apache-kafka, metadata: {topic: absent-3}}]}
- {name: limitation-matches-nothing, pollingInterval: 100, replicas: 2, triggers: [{metadata: {topic: partitions-3, partitionLimitation: "7"}}]}
- {name: topic-from-env, env: {TOPIC: partitions-4}, lags: [{partitions-4: [9, 9, 9, 0]}], triggers: [{metadata: {topicFromEnv: TOPIC}}]}
- {name: paused, replicas: 2, annotations: {autoscaling.keda.sh/paused: "yes"}, triggers: [{metadata: {topic: partitions-12, lagThreshold: "1"}}]}
- name: paused-replicas
  maxReplicaCount: 3
  annotations: {autoscaling.keda.sh/paused-replicas: "7", autoscaling.keda.sh/paused: "false"}
  triggers: [{metadata: {topic: partitions-3}}]
- name: negative-formula
  minReplicaCount: 1
  maxReplicaCount: 8
  replicas: 2
  lags: [{partitions-3: [5, 0, 0]}]
  triggers: [{name: a, metadata: {topic: partitions-3}}]
  advanced: {scalingModifiers: {formula: a - 20, target: "5"}}
- name: fallback-in-the-formula
  pollingInterval: 12
  replicas: 1
  lags: [{partitions-3: [5, 5, 0]}]
  triggers: [{name: a, metadata: {topic: partitions-3}}, {name: b, metadata: {topic: absent-3}}]
  advanced: {scalingModifiers: {formula: "a + (b ?? 10)", target: "5"}}
  fallback: {failureThreshold: 1, replicas: 2, behavior: scalingModifiers}
- name: fallback-ignores-a-fractional-target
  replicas: 1
  triggers: [{name: a, metadata: {topic: absent-3}}]
  advanced: {scalingModifiers: {formula: a, target: "2.5"}}
  fallback: {failureThreshold: 1, replicas: 4}
- {name: fallback-wakes, pollingInterval: 12, triggers: [{metadata: {topic: absent-3}}], fallback: {failureThreshold: 2, replicas: 6}}
- {name: fallback-of-a-value, replicas: 2, ready: 2, triggers: [{metricType: Value, metadata: {topic: absent-3}}], fallback: {failureThreshold: 0, replicas: 4}}
- name: outage-stalls-the-fallback
  outage: true
  lags: [{partitions-3: [9, 9, 0]}]
  triggers: [{metadata: {topic: partitions-3}}]
  fallback: {failureThreshold: 3, replicas: 6}
- name: outage-of-apache-kafka
  outage: true
  lags: [{partitions-3: [9, 9, 0]}]
  triggers: [{type: apache-kafka, metadata: {topic: partitions-3}}]
  fallback: {failureThreshold: 1, replicas: 4}
- {name: refused-fraction, triggers: [{metadata: {topic: partitions-3, lagThreshold: "2.5"}}]}
- {name: refused-leading-zero, triggers: [{metadata: {topic: partitions-3, lagThreshold: "010"}}]}
- {name: refused-tls-true, triggers: [{metadata: {topic: partitions-3, tls: "true"}}]}
- {name: refused-idle-alone, idleReplicaCount: 0, triggers: [{metadata: {topic: partitions-3}}]}
- {name: refused-pair, triggers: [{metadata: {topic: partitions-3, allowIdleConsumers: "true", limitToPartitionsWithLag: "true"}}]}
- {name: refused-utilization, triggers: [{metricType: Utilization, metadata: {topic: partitions-3}}]}
`

func written(t *testing.T, now time.Time) (experiments []*experiment) {
	var cases []struct {
		Name                 string
		Replicas, Ready      int
		Outage               bool
		Env, Annotations     map[string]string
		Lags                 []map[string][]int64
		api.ScaledObjectSpec `yaml:",inline"`
	}
	decoder := yaml.NewDecoder(strings.NewReader(writtenCases))
	decoder.KnownFields(true)
	if err := decoder.Decode(&cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		e := &experiment{trial: trial{Name: c.Name, Created: now, Replicas: c.Replicas, Ready: c.Ready, Env: c.Env}, outage: c.Outage}
		e.Object = api.ScaledObject{Metadata: api.Metadata{Annotations: c.Annotations}, Spec: c.ScaledObjectSpec}
		e.Object.Spec.Triggers, e.Object.Spec.PollingInterval = nil, new(int32(pollSeconds))
		var lags [len(stageLengths)]map[string][]int64
		copy(lags[:], slices.Concat(c.Lags, c.Lags))
		for _, trigger := range c.Triggers {
			if trigger.Type == "" {
				trigger.Type = api.TriggerKafka
			}
			if trigger.Metadata == nil {
				trigger.Metadata = map[string]string{}
			}
			e.add(trigger, lags)
			clear(lags[:])
		}
		e.Object.Spec.PollingInterval = cmp.Or(c.PollingInterval, e.Object.Spec.PollingInterval)
		experiments = append(experiments, e)
	}
	return experiments
}
