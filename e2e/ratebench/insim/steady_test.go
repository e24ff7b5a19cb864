//go:build bench

package insim

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

// TestSteady plays half an hour of constant load. Within 60 s or five commits of the end of the backlog that the start
// leaves, the count must be close to the need, and from then on it must never turn round.
func TestSteady(t *testing.T) {
	var settled int
	for n := range *cases {
		d := generate(*seed, n, "steady")
		if fault := unsettled(d, play(t, parse(t, d), scenarios.Rate, d.seed)); fault != "" {
			t.Errorf("%s: %s; %v, %s arrivals, keys %s", d.name, fault, d, d.arrivals, d.keys)
		} else {
			settled++
		}
	}
	fmt.Printf("%d of %d steady loads settled in time and stayed\n", settled, *cases)
}

func unsettled(d draw, run *record.Run) string {
	needed := *run.Timeline[1].Needed
	most := max(int(1.25*float64(needed)), lighter(d, needed))
	from := backlogEnd(d, run, needed) + max(60, 5*d.commit)
	count, direction := run.Replicas.Desired.At(from), 0.0
	if from > d.seconds/2 {
		return fmt.Sprintf("the backlog lasts until %.0f s", from)
	}
	if count > most {
		return fmt.Sprintf("%d replicas at %.0f s, where %d are needed (%d at the end)", count, from, needed, run.Summary.FinalReplicas)
	}
	for _, step := range run.Replicas.Desired {
		if step.T <= from {
			continue
		}
		turn := math.Copysign(1, float64(step.Count-count))
		if turn == -direction || step.Count > most {
			return fmt.Sprintf("%d to %d replicas at %.0f s, where %d are needed", count, step.Count, step.T, needed)
		}
		count, direction = step.Count, turn
	}
	return ""
}

// lighter returns the next count at which the busiest member holds fewer partitions.
func lighter(d draw, count int) int {
	held := func(count int) int { return (d.partitions + count*d.threads - 1) / (count * d.threads) }
	next := count + 1
	for next < d.max() && held(next) == held(count) {
		next++
	}
	return next
}

// backlogEnd returns when the needed replicas first hold partitions with under a second of load waiting, beyond two
// records each.
func backlogEnd(d draw, run *record.Run, needed int) float64 {
	i := slices.IndexFunc(run.Timeline[1:], func(s record.Sample) bool {
		return s.Assigned >= needed && float64(s.Produced-s.Consumed) <= s.Offered+float64(2*needed*d.threads)
	})
	if i < 0 {
		return d.seconds
	}
	return run.Timeline[1+i].T
}

// BenchmarkDay plays 24 hours at the controller's own look interval.
func BenchmarkDay(b *testing.B) {
	for _, partitions := range []int{12, 64, 120} {
		b.Run(fmt.Sprint(partitions, " partitions"), func(b *testing.B) {
			scenario := parse(b, draw{
				name: "day", seconds: 86400, partitions: partitions, work: 0.01, commit: 5, threads: 1, min: 1,
				rate: fmt.Sprintf("sine:min=%d,max=%d,period=24h", 5*partitions, 70*partitions), keys: "uniform:10000",
				arrivals: "poisson", rebalance: scenarios.Cooperative,
			})
			for b.Loop() {
				play(b, scenario, scenarios.Rate, 1)
			}
		})
	}
}
