package sim

import (
	"slices"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

// broker says whether clients can reach the broker, and holds what they will do once they can.
type broker struct {
	outages int
	waiting []func()
}

func (b *broker) up() bool { return b.outages == 0 }

// withBroker sets an event that waits out any outage.
func (w *world) withBroker(t float64, happen func()) {
	w.at(t, func() {
		if w.broker.up() {
			happen()
		} else {
			w.broker.waiting = append(w.broker.waiting, happen)
		}
	})
}

func (w *world) setFaults() {
	for _, fault := range w.plan.Faults {
		from, to := fault.At.Seconds(), (fault.At + fault.For).Seconds()
		switch fault.Kind() {
		case scenarios.Kill:
			w.at(from, func() { w.workload.killOldest(fault.Kill) })
		case scenarios.RestartAutoscaler:
			w.at(from, w.scaler.restart)
		case scenarios.AddPartitions:
			w.withBroker(from, func() { w.addPartitions(fault.Topic, fault.AddPartitions) })
		case scenarios.StopBroker:
			w.at(from, w.stopBroker)
			w.at(to+reconnect, w.startBroker)
		case scenarios.SlowConsumer, scenarios.BlockPartition, scenarios.Quota:
			w.at(from, w.applyConditions)
			w.at(to, w.applyConditions)
		}
	}
}

func (w *world) stopBroker() {
	w.group.interrupt()
	w.broker.outages++
}

func (w *world) startBroker() {
	w.group.interrupt()
	if w.broker.outages--; !w.broker.up() {
		return
	}
	w.log.deliver()
	w.setPace()
	for _, happen := range w.broker.waiting {
		w.withBroker(w.now, happen)
	}
	w.broker.waiting = nil
}

func (w *world) addPartitions(name string, n int) {
	// Members learn of new partitions when they next refresh their metadata, which they do every five seconds.
	const metadataAge = 5.0
	t := w.log.topics[slices.IndexFunc(w.log.topics, func(t *topic) bool { return t.Name == name })]
	for _, p := range w.log.addPartitions(t, n) {
		w.rec.AddPartitions(record.Partition{Topic: name, Partition: p.id})
	}
	w.group.publish()
	w.withBroker(w.now+metadataAge*w.random.Float64(), w.group.rebalance)
}

// applyConditions puts in force the slowdown, the blocks and the quota that hold now. Such faults may overlap.
func (w *world) applyConditions() {
	now := duration(w.now)
	w.source.applyFaults(w.plan.Consumer.WorkTime.Seconds() * w.plan.Slowdown(now))
	w.workload.quota = w.plan.QuotaAt(now)
	w.after(podSchedule, w.workload.schedule)
}
