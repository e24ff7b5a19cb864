package loadgen

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/lagrig/lagrig/loadgen/timetable"
)

const (
	// noticeable is the least lateness that is given a cause. Less is the ordinary trip to the broker and back.
	noticeable = 250 * time.Millisecond
	// busyShare is the share of a core above which the generator is its own limit: one goroutine makes all records.
	busyShare = 0.85
)

// monitor measures how far a run trails its timetable and why, and notices when the broker is gone.
//
// Behind is the horizontal distance between two curves, records scheduled and records settled: if 900 are settled
// and the 901st was scheduled 2 s ago, the run is 2 s behind. That holds wherever the records are waiting, so a
// buffer cannot hide a missed rate.
type monitor struct {
	table           timetable.Timetable
	ledger          *ledger
	wire            *wire
	buffer          *buffer
	deliveryTimeout time.Duration

	mu sync.Mutex
	// start is the profile's time 0. The other times count from it, and timetableEnd and runEnd are nil until then.
	start                time.Time
	timetableEnd, runEnd *time.Duration
	startCPU, endCPU     time.Duration
	// open holds the slots whose time has come and whose records are not all settled. reached is the latest slot.
	open      []timetable.Slot
	reached   timetable.Slot
	maxBehind time.Duration
	// blame adds up the growth of behind under each cause.
	blame map[Cause]time.Duration
	last  look
}

// look is what the monitor saw at one moment.
type look struct {
	at, behind, cpu time.Duration
	waits           int64
}

func (m *monitor) begin(start time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.start, m.startCPU, m.blame = start, processCPU(), map[Cause]time.Duration{}
	m.last = look{at: time.Since(start), cpu: m.startCPU}
}

// reach notes that the sender has come to a slot.
func (m *monitor) reach(slot timetable.Slot) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open, m.reached = append(m.open, slot), slot
	m.maxBehind = max(m.maxBehind, m.behind(time.Since(m.start)))
}

func (m *monitor) endTimetable() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.timetableEnd = new(time.Since(m.start))
}

func (m *monitor) end() {
	m.look()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.runEnd, m.endCPU = new(max(0, time.Since(m.start))), processCPU()
}

// watch looks until ctx ends, or returns why the broker is given up.
func (m *monitor) watch(ctx context.Context) error {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	var acknowledged, failed int64
	// Silence is counted in looks, so that time for which this process was suspended is not held against the broker.
	var silence time.Duration
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		m.look()
		silence += pollInterval
		if now := m.ledger.acknowledged.Load(); now > acknowledged {
			acknowledged, failed, silence = now, m.ledger.failed.Load(), 0
		} else if m.ledger.sent.Load() == acknowledged+failed { // Nothing has been asked of the broker since.
			silence = 0
		}
		switch {
		case acknowledged == 0 && m.ledger.failed.Load() > 0:
			var f Figures
			m.ledger.read(&f)
			return fmt.Errorf("the first records failed: %s", f.mainFailure())
		case acknowledged == 0 && silence >= connectTimeout, silence >= m.deliveryTimeout:
			return m.wire.explain(fmt.Sprintf("no acknowledgement for %v", silence))
		}
	}
}

func (m *monitor) look() {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := look{at: time.Since(m.start), cpu: processCPU(), waits: m.buffer.waits.Load()}
	now.behind = m.behind(now.at)
	m.maxBehind = max(m.maxBehind, now.behind)
	if overslept := now.at - m.last.at - pollInterval; overslept > pollInterval {
		m.blame[CPU] += overslept // The process did not run, and may have caught up again since.
	} else if growth := now.behind - m.last.behind; growth > 0 {
		m.blame[m.cause(m.last, now)] += growth
	}
	m.last = now
}

// behind also drops the slots that are settled. The caller holds mu.
func (m *monitor) behind(now time.Duration) time.Duration {
	settled := m.ledger.settled()
	for len(m.open) > 0 && m.open[0].Through <= settled {
		m.open = m.open[1:]
	}
	if len(m.open) == 0 {
		return 0
	}
	return now - m.open[0].At
}

// cause says what held the run back between two looks.
func (m *monitor) cause(before, now look) Cause {
	span := now.at - before.at
	throttled := m.wire.throttledUntil.Load() > 0 && time.Duration(m.wire.throttledUntil.Load())+time.Second > m.wire.now()
	// A full buffer that moves not at all is the broker's doing. One that moves may be waiting for our own thread.
	waited := now.waits != before.waits || now.waits%2 == 1
	senderLate := m.timetableEnd == nil && m.ledger.sent.Load() < m.scheduled(now.at-now.behind/2)
	switch {
	case throttled:
		return Quota
	case float64(now.cpu-before.cpu) > busyShare*float64(span), senderLate && !waited:
		return CPU
	}
	return Broker
}

// scheduled returns how many records the timetable holds up to now. The caller holds mu.
func (m *monitor) scheduled(now time.Duration) int64 {
	switch {
	case m.table.Profile.Unpaced():
		return m.ledger.sent.Load()
	case now >= m.table.End():
		return m.table.Total()
	case now < m.reached.At:
		return m.reached.Through - m.table.Between(now, m.reached.At)
	case now-m.reached.At < noticeable, m.table.Poisson && m.ledger.sent.Load() == m.reached.Through:
		return m.reached.Through // The sender is on time, and what it has not reached is not missed.
	}
	return min(m.table.Total(), m.reached.Through+m.table.Between(m.reached.At, now))
}

// read fills in the figures that the monitor keeps, once the ledger has filled in its own.
func (m *monitor) read(f *Figures) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.start.IsZero() {
		return
	}
	now, cpu := time.Since(m.start), processCPU()
	if m.runEnd != nil {
		now, cpu = *m.runEnd, m.endCPU
	}
	f.Seconds, f.CPUSeconds = max(0, now).Seconds(), (cpu - m.startCPU).Seconds()
	f.Scheduled = max(f.Sent, m.scheduled(*cmp.Or(m.timetableEnd, &now)))
	behind := m.behind(now)
	m.maxBehind = max(m.maxBehind, behind)
	if f.Latency != nil && !m.table.Profile.Unpaced() { // The worst moment may have passed between two looks.
		m.maxBehind = max(m.maxBehind, time.Duration(f.Latency.Max*float64(time.Millisecond)))
	}
	f.BehindSeconds, f.MaxBehindSeconds = behind.Seconds(), m.maxBehind.Seconds()
	f.ThrottledSeconds = time.Duration(m.wire.throttled.Load()).Seconds()
	if m.maxBehind >= noticeable {
		f.BehindCause = slices.MaxFunc([]Cause{Broker, CPU, Quota}, func(a, b Cause) int { return cmp.Compare(m.blame[a], m.blame[b]) })
	}
}
