// Package sim plays a scenario in virtual time. The autoscaler is the real decision function; the broker, the
// consumer group and the cluster around it are a model.
//
// Records are never handled one by one. Each second's load is dealt to the partitions as counts (log.go), and a
// member works through such a count in closed form (member.go), so the cost of a run does not grow with its rate.
// Everything else, such as a pod that starts or a rebalance that ends, is an event at an exact time.
//
// An SQS queue (queue.go) can stand in place of Kafka (kafka.go), under the same pods and autoscaler.
//
// docs/simulator.md lists where the model departs from a real cluster.
package sim

import (
	"context"
	"sync"
	"time"

	"github.com/lagrig/lagrig/loadgen/keys"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// The delays of the cluster and the broker that a scenario does not set, in seconds. Those of pods were measured on kind,
// as docs/benchmarks/simulator.md describes.
const (
	// podSchedule passes from a change of the count until a new pod has a node.
	podSchedule = 0.05
	// podStart passes from then until its process runs. Pods that start together slow each other down, by podCrowding
	// for each other and as much again for each that is ahead. Beyond podQueue a cluster has other nodes to turn to.
	podStart    = 0.55
	podCrowding = 0.13
	podQueue    = 4.0
	// podReport passes until the cluster shows that a pod is ready, by when its members have asked to join.
	podReport = 0.5
	// podExit passes from the end of a pod's process until its room is free.
	podExit = 1.3
	// groupSync is the round trip in which members get their assignment.
	groupSync = 0.02
	// firstFetch passes until a member that held nothing has its first records.
	firstFetch = 0.05
	// transit is the part of every wait that a record spends between the producer and the member.
	transit = 0.005
	// reconnect passes from the end of a broker outage until clients notice.
	reconnect = 1.0
	// autoscalerRestart is how long a killed autoscaler takes no decision.
	autoscalerRestart = 5.0

	// initialRebalanceDelay is Kafka's group.initial.rebalance.delay.ms.
	initialRebalanceDelay = 3.0
	// rebalanceTimeout is how long a group waits for a busy member: the clients' max.poll.interval.ms.
	rebalanceTimeout = 300.0
	// heartbeat is the longest that a member takes to notice a rebalance.
	heartbeat = 1.0

	// visibilityTimeout is how long a queue hides a message that a killed thread had in hand: SQS's default.
	visibilityTimeout = 30.0
)

// Environment is the simulator. The zero value is ready for use, by any number of runs at once.
type Environment struct {
	// shares remembers how keys spread, since hashing them takes longer than playing ten minutes.
	shares sync.Map // of keySpread to []float64
}

type keySpread struct {
	keys       keys.Distribution
	partitions int
}

// Name is scenarios.Sim.
func (*Environment) Name() string { return scenarios.Sim }

// Check accepts every plan.
func (*Environment) Check(*scenarios.Plan) error { return nil }

// Play runs the plan. The same plan always gives the same record.
func (e *Environment) Play(ctx context.Context, plan *scenarios.Plan, rec *recorder.Recorder) error {
	rec.Start(plan.Start)
	rec.Fact("pod start", duration(podSchedule+podStart+podReport).String()+", modelled")
	w := newWorld(plan, rec, e.sharesOf)
	defer w.source.close()
	return w.run(ctx)
}

func (e *Environment) sharesOf(distribution keys.Distribution, partitions int) []float64 {
	spread := keySpread{distribution, partitions}
	shares, known := e.shares.Load(spread)
	if !known {
		shares, _ = e.shares.LoadOrStore(spread, distribution.Shares(partitions))
	}
	return shares.([]float64)
}

func duration(seconds float64) time.Duration {
	return time.Duration(seconds*float64(time.Second) + 0.5)
}
