package curves

import (
	"math"
	"slices"

	"github.com/lagrig/lagrig/reports/record"
)

// Envelope is the median and the range of several curves, as steps.
type Envelope struct {
	Median, Low, High record.Curve
}

// EnvelopeOf cuts the time until end into at most 1,000 columns, takes each curve's highest value in each, and
// returns their median and range. It has a gap where all the curves have one.
func EnvelopeOf(curves []record.Curve, end float64) Envelope {
	width := max(math.Ceil(end/1000), 1)
	next := make([]int, len(curves))
	var envelope Envelope
	var values []float64
	for from := 0.0; from < end+width; from += width {
		values = values[:0]
		for i, curve := range curves {
			var highest float64
			if highest, next[i] = highestIn(curve, next[i], from, from+width); highest != record.Gap {
				values = append(values, highest)
			}
		}
		if len(values) == 0 {
			values = append(values, record.Gap)
		}
		slices.Sort(values)
		t := min(from, end)
		envelope.Low.Add(t, values[0])
		envelope.Median.Add(t, Median(values))
		envelope.High.Add(t, values[len(values)-1])
	}
	return envelope
}

// highestIn returns the highest value that holds between from and to, and the index to go on from.
func highestIn(curve record.Curve, next int, from, to float64) (highest float64, after int) {
	highest = record.Gap
	if next > 0 && (next == len(curve.T) || curve.T[next] > from) {
		highest = curve.V[next-1]
	}
	for ; next < len(curve.T) && curve.T[next] < to; next++ {
		highest = max(highest, curve.V[next])
	}
	return highest, next
}

// Median returns the middle of sorted values, of which there must be at least one.
func Median(sorted []float64) float64 { return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2 }
