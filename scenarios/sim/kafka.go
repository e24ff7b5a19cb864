package sim

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/lagrig/lagrig/loadgen/keys"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

// kafka is the source that is made of the world's log, group and broker.
type kafka struct {
	*world
	offsets []record.Offsets // scratch
}

func newKafka(w *world, shares func(keys.Distribution, int) []float64) *kafka {
	w.rec.Fact("group.initial.rebalance.delay.ms", fmt.Sprint(duration(initialRebalanceDelay).Milliseconds()))
	w.log = newLog(w.plan, shares)
	w.group = group{world: w, state: empty, eager: w.plan.Consumer.Rebalance == scenarios.Eager}
	return &kafka{world: w}
}

// feed deals the load, or has it wait for the broker.
func (k *kafka) feed(until float64) {
	k.log.scheduledTo = until
	if k.broker.up() {
		k.log.deliver()
	}
	k.expire()
	k.setPace()
}

// expire applies retention, and takes members off the records that it deleted.
func (k *kafka) expire() {
	if !k.log.expire(k.now) {
		return
	}
	for _, p := range k.log.partitions {
		if p.owner != nil && p.next-p.redo < p.start {
			p.owner.interrupt()
		}
	}
}

func (k *kafka) applyFaults(workTime float64) {
	k.group.interrupt()
	k.workTime = workTime
	for _, p := range k.log.partitions {
		p.blocked = slices.ContainsFunc(k.plan.Faults, func(f scenarios.Fault) bool {
			return f.BlockPartition != nil && *f.BlockPartition == p.id && f.Topic == p.topic.Name && f.HoldsAt(duration(k.now))
		})
	}
	k.setPace()
}

func (k *kafka) sample() {
	k.group.catchUp()
	if len(k.offsets) < len(k.log.partitions) {
		k.offsets = make([]record.Offsets, len(k.log.partitions))
	}
	for i, p := range k.log.partitions {
		k.offsets[i] = record.Offsets{Start: p.start, End: p.end, Committed: p.committed}
	}
	k.rec.Sample(k.now, k.offsets, k.consumed)
}

func (k *kafka) forget() { k.log.forget() }

func (k *kafka) close() {
	for _, m := range k.group.members {
		m.credit()
	}
	k.rec.Waits(k.now, k.waits.histogram())

	var produced int64
	for _, p := range k.log.partitions {
		k.log.resume(p)
		produced += p.end
	}
	l := &k.log
	k.rec.Close(
		l.delivery(),
		record.Ledger{
			Produced: produced, Consumed: k.consumed, Duplicates: new(k.duplicates), Lost: new(l.lost), Expired: l.expired,
			Waiting: l.waiting(),
		},
		l.ages(k.now))
}

func (k *kafka) adopt(p *pod) { k.runProcess(p, -k.commitInterval*k.random.Float64()) }

func (k *kafka) begin() {
	var members []*member
	for _, p := range k.workload.pods {
		members = append(members, p.members...)
	}
	k.group.startWith(members)
}

func (k *kafka) start(p *pod) {
	k.runProcess(p, k.now)
	for _, m := range p.members {
		k.withBroker(k.now, func() { k.group.join(m) })
	}
}

// runProcess gives a pod its members. They started together, so they commit together.
func (k *kafka) runProcess(p *pod, since float64) {
	for thread := range k.plan.Consumer.Threads {
		p.members = append(p.members, &member{
			world: k.world, pod: p, id: p.name + "-" + strconv.Itoa(thread),
			nextCommit: since + k.commitInterval,
		})
	}
}

// stop has each member finish the record in hand, commit and leave.
func (k *kafka) stop(p *pod) {
	for _, m := range p.members {
		m.interrupt()
		m.stopping = true
		k.at(m.hand.done, func() { m.release(m.held, func() { k.leave(m) }) })
	}
}

func (k *kafka) leave(m *member) {
	m.abandon() // Whatever it was given while it waited for the broker.
	m.dead = true
	k.group.remove(m)
	p := m.pod
	if p.members = slices.DeleteFunc(p.members, func(other *member) bool { return other == m }); len(p.members) == 0 {
		k.workload.exit(p)
	}
}

// kill leaves the members their partitions until their sessions time out.
func (k *kafka) kill(p *pod) {
	lastHeartbeat := k.group.nextHeartbeat() - heartbeat
	for _, m := range p.members {
		m.abandon()
		m.dead = true
		k.withBroker(lastHeartbeat+k.plan.Consumer.SessionTimeout.Seconds(), func() { k.group.remove(m) })
	}
	p.members = nil
	k.group.publish()
}
