package sim

import (
	"math"
	"slices"
)

const (
	// instant absorbs rounding errors, so that 100 records of 10 ms fit in a second.
	instant = 1e-9
	// A member fetches this many seconds of work ahead on each partition, and at least one poll of records.
	prefetchSeconds = 2
	pollRecords     = 500
)

// member is one thread of a pod. It works on one record at a time, oldest first. Its work is computed only when
// something depends on it, so anything that changes its circumstances first calls catchUp or interrupt.
type member struct {
	*world
	pod *pod
	id  string

	// held are the partitions that it works on, and releasing those that it gives up once the record in hand is done.
	held, releasing []*partition
	batch           batch
	// hand is set only after an interruption. Otherwise the record in hand is simply the next of the batch.
	hand hand
	// free is when it can start its next record.
	free       float64
	nextCommit float64

	// listed says that the group counts it, and joined that it waits for the end of a rebalance.
	listed, joined bool
	// commitOwed says that a commit fell due while it waited.
	commitOwed bool
	// A stopping member takes no new record. A dead one does nothing at all.
	stopping, dead bool
}

// hand is a record that is being processed.
type hand struct {
	partition     *partition
	arrival, done float64
}

// catchUp does the member's work and commits up to now.
func (m *member) catchUp() {
	m.commitIfDue()
	m.work(m.now)
}

// commitIfDue makes the latest commit that has fallen due, since no one has looked at those before it.
func (m *member) commitIfDue() {
	if m.nextCommit > m.now {
		return
	}
	interval, due := m.commitInterval, m.nextCommit
	if m.now-due >= interval {
		due += math.Floor((m.now-due)/interval) * interval
	}
	m.nextCommit = due + interval
	m.work(due)
	switch {
	case m.stopping || !m.broker.up():
	case m.joined:
		m.commitOwed = true
	default:
		m.commit(m.held, due)
	}
}

func (m *member) commit(partitions []*partition, t float64) {
	m.credit()
	for _, p := range partitions {
		offset := p.finished
		if m.plan.Consumer.CommitFirst {
			ahead := max(int64(prefetchSeconds/m.workTime), pollRecords)
			offset = min(p.next-p.redo+ahead, p.endWhile(m.log.arriving(t)))
		}
		if offset > max(p.committed, 0) {
			p.committed = offset
			if !p.topic.committed {
				p.topic.committed, m.scaler.stale = true, true
			}
		}
	}
}

func (m *member) credit() { m.batch.credit(&m.log) }

// work finishes the records that are done by t.
func (m *member) work(t float64) {
	if m.hand.partition != nil {
		if m.hand.done > t+instant {
			return
		}
		m.finishHand()
	}
	if m.stopping || !m.broker.up() {
		return
	}
	for b := &m.batch; (b.left > 0 || b.fill(&m.log, m.held)) && m.serve(t); {
		if b.left == 0 {
			m.credit()
		}
	}
}

// serve finishes as many records of the batch by t as one formula covers, and reports whether there is time for more.
//
// While a queue lasts, records finish one pace apart. With 10 ms a record and 12 ms between arrivals, a member that
// starts 100 ms late gains 2 ms on each, so 51 records finish that way. After that each is done as it arrives.
func (m *member) serve(t float64) (timeLeft bool) {
	b, pace := &m.batch, m.pace
	// The first record is finished at done, and up to more others follow, spacing apart.
	done, spacing, more := m.free+pace, pace, float64(b.left-1)
	late, gain := m.free-b.arrival, b.gap-pace
	if late <= 0 {
		done, late = b.arrival+pace, 0
	}
	room := t + instant - done
	switch {
	case room < 0:
		return false
	case late == 0 && gain > 0:
		spacing = b.gap
	case more*gain > late:
		more = late / gain
	}
	if timeLeft = more*spacing <= room; !timeLeft {
		more = room / spacing
	}
	more = math.Floor(more)
	m.free = done + more*spacing
	m.count(b.redo, late+pace, late+pace+more*(spacing-b.gap), int64(more)+1)
	b.finish(int64(more) + 1)
	return timeLeft
}

// count enters n finished records, whose waits run evenly from first to last, in the ledger.
func (m *member) count(redo bool, first, last float64, n int64) {
	if redo {
		m.duplicates += n
		return
	}
	m.consumed += n
	m.waits.add(first+transit, last+transit, n)
}

func (m *member) finishHand() {
	wait := m.hand.done - m.hand.arrival
	m.count(m.hand.partition.redo > 0, wait, wait, 1)
	m.log.finish(m.hand.partition, 1)
	m.hand = hand{}
}

// interrupt catches up and puts the batch back, all but the record in hand, so that the member chooses its next work
// afresh and no earlier than now.
func (m *member) interrupt() {
	m.catchUp()
	m.credit()
	b := &m.batch
	if start := max(m.free, b.arrival); b.left > 0 && start < m.now-instant {
		m.hand = hand{partition: b.pick(), arrival: b.arrival, done: start + m.pace}
		m.free = m.hand.done
	}
	b.left, m.free = 0, max(m.free, m.now)
}

// take starts work on more partitions.
func (m *member) take(partitions []*partition) {
	m.interrupt()
	delay := m.plan.Consumer.RebalanceStall.Seconds()
	if len(m.held) == 0 {
		delay = max(delay, firstFetch)
	}
	m.held, m.free = append(m.held, partitions...), max(m.free, m.now+delay)
}

// release gives partitions up, with their work committed, and then goes on. It has to wait for the record in hand
// if that is one of theirs.
func (m *member) release(partitions []*partition, then func()) {
	m.interrupt()
	m.releasing = append(m.releasing, partitions...)
	m.held = slices.DeleteFunc(m.held, func(p *partition) bool { return slices.Contains(m.releasing, p) })
	done := m.now
	if slices.Contains(m.releasing, m.hand.partition) {
		done = m.hand.done
	}
	m.withBroker(done, func() {
		if m.dead {
			return
		}
		m.catchUp()
		m.commit(m.releasing, m.now)
		for _, p := range m.releasing {
			m.log.resume(p)
		}
		m.releasing = nil
		then()
	})
}

// abandon drops all partitions, and the record in hand, with nothing more committed.
func (m *member) abandon() {
	m.interrupt()
	for _, p := range slices.Concat(m.held, m.releasing) {
		m.log.resume(p)
	}
	m.held, m.releasing, m.hand = nil, nil, hand{}
}

// demand returns how many records it would finish in the coming second if it had the downstream service to itself.
func (m *member) demand() float64 {
	if m.hand.partition == nil && (m.stopping || m.free > m.now+1) {
		return 0
	}
	records := -m.batch.uncredited
	for _, p := range m.held {
		if !p.blocked {
			records += p.end - p.next + p.redo
		}
	}
	return min(float64(records), 1/m.workTime)
}
