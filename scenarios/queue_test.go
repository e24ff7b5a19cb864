package scenarios_test

import (
	"strings"
	"testing"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/embedded"
)

const onQueue = `load: {rate: "100:20s"}
consumer: {workTime: 10ms}
expect: [lost: {max: 0}]
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: jobs}
  spec:
    scaleTargetRef: {name: jobs}
    triggers:
      - {type: aws-sqs-queue, metadata: {queueURL: q, awsRegion: r}}
`

func TestWhatAQueueLacksIsRefusedByName(t *testing.T) {
	const (
		kafka    = "      - {type: kafka, metadata: {bootstrapServers: b, consumerGroup: g, topic: t}}\n"
		second   = "      - {type: aws-sqs-queue, name: other, metadata: {queueURL: p, awsRegion: r}}\n"
		supplied = "triggers: {aws-sqs-queue: {value: '3:5s'}}\n"
		topic    = "topic: {partitions: 1}\n"
	)
	for text, want := range map[string]string{
		onQueue + topic:                                                 "s.yaml:12: topic: has no meaning for an SQS queue",
		onQueue + "initial: {committed: false}":                         "initial.committed: has no meaning",
		onQueue + "faults: [{at: 1s, blockPartition: 0}]":               "faults[0].blockPartition: has no meaning",
		onQueue + "faults: [{at: 1s, stopBroker: true}]":                "faults[0].stopBroker: has no meaning",
		strings.Replace(onQueue, "10ms", "10ms, commitInterval: 1s", 1): "consumer.commitInterval: has no meaning",
		strings.Replace(onQueue, `20s"`, `20s", keys: "uniform:10"`, 1): "load.keys: has no meaning",
		strings.Replace(onQueue, "lost", "rebalances", 1):               "expect[0].rebalances: has no meaning",
		onQueue + second:        "triggers: {other: ",
		onQueue + kafka + topic: "cannot read the aws-sqs-queue trigger",
		onQueue + kafka:         "topic: is required",
		onQueue + supplied:      "topic: is required",
	} {
		if _, err := scenarios.Parse("s.yaml", []byte(text), nil); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if run := simulate(t, parse(t, onQueue+supplied+topic), scenarios.Options{}); run.Setup.Queue != nil {
		t.Error("a trigger with a supplied value got a queue")
	}
	if _, err := parse(t, onQueue).Plan(embedded.Environment{}, scenarios.Options{}); err == nil || !strings.Contains(err.Error(), "--env sim") {
		t.Errorf("in embedded: %v", err)
	}
}
