// Package latency keeps latencies in an HDR histogram, which can be stored and merged without losing percentiles.
package latency

import (
	"fmt"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const (
	longest = 24 * time.Hour
	digits  = 3
)

// Histogram counts latencies from a microsecond to a day, to three significant digits.
type Histogram struct{ micros *hdrhistogram.Histogram }

// Percentiles are in milliseconds.
type Percentiles struct {
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
}

// New returns an empty histogram.
func New() *Histogram { return &Histogram{hdrhistogram.New(1, longest.Microseconds(), digits)} }

// Add counts a latency count times.
func (h *Histogram) Add(latency time.Duration, count int64) {
	if count > 0 {
		_ = h.micros.RecordValues(min(max(latency, 0), longest).Microseconds(), count) // It is in range.
	}
}

// Merge adds all that other has counted.
func (h *Histogram) Merge(other *Histogram) { h.micros.Merge(other.micros) }

// Count returns how many latencies are counted.
func (h *Histogram) Count() int64 { return h.micros.TotalCount() }

// Percentiles returns nil for an empty histogram.
func (h *Histogram) Percentiles() *Percentiles {
	if h.Count() == 0 {
		return nil
	}
	millis := func(percentile float64) float64 { return float64(h.micros.ValueAtPercentile(percentile)) / 1000 }
	return &Percentiles{P50: millis(50), P90: millis(90), P99: millis(99), P999: millis(99.9), Max: millis(100)}
}

// MarshalText writes HdrHistogram's compressed V2 encoding in base64, which its other implementations read too.
func (h *Histogram) MarshalText() ([]byte, error) {
	return h.micros.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
}

// UnmarshalText reads what MarshalText wrote.
func (h *Histogram) UnmarshalText(text []byte) (err error) {
	if h.micros, err = hdrhistogram.Decode(text); err != nil {
		return fmt.Errorf("the latency histogram is damaged: %w", err)
	}
	return nil
}
