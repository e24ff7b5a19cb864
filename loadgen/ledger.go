package loadgen

import (
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/loadgen/latency"
)

// maxCauses bounds the distinct failures that are kept.
const maxCauses = 10

// ledger accounts for every record. The sender adds to sent; the client calls acknowledge and fail, one at a time;
// anyone may read.
type ledger struct {
	wire *wire
	// originNanos is the wall clock's reading at wire.origin, which records' timestamps count from.
	originNanos int64

	sent, sentBytes, acknowledged, failed atomic.Int64

	mu sync.Mutex
	// Records of one batch and one millisecond have the same latency, so they go into the histogram as one streak.
	// The current streak has streakLatency and holds every acknowledgement after the first recorded.
	streakLatency time.Duration
	recorded      int64
	latencies     *latency.Histogram
	failedBytes   int64
	causes        map[string]int64
}

func newLedger(wire *wire) *ledger {
	return &ledger{wire: wire, originNanos: wire.origin.UnixNano(), latencies: latency.New(), causes: map[string]int64{}}
}

func (l *ledger) acknowledge(r *kgo.Record) {
	if took := time.Duration(l.wire.lastExchange.Load() + l.originNanos - r.Timestamp.UnixNano()); took != l.streakLatency {
		l.mu.Lock()
		l.recordStreak()
		l.streakLatency = took
		l.mu.Unlock()
	}
	l.acknowledged.Add(1)
}

// recordStreak brings the histogram up to date. The caller holds mu.
func (l *ledger) recordStreak() {
	acknowledged := l.acknowledged.Load()
	l.latencies.Add(l.streakLatency, acknowledged-l.recorded)
	l.recorded = acknowledged
}

func (l *ledger) fail(r *kgo.Record, err error) {
	if refusal, ok := errors.AsType[*kerr.Error](err); ok {
		err = refusal
	} else if errors.Is(err, kgo.ErrClientClosed) {
		err = errAbandoned
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	cause := err.Error()
	if _, known := l.causes[cause]; !known && len(l.causes) >= maxCauses {
		cause = "other causes"
	}
	l.causes[cause]++
	l.failedBytes += int64(len(r.Value))
	l.failed.Add(1)
}

var errAbandoned = errors.New("unanswered when the run ended; the broker may or may not have them")

// settled counts the records whose outcome is known.
func (l *ledger) settled() int64 { return l.acknowledged.Load() + l.failed.Load() }

// read fills in the figures that the ledger keeps.
func (l *ledger) read(f *Figures) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recordStreak()
	f.Acknowledged, f.Failed, f.Sent = l.recorded, l.failed.Load(), l.sent.Load()
	if f.Acknowledged > 0 { // Exact once nothing is in flight.
		f.Bytes = int64(float64(l.sentBytes.Load()-l.failedBytes) * (float64(f.Acknowledged) / float64(f.Sent-f.Failed)))
	}
	f.Latency = l.latencies.Percentiles()
	f.Failures = maps.Clone(l.causes)
}
