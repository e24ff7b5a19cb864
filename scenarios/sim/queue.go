package sim

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/lagrig/lagrig/reports/record"
)

// queue is the source in which all threads compete for the oldest message. Their work is computed only when something
// depends on it, so every method first calls catchUp.
type queue struct {
	*world
	load     topic
	arrivals *rand.Rand
	produced int64

	// waiting is in order of arrival. The last may be still coming in.
	waiting []messages
	// queued is the sum of their counts.
	queued int64
	// turns are the threads that take messages, in the order in which they become free.
	turns []*thread
	// aside are the threads that hold a message and will take no other, since they are stopping or were killed.
	aside map[*thread]bool
}

// messages are evenly spaced: the first arrives at arrival, and the others follow gap apart.
type messages struct {
	arrival, gap float64
	count        int64
}

func (m *messages) arrivalOf(i int64) float64 { return m.arrival + float64(i)*m.gap }

// thread works on one message at a time.
type thread struct {
	pod *pod
	// busy says that it holds a message, which came at arrival. It can take another at free.
	busy          bool
	arrival, free float64
}

func newQueue(w *world) *queue {
	q := &queue{world: w, load: topic{Topic: &w.plan.Topics[0]}, arrivals: rand.New(rand.NewPCG(w.plan.Seed, loadStream))}
	q.aside = map[*thread]bool{}
	w.rec.Fact("queue", fmt.Sprintf("SQS, modelled, rate %.200s", q.load.Profile))
	if q.load.Backlog > 0 {
		q.send(messages{count: q.load.Backlog})
	}
	return q
}

func (q *queue) send(m messages) {
	q.waiting, q.queued, q.produced = append(q.waiting, m), q.queued+m.count, q.produced+m.count
}

func (q *queue) feed(until float64) {
	if n := q.load.due(q.now, until, q.plan.Duration.Seconds(), q.arrivals); n > 0 {
		first, last := q.load.span(n, q.now, until)
		gap := (last - first) / float64(n)
		q.send(messages{arrival: first + gap/2, gap: gap, count: n})
		q.load.sent += n
	}
	q.adjustPace()
}

func (q *queue) applyFaults(workTime float64) {
	q.catchUp()
	q.workTime = workTime
	q.adjustPace()
}

// adjustPace works out what a message takes from now on. Threads that want more than the shared limit split it evenly.
func (q *queue) adjustPace() {
	pace := q.workTime
	if limit, work := q.plan.Consumer.SharedLimit, float64(q.produced-q.consumed); limit > 0 && work > limit {
		pace = max(pace, min(float64(len(q.turns)), work)/limit)
	}
	if pace == q.pace {
		return
	}
	for _, t := range q.turns { // A message in hand keeps the share of it that is done.
		t.free = q.now + (t.free-q.now)*pace/q.pace
	}
	q.pace = pace
}

// catchUp does the threads' work up to now. An idle thread is then free from now on.
func (q *queue) catchUp() {
	for len(q.turns) > 0 && len(q.waiting) > 0 {
		if q.serve(&q.waiting[0]); q.waiting[0].count > 0 {
			break
		}
		q.waiting = q.waiting[1:]
	}
	for _, t := range q.turns {
		if t.free > q.now+instant {
			break
		}
		q.finish(t)
		t.free = q.now
	}
}

// serve hands out those of the messages that a thread is free for before now.
//
// Every message takes the same time, so threads become free in the order in which they started, and of 4 threads the
// first gets messages 0, 4, 8 and so on. That makes each a queue of its own, with 4 times the gap.
func (q *queue) serve(m *messages) {
	threads := int64(len(q.turns))
	start := func(i int64) float64 {
		first := max(q.turns[i%threads].free, m.arrivalOf(i%threads))
		return max(first+float64(i/threads)*q.pace, m.arrivalOf(i))
	}
	taken := int64(sort.Search(int(m.count), func(i int) bool { return start(int64(i)) >= q.now }))
	for i := range min(taken, threads) {
		t, finished := q.turns[i], (taken-1-i)/threads
		q.finish(t)
		q.count(max(t.free-m.arrivalOf(i), 0), float64(threads)*m.gap-q.pace, finished)
		last := i + finished*threads
		t.busy, t.arrival, t.free = true, m.arrivalOf(last), start(last)+q.pace
	}
	q.turns = append(q.turns[taken%threads:], q.turns[:taken%threads]...)
	m.arrival, m.count, q.queued = m.arrivalOf(taken), m.count-taken, q.queued-taken
}

// count enters n messages in the ledger, from a thread that starts the first of them late, and gains on each after it
// until it has caught up.
func (q *queue) count(late, gain float64, n int64) {
	q.consumed += n
	least, behind := q.pace+transit, n
	if float64(n)*gain > late {
		behind = min(int64(late/gain)+1, n)
	}
	if behind > 0 {
		q.waits.add(least+late, least+late-float64(behind-1)*gain, behind)
	}
	if n > behind {
		q.waits.add(least, least, n-behind)
	}
}

// finish enters the message in a thread's hand, if there is one, in the ledger.
func (q *queue) finish(t *thread) {
	if t.busy {
		wait := t.free - t.arrival + transit
		q.waits.add(wait, wait, 1)
		q.consumed++
		t.busy = false
	}
}

// length is what the trigger reads.
func (q *queue) length() int64 {
	q.catchUp()
	n := q.queued
	if q.plan.Queue.ScaleOnInFlight {
		n = q.produced - q.consumed
	}
	if len(q.waiting) > 0 {
		m := &q.waiting[len(q.waiting)-1]
		n -= m.count - int64(sort.Search(int(m.count), func(i int) bool { return m.arrivalOf(int64(i)) > q.now }))
	}
	return n
}

func (q *queue) sample() {
	q.catchUp()
	q.rec.SampleQueue(q.now, q.produced, q.consumed)
}

// forget has nothing to do, since messages are dropped as they are taken.
func (*queue) forget() {}

func (q *queue) close() {
	q.rec.Waits(q.now, q.waits.histogram())
	ages, waiting := newWaits(), q.queued
	for _, m := range q.waiting {
		ages.add(q.now-m.arrivalOf(m.count-1), q.now-m.arrival, m.count)
	}
	for _, t := range slices.AppendSeq(slices.Clone(q.turns), maps.Keys(q.aside)) {
		if t.busy {
			ages.add(q.now-t.arrival, q.now-t.arrival, 1)
			waiting++
		}
	}
	q.rec.Close(
		record.Delivery{Scheduled: q.load.sent, Acknowledged: q.load.sent},
		record.Ledger{Produced: q.produced, Consumed: q.consumed, Duplicates: new(int64(0)), Lost: new(int64(0)), Waiting: waiting},
		ages.histogram())
}

func (q *queue) adopt(p *pod) { q.start(p) }

func (*queue) begin() {}

func (q *queue) start(p *pod) {
	q.catchUp()
	for range q.plan.Consumer.Threads {
		p.threads = append(p.threads, &thread{pod: p, free: q.now})
	}
	q.turns = slices.Concat(p.threads, q.turns)
	q.adjustPace()
}

func (q *queue) stop(p *pod) {
	done := q.now
	for _, t := range q.withdraw(p) {
		done = max(done, t.free)
		q.at(t.free, func() {
			if p.alive {
				q.finish(t)
				delete(q.aside, t)
			}
		})
	}
	q.at(done, func() {
		if p.alive {
			q.workload.exit(p)
		}
	})
}

// kill leaves the messages in hand in flight until the queue offers them again.
func (q *queue) kill(p *pod) {
	q.withdraw(p)
	for _, t := range p.threads {
		if !t.busy {
			continue
		}
		q.after(visibilityTimeout, func() {
			q.catchUp()
			delete(q.aside, t)
			i := sort.Search(len(q.waiting), func(i int) bool { return q.waiting[i].arrival >= t.arrival })
			q.waiting = slices.Insert(q.waiting, i, messages{arrival: t.arrival, count: 1})
			q.queued++
		})
	}
}

// withdraw has a pod take no more messages, and returns those of its threads that this puts aside.
func (q *queue) withdraw(p *pod) (busy []*thread) {
	q.catchUp()
	q.turns = slices.DeleteFunc(q.turns, func(t *thread) bool {
		if t.pod == p && t.busy {
			busy, q.aside[t] = append(busy, t), true
		}
		return t.pod == p
	})
	q.adjustPace()
	return busy
}
