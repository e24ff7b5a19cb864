// Package ledger accounts for every record of a run, from the workers' reports and the broker's offsets.
package ledger

import (
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/reports/record"
)

// Ledger remembers which offsets were processed, in one bit each. The zero value is empty. It is safe for
// concurrent use.
type Ledger struct {
	mu                   sync.Mutex
	processed            map[worker.Partition]*bitset.BitSet
	consumed, duplicates int64
}

// Enter notes a report, and returns the waits of the records that were not processed before. No wait counts as
// longer than maxWait seconds, which keeps the time that a backlog lay there before the run out of it.
func (l *Ledger) Enter(report *worker.Report, maxWait float64) record.Histogram {
	l.mu.Lock()
	defer l.mu.Unlock()
	var waits record.Histogram
	processed := l.of(report.Partition)
	for i, millis := range report.WaitMillis {
		offset := uint(report.Offset) + uint(i)
		if processed.Test(offset) {
			l.duplicates++
			continue
		}
		processed.Set(offset)
		l.consumed++
		waits.Add(min(float64(millis)/1000, maxWait), 1)
	}
	return waits
}

// Consumed returns the number of distinct records processed so far.
func (l *Ledger) Consumed() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.consumed
}

// Processed reports whether a record was processed.
func (l *Ledger) Processed(partition worker.Partition, offset int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.of(partition).Test(uint(offset))
}

// Balance sorts every record into consumed, expired, lost or waiting. The offsets must have been read before the
// last reports were: a worker reports before it commits, so a committed record that is missing here is really lost.
//
// Each figure is counted by itself and none is a remainder, so that they add up is a check, not a given.
func (l *Ledger) Balance(offsets map[worker.Partition]record.Offsets) record.Ledger {
	l.mu.Lock()
	defer l.mu.Unlock()
	balance := record.Ledger{Consumed: l.consumed, Duplicates: new(l.duplicates), Lost: new(int64)}
	for partition, at := range offsets {
		unprocessed := func(from, to int64) int64 {
			return to - from - int64(l.of(partition).OnesBetween(uint(from), uint(to)))
		}
		next := max(at.Committed, at.Start)
		balance.Produced += at.End
		balance.Expired += unprocessed(0, at.Start)
		*balance.Lost += unprocessed(at.Start, next)
		balance.Waiting += unprocessed(next, at.End)
	}
	return balance
}

func (l *Ledger) of(partition worker.Partition) *bitset.BitSet {
	if l.processed == nil {
		l.processed = map[worker.Partition]*bitset.BitSet{}
	}
	if l.processed[partition] == nil {
		l.processed[partition] = &bitset.BitSet{}
	}
	return l.processed[partition]
}
