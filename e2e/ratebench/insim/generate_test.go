//go:build bench

package insim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lagrig/lagrig/loadgen/keys"
	"github.com/lagrig/lagrig/scenarios"
)

// families take turns, so that each has the same weight.
var families = []string{"step", "ramp", "daily", "bursts", "skew", "slow-pods"}

// draw is one generated scenario.
type draw struct {
	name, family string
	partitions   int
	work, commit float64 // seconds
	startup      float64
	threads, min int
	keys, rate   string
	arrivals     string
	rebalance    string
	seconds      float64
	seed         uint64
}

type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

// spanning gives every order of magnitude between the two the same chance.
func (d dice) spanning(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func oneOf[T any](d dice, values ...T) T { return values[d.IntN(len(values))] }

// generate returns the nth scenario of a seed. Some count always keeps up with its load.
func generate(seed uint64, n int, family string) draw {
	d := dice{rand.New(rand.NewPCG(seed, uint64(n)))}
	s := draw{
		name: fmt.Sprint(family, "-", n), family: family, seed: d.Uint64N(1_000_000),
		partitions: int(d.spanning(3, 201)), work: d.spanning(0.001, 5), commit: d.spanning(0.1, 30),
		startup: d.between(0, 5), threads: oneOf(d, 1, 1, 1, 1, 2), min: oneOf(d, 0, 1),
		keys: oneOf(d, "none", "uniform:10000"), arrivals: oneOf(d, "even", "poisson"),
		rebalance: oneOf(d, scenarios.Cooperative, scenarios.Cooperative, scenarios.Eager),
	}
	shape := family
	switch family {
	case "skew":
		s.keys = oneOf(d, "zipf:100", "zipf:10000", fmt.Sprintf("hot:%.2f", d.between(0.1, 0.4)))
		shape = oneOf(d, "step", "ramp", "bursts")
	case "slow-pods":
		s.startup, shape = d.between(15, 90), oneOf(d, "step", "ramp", "bursts")
	}
	distribution, err := keys.Parse(s.keys)
	if err != nil {
		panic(err)
	}
	// At the peak, the heaviest partition takes this share of one member.
	peak := d.spanning(0.1, 0.85) / s.work / slices.Max(distribution.Shares(s.partitions))
	s.rate, s.seconds = d.profile(shape, peak, float64(s.min)*peak*d.spanning(0.02, 0.25))
	return s
}

// profile returns a rate profile between two rates, and its length.
func (d dice) profile(shape string, peak, base float64) (string, float64) {
	whole := func(low, high float64) float64 { return math.Round(d.between(low, high)) }
	before, after := whole(60, 240), whole(120, 360)
	switch shape {
	case "step":
		high := whole(120, 600)
		return fmt.Sprintf("%.4f:%vs,%.4f:%vs,%.4[1]f:%[5]vs", base, before, peak, high, after), before + high + after
	case "ramp":
		up, high, down := whole(60, 600), whole(60, 240), whole(60, 300)
		return fmt.Sprintf("%.4[1]f:%[3]vs,%.4[1]f..%.4[2]f:%[4]vs,%.4[2]f:%[5]vs,%.4[2]f..%.4[1]f:%[6]vs", base, peak, before, up, high, down),
			before + up + high + down
	case "daily": // A day, played in up to an hour, since the rival is played a hundred times.
		period := whole(1800, 3600)
		return fmt.Sprintf("sine:min=%.4f,max=%.4f,period=%vs", max(base, peak/20), peak, period), period
	case "bursts":
		every := whole(90, 400)
		return fmt.Sprintf("burst:base=%.4f,peak=%.4f,every=%vs,for=%vs", base, peak, every, math.Round(every*d.between(0.15, 0.5))), 4 * every
	default:
		return fmt.Sprintf("%.4f", peak), 1800
	}
}

func (s draw) max() int { return (s.partitions + s.threads - 1) / s.threads }

// text is the scenario as a file. Its object sets nothing but the bounds.
func (s draw) text() string {
	return fmt.Sprintf(`name: %s
duration: %vs
topic: {partitions: %d}
load: {rate: %q, keys: %q, arrivals: %s}
consumer: {workTime: %.5fs, commitInterval: %.2fs, startup: %.1fs, threads: %d, rebalance: %s}
expect: [{lost: {max: 0}}]
scaledObject:
  apiVersion: lagrig.io/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: %d
    maxReplicaCount: %d
    triggers:
      - type: kafka
        metadata: {bootstrapServers: kafka, consumerGroup: orders, topic: orders, offsetResetPolicy: earliest}
`, s.name, s.seconds, s.partitions, s.rate, s.keys, s.arrivals, s.work, s.commit, s.startup, s.threads, s.rebalance, s.min, s.max())
}

func (s draw) String() string {
	return fmt.Sprintf("%d partitions, %.3g s a record, commit %.2g s, start %.0f s", s.partitions, s.work, s.commit, s.startup)
}
