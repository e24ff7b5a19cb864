package worker_test

import (
	"testing"
	"time"
)

// BenchmarkRate reports how far a saturated worker's rate is from one record per work time.
func BenchmarkRate(b *testing.B) {
	for _, workTime := range []time.Duration{50 * time.Microsecond, time.Millisecond, 10 * time.Millisecond, 100 * time.Millisecond} {
		b.Run(workTime.String(), func(b *testing.B) {
			var off float64
			for b.Loop() {
				records := int(5 * time.Second / workTime)
				h := harnessFor(b, 1, workTime)
				h.produce(records, 0)
				h.start("a")
				h.awaitCommitted(records)
				h.processed()
				first, last := h.reports[0], h.reports[len(h.reports)-1]
				rate := float64(records-len(first.WaitMillis)) / last.Finished.Sub(first.Finished).Seconds()
				off = 100 * (rate*workTime.Seconds() - 1)
			}
			b.ReportMetric(off, "%off")
			b.ReportMetric(0, "ns/op")
		})
	}
}
