package sim_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/scenarios"
)

// day is a daily curve whose peak keeps three quarters of the partitions' worth of replicas busy.
func day(peak float64, partitions int, duration string) string {
	return fmt.Sprintf(`
		duration: %s
		topic: {partitions: %d}
		load: {rate: "sine:min=%f,max=%f,period=24h", keys: "uniform:100000"}
		consumer: {workTime: %.3fus, commitInterval: 1s}`, duration, partitions, peak/10, peak, 0.75e6*float64(partitions)/peak) +
		scaled(fmt.Sprint("maxReplicaCount: ", partitions), fmt.Sprintf(`lagThreshold: "%.0f"`, math.Ceil(10*peak/float64(partitions))))
}

// BenchmarkDay goes from the text of a scenario to its stored reports.
func BenchmarkDay(b *testing.B) {
	for _, c := range []struct {
		autoscaler string
		peak       float64
		partitions int
		duration   string
	}{
		{scenarios.Lag, 100, 64, "24h"},
		{scenarios.Lag, 1e6, 64, "24h"},
		{scenarios.Lag, 1e6, 640, "24h"},
		{scenarios.Lag, 1e6, 64, "240h"},
		{scenarios.Rate, 1e6, 64, "24h"},
	} {
		b.Run(fmt.Sprintf("%s/peak=%.0f/partitions=%d/duration=%s", c.autoscaler, c.peak, c.partitions, c.duration), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				run := playWith(b, day(c.peak, c.partitions, c.duration), scenarios.Options{Autoscaler: c.autoscaler, Seed: 1})
				if _, err := reports.Write(b.TempDir(), reports.Result{Run: run}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
