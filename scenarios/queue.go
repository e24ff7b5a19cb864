package scenarios

import (
	"fmt"
	"math"
	"slices"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/yamldoc"
	"github.com/lagrig/lagrig/reports/record"
)

// Queue is an SQS queue, which the simulator models in place of a topic.
type Queue struct {
	// Trigger is the index of the trigger that reads it.
	Trigger int
	// ScaleOnInFlight says that the trigger counts the messages in hand, besides those that wait.
	ScaleOnInFlight bool
}

// kafkaKeys have no meaning for a queue.
var kafkaKeys = []string{
	"load.keys", "load.compression", "initial.committed", "consumer.commitInterval", "consumer.commitFirst", "consumer.group",
	"consumer.rebalance", "consumer.rebalanceStall", "consumer.sessionTimeout",
}

// MayHaveQueue reports whether the triggers read an SQS queue, and no topic.
func MayHaveQueue(triggers []api.Trigger) bool {
	isSQS := func(trigger api.Trigger) bool { return trigger.Type == api.TriggerSQS }
	return slices.ContainsFunc(triggers, isSQS) && !slices.ContainsFunc(triggers, api.Trigger.IsKafka)
}

// bindQueue has the load go to the queue of a trigger that was given no value, and reports whether it can.
func (r *resolver) bindQueue(index int) bool {
	s := &r.scenario
	triggers := s.Object.Spec.Triggers
	if triggers[index].Type != api.TriggerSQS || s.Queue != nil || !MayHaveQueue(triggers) {
		return false
	}
	s.Queue = &Queue{Trigger: index, ScaleOnInFlight: api.Params{Trigger: triggers[index]}.Bool("scaleOnInFlight")}
	s.Committed = false
	return true
}

// checkQueue refuses what only Kafka has.
func (r *resolver) checkQueue() {
	refuse := func(path, why string) {
		if node := r.document.Find(path); node != nil && !yamldoc.IsNull(node) {
			r.problem(path, "has no meaning for an SQS queue, %s", why)
		}
	}
	for _, key := range []string{"topic", "topics"} {
		refuse(key, "which takes the load itself: leave it out, or give the queue's length under triggers")
	}
	refuse("app", "whose consumer is always a model")
	const noKafka = "which has no partitions, group or commits"
	for _, key := range kafkaKeys {
		refuse(key, noKafka)
	}
	for i := range r.file.Faults {
		fault := fmt.Sprintf("faults[%d].", i)
		refuse(fault+string(StopBroker), "which has no broker")
		for _, key := range []string{"topic", string(AddPartitions), string(BlockPartition)} {
			refuse(fault+key, noKafka)
		}
	}
	for i := range r.file.Expect {
		refuse(fmt.Sprintf("expect[%d].rebalances", i), noKafka)
	}
}

func (p *Plan) checkQueue() error {
	if name := p.Environment.Name(); p.Queue != nil && name != Sim {
		return fmt.Errorf("%s has no queue for the %s trigger to read: use --env sim", name, api.TriggerSQS)
	}
	return nil
}

// competingFor returns the fewest replicas that keep up with a queue, whose load splits any way. With 250 messages/s,
// 100/s a thread and two threads, that is 2.
func (d *demand) competingFor(offered, perThread float64) int {
	replicas := math.Ceil(offered / (perThread * float64(d.Consumer.Threads)))
	if replicas > MaxReplicas {
		return record.NoCountKeepsUp
	}
	return int(replicas)
}
