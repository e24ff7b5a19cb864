package loadgen

import (
	"time"

	"github.com/lagrig/lagrig/loadgen/payload"
)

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
	maker, picker := l.payload.Maker(seed), l.Keys.Picker(seed)
	record := payload.Record{Time: time.Now()}
	var (
		value, scratch                        []byte
		count, values, keys, written, longest int
	)
	// Spreading the sample over the run shows how sequence numbers grow. An odd step avoids most cycles of samples.
	step := max(min(total, 1e9)/maxSample, 1) | 1
	for n := int64(0); count == 0 || n < total && count < maxSample*2 && written < maxSampleBytes; n += step {
		if record.Number = n; l.Keys.Keyed() {
			record.Key = picker.Append(record.Key[:0], n)
		}
		value, scratch = maker.Value(scratch[:0], &record)
		count, values, keys, written = count+1, values+len(value), keys+len(record.Key), written+len(record.Key)+len(scratch)
		longest = max(longest, len(record.Key)+len(value))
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
