package loadgen

import (
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/loadgen/keys"
	"github.com/lagrig/lagrig/loadgen/payload"
)

// recordMaker gives records their keys and values. It serves one goroutine.
type recordMaker struct {
	keys   *keys.Picker // Nil when records have none.
	values *payload.Maker
	// current is kept here so that handing it to values allocates nothing.
	current payload.Record
}

func (l *Load) recordMaker(seed uint64) *recordMaker {
	m := &recordMaker{values: l.payload.Maker(seed)}
	if l.Keys.Keyed() {
		m.keys = l.Keys.Picker(seed)
	}
	return m
}

// fill makes r record number n, at the time last given to schedule. What it has to write, it appends to scratch.
func (m *recordMaker) fill(r *kgo.Record, n int64, scratch []byte) []byte {
	m.current.Number = n
	if m.keys != nil {
		start := len(scratch)
		scratch = m.keys.Append(scratch, n)
		m.current.Key = scratch[start:]
		r.Key = m.current.Key
	}
	r.Timestamp = m.current.Time
	r.Value, scratch = m.values.Value(scratch, &m.current)
	return scratch
}

func (m *recordMaker) schedule(at time.Time) { m.current.Time = at }

// Sizes describes a load's records, in bytes.
type Sizes struct {
	// Value is the mean size of a value.
	Value float64
	// record is the mean size with key and headers, and written the part of it that each record needs room for.
	record, written int
	longest         int
}

// Sizes measures a sample of the first total records. It is exact if they are few, or all of one size.
func (l *Load) Sizes(seed uint64, total int64) Sizes {
	const maxSample, maxSampleBytes = 2000, 16 << 20
	maker := l.recordMaker(seed)
	maker.schedule(time.Now())
	var (
		r                                     kgo.Record
		scratch                               []byte
		count, values, keys, written, longest int
	)
	// Spreading the sample over the run shows how sequence numbers grow. An odd step avoids most cycles of samples.
	step := max(min(total, 1e9)/maxSample, 1) | 1
	for n := int64(0); count == 0 || n < total && count < maxSample*2 && written < maxSampleBytes; n += step {
		scratch = maker.fill(&r, n, scratch[:0])
		count, values, keys, written = count+1, values+len(r.Value), keys+len(r.Key), written+len(scratch)
		longest = max(longest, len(r.Key)+len(r.Value))
	}
	headers := 0
	for _, header := range l.headers {
		headers += len(header.Key) + len(header.Value)
	}
	return Sizes{
		Value:   float64(values) / float64(count),
		record:  (values+keys)/count + headers,
		written: (written + count - 1) / count,
		longest: max(longest, l.longestSample) + headers,
	}
}
