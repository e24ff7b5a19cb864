package tune

import (
	"cmp"
	"math"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

// The cheapest settings that pass do so by a hair, and would fail on another seed or on a real cluster. So settings
// that come within some headroom of a limit are charged for it: up to that headroom x tightCharge of their cost.
const (
	leastHeadroom = 0.1
	mostHeadroom  = 0.5
	tightCharge   = 1.5
	// deadlineScale is the most seconds that the distance to a deadline is measured against.
	deadlineScale = 30
)

// trial is one choice of a value for every knob, and how it has fared so far.
type trial struct {
	choice   []int
	scenario *scenarios.Scenario
	results  map[uint64]result // by seed
}

// result is what a search needs of a run.
type result struct {
	// miss is zero if the run passed, and otherwise says how far off it was.
	miss float64
	// closest is the highest pastLimit of a time or a lag that held. In a sum, tight is the headroom that this used.
	closest, tight float64
	cost, wait     float64
}

func resultOf(run *record.Run) result {
	r := result{closest: -1, cost: run.Summary.ReplicaSeconds, wait: *cmp.Or(run.Summary.WaitP99Seconds, new(0.0))}
	for _, outcome := range run.Expectations {
		switch past := pastLimit(outcome); {
		case !outcome.Passed:
			r.miss += 1 + math.Log1p(max(past, 0))
		case varies(outcome.Kind):
			r.closest = max(r.closest, past)
		}
	}
	if run.Verdict != record.Passed {
		r.miss += 1 + math.Log1p(r.wait)/100 // Among equal misses, a shorter wait is the likelier way out.
	}
	return r
}

// pastLimit returns how far a measurement is beyond its limit, as a share of that limit. It is negative within it.
func pastLimit(o record.Outcome) float64 {
	const unmeasured = 100
	switch {
	case o.Measured == nil:
		return unmeasured
	case o.By > 0:
		return (*o.Measured - o.By) / min(o.By, deadlineScale)
	case o.Min != nil && *o.Measured < *o.Min:
		return (*o.Min - *o.Measured) / max(*o.Min, 1)
	case o.Max != nil && *o.Max > 0:
		return *o.Measured / *o.Max - 1
	case o.Max != nil && !o.Passed:
		return *o.Measured
	}
	return -1
}

// varies reports whether a kind of expectation measures a time or a lag, which no two runs give quite alike.
func varies(kind string) bool {
	switch kind {
	case record.ExpectReaches, record.ExpectDrained, record.ExpectLag, record.ExpectWait, "peakLag":
		return true
	}
	figure, ok := record.FigureNamed(kind)
	return ok && figure.Unit == record.Seconds
}

// over sums a trial up over seeds that it has played: the mean cost, and the worst of the rest.
func (s *Search) over(t *trial, seeds []uint64) result {
	sum := result{closest: -1}
	for _, seed := range seeds {
		r := t.results[seed]
		sum.miss, sum.closest, sum.wait = max(sum.miss, r.miss), max(sum.closest, r.closest), max(sum.wait, r.wait)
		sum.cost += r.cost / float64(len(seeds))
	}
	sum.tight = max(sum.closest+s.headroom, 0)
	return sum
}

// price is the cost with the charge for being tight.
func (r result) price() float64 { return r.cost * (1 + tightCharge*r.tight) }

func (r result) compare(other result) int {
	return cmp.Or(cmp.Compare(r.miss, other.miss), cmp.Compare(r.price(), other.price()))
}

// beats reports whether r is better than other by enough to be more than luck.
func (r result) beats(other result) bool {
	const gain = 0.002
	if other.miss > 0 {
		return r.miss < other.miss-gain
	}
	return r.miss == 0 && r.price() < other.price()*(1-gain)
}
