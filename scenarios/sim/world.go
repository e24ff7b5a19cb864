package sim

import (
	"context"
	"math/rand/v2"

	"github.com/lagrig/lagrig/loadgen/keys"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// A seed gives one stream of random numbers for each purpose, so that every autoscaler meets the same records.
const (
	loadStream = iota + 1
	clusterStream
)

// source is where the load goes, with the threads that take it from there: Kafka or a queue.
type source interface {
	// feed sends the load up to a time at most a second ahead.
	feed(until float64)
	// applyFaults is called when the work time or the faults in force have changed.
	applyFaults(workTime float64)
	// sample catches up with the clock, and tells the recorder.
	sample()
	// forget frees what nothing refers to any more.
	forget()
	// close settles the accounts.
	close()

	// adopt gives threads to a pod that has been at work since before the run, and begin follows the last such pod.
	adopt(p *pod)
	begin()
	// start gives threads to a pod whose process has just started.
	start(p *pod)
	// stop has them finish what is in hand, and then calls the workload's exit.
	stop(p *pod)
	// kill ends them at once.
	kill(p *pod)
}

// world is one run.
type world struct {
	clock
	plan   *scenarios.Plan
	rec    *recorder.Recorder
	random *rand.Rand

	source   source
	log      log
	group    group
	workload workload
	scaler   scaler
	broker   broker
	queue    *queue // in place of log, group and broker

	// workTime is what one record takes a member alone, and pace what it takes beside the others.
	workTime, pace float64
	commitInterval float64

	consumed, duplicates int64
	waits                waits

	demands []float64 // scratch
}

func newWorld(plan *scenarios.Plan, rec *recorder.Recorder, shares func(keys.Distribution, int) []float64) *world {
	w := &world{plan: plan, rec: rec, random: rand.New(rand.NewPCG(plan.Seed, clusterStream))}
	w.workTime = plan.Consumer.WorkTime.Seconds()
	w.pace, w.commitInterval, w.waits = w.workTime, plan.Consumer.CommitInterval.Seconds(), newWaits()
	if plan.Queue != nil {
		w.queue = newQueue(w)
		w.source = w.queue
	} else {
		w.source = newKafka(w, shares)
	}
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
	w.source.sample()
	for second := 1; w.now < end; second++ {
		until := min(float64(second), end)
		w.source.feed(until)
		w.happenBefore(until)
		w.source.sample()
		if second%interval == 0 {
			w.rec.Waits(w.now, w.waits.histogram())
			w.waits.reset()
		}
		if second%housekeeping == 0 {
			w.source.forget()
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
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
