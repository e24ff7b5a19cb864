package sim

import (
	"context"
	"math/rand/v2"

	"github.com/lagrig/lagrig/loadgen/keys"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// A seed gives one stream of random numbers for each purpose, so that every autoscaler meets the same records.
const (
	loadStream = iota + 1
	clusterStream
)

// world is one run.
type world struct {
	clock
	plan   *scenarios.Plan
	rec    *recorder.Recorder
	random *rand.Rand

	log      log
	group    group
	workload workload
	scaler   scaler
	broker   broker

	// workTime is what one record takes a member alone, and pace what it takes beside the others.
	workTime, pace float64
	commitInterval float64

	consumed, duplicates int64
	waits                waits

	offsets []record.Offsets // scratch
	demands []float64        // scratch
}

func newWorld(plan *scenarios.Plan, rec *recorder.Recorder, shares func(keys.Distribution, int) []float64) *world {
	w := &world{plan: plan, rec: rec, random: rand.New(rand.NewPCG(plan.Seed, clusterStream))}
	w.workTime = plan.Consumer.WorkTime.Seconds()
	w.pace, w.commitInterval, w.waits = w.workTime, plan.Consumer.CommitInterval.Seconds(), newWaits()
	w.log = newLog(plan, shares)
	w.group = group{world: w, state: empty, eager: plan.Consumer.Rebalance == scenarios.Eager}
	w.workload = workload{world: w, quota: noQuota}
	w.scaler = newScaler(w)
	w.workload.startWith(plan.Replicas)
	w.setFaults()
	return w
}

// run plays one second after another: its load is dealt, its events happen, and the result is sampled.
func (w *world) run(ctx context.Context) error {
	const housekeeping = 64 // seconds
	end, interval := w.plan.Duration.Seconds(), int(w.rec.IntervalSeconds())
	w.sample()
	for second := 1; w.now < end; second++ {
		until := min(float64(second), end)
		w.produce(until)
		w.expire()
		w.setPace()
		w.happenBefore(until)
		w.sample()
		if second%interval == 0 {
			w.rec.Waits(w.now, w.waits.histogram())
			w.waits.reset()
		}
		if second%housekeeping == 0 {
			w.log.forget()
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// produce deals the load up to until, or has it wait for the broker.
func (w *world) produce(until float64) {
	w.log.scheduledTo = until
	if w.broker.up() {
		w.log.deliver()
	}
}

// expire applies retention, and takes members off the records that it deleted.
func (w *world) expire() {
	if !w.log.expire(w.now) {
		return
	}
	for _, p := range w.log.partitions {
		if p.owner != nil && p.next-p.redo < p.start {
			p.owner.interrupt()
		}
	}
}

func (w *world) happenBefore(until float64) {
	for {
		switch event, look := w.next(), w.scaler.next; {
		case event < until && event <= look:
			w.step()
		case look < until:
			w.now = max(w.now, look)
			w.scaler.look()
		default:
			w.now = until
			return
		}
	}
}

func (w *world) sample() {
	w.group.catchUp()
	if len(w.offsets) < len(w.log.partitions) {
		w.offsets = make([]record.Offsets, len(w.log.partitions))
	}
	for i, p := range w.log.partitions {
		w.offsets[i] = record.Offsets{Start: p.start, End: p.end, Committed: p.committed}
	}
	w.rec.Sample(w.now, w.offsets, w.consumed)
}

// close settles the accounts.
func (w *world) close() {
	for _, m := range w.group.members {
		m.credit()
	}
	w.rec.Waits(w.now, w.waits.histogram())

	var produced int64
	for _, p := range w.log.partitions {
		w.log.resume(p)
		produced += p.end
	}
	l := &w.log
	w.rec.Close(
		l.delivery(),
		record.Ledger{
			Produced: produced, Consumed: w.consumed, Duplicates: new(w.duplicates), Lost: new(l.lost), Expired: l.expired,
			Waiting: l.waiting(),
		},
		l.ages(w.now))
}
