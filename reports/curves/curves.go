// Package curves turns a run into curves that are small enough to draw, however long it was.
package curves

import (
	"math"

	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/record"
)

// Trajectory returns the curves by which runs are compared.
func Trajectory(run *record.Run) record.Trajectory {
	return record.Trajectory{Ready: Steps(run.Replicas.Ready, run.Seconds), Lag: Lag(run), WaitP99: Wait(run, 0.99)}
}

// Steps returns every change of a count, and a last point at the end. Where no count keeps up there is a gap.
func Steps(steps record.Steps, end float64) record.Curve {
	curve := empty()
	for t, count := range figures.Points(steps, end) {
		curve.Add(t, count)
	}
	if end > 0 {
		curve.Add(end, float64(steps.At(end)))
	}
	return curve
}

// Lag returns the total lag.
func Lag(run *record.Run) record.Curve {
	return thin(run.Timeline, func(i int) float64 { return float64(run.Timeline[i].Lag) })
}

// Offered returns the profile's rate.
func Offered(run *record.Run) record.Curve {
	return thin(run.Timeline, func(i int) float64 { return run.Timeline[i].Offered })
}

// Produced returns the rate at which the end offsets grew.
func Produced(run *record.Run) record.Curve {
	return rate(run.Timeline, 1, func(sample *record.Sample) int64 { return sample.Produced })
}

// Consumed returns the rate of processing. A user's own consumer shows its work only when it commits, so its rate is
// taken over that interval.
func Consumed(run *record.Run) record.Curve {
	seconds := 1.0
	if run.Setup.Consumer.Own {
		seconds = run.Setup.Consumer.CatchUpSeconds()
	}
	return rate(run.Timeline, seconds, func(sample *record.Sample) int64 { return sample.Consumed })
}

// rate returns the growth per second of a running total, looking back about this many seconds.
func rate(samples []record.Sample, seconds float64, total func(*record.Sample) int64) record.Curve {
	back := 0
	return thin(samples, func(i int) float64 {
		for back+1 < i && samples[i].T-samples[back+1].T > seconds-0.1 {
			back++
		}
		if samples[i].T <= samples[back].T {
			return record.Gap
		}
		grown := max(total(&samples[i])-total(&samples[back]), 0)
		return math.Round(10*float64(grown)/(samples[i].T-samples[back].T)) / 10
	})
}

// Wait returns a quantile of the waits in each interval, as steps. Where no record was finished there is a gap.
func Wait(run *record.Run, quantile float64) record.Curve {
	curve, from, value := empty(), 0.0, float64(record.Gap)
	for i := range run.Intervals {
		value = record.Gap
		if wait := figures.Quantile(&run.Intervals[i].Waits, quantile); wait != nil {
			value = *wait
		}
		if to := run.Intervals[i].To; to > from {
			curve.Add(from, value)
			from = to
		}
	}
	curve.Add(from, value)
	return curve
}

// thin keeps the first and the last sample, and the lowest and highest of each of at most record.MaxIntervals
// stretches, so no peak is flattened. It asks for each value once, in order.
func thin(samples []record.Sample, value func(i int) float64) record.Curve {
	curve, kept := empty(), -1
	stretch := max((len(samples)+record.MaxIntervals-1)/record.MaxIntervals, 1)
	values := make([]float64, stretch)
	for first := 0; first < len(samples); first += stretch {
		last := min(first+stretch, len(samples)) - 1
		low, high := 0, 0
		for i := range last + 1 - first {
			if values[i] = value(first + i); values[i] < values[low] {
				low = i
			} else if values[i] > values[high] {
				high = i
			}
		}
		for _, i := range []int{0, first + min(low, high), first + max(low, high), len(samples) - 1} {
			if i > kept && i >= first && i <= last {
				curve.Add(samples[i].T, values[i-first])
				kept = i
			}
		}
	}
	return curve
}

func empty() record.Curve { return record.Curve{T: []float64{}, V: []float64{}} }
