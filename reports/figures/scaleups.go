package figures

import (
	"math"
	"sort"

	"github.com/lagrig/lagrig/reports/record"
)

// shortage is a stretch in which supply was below demand.
type shortage struct {
	from, to float64
	// wanted is the demand in its last moment, and peak the highest in it.
	wanted, peak int
	// met is set if it ended because supply rose to wanted.
	met bool
}

const unbounded = math.MaxInt

func shortages(demand, supply record.Steps, end float64) []shortage {
	var found []shortage
	short := false
	for _, span := range record.Spans(demand, supply, end) {
		wanted := span.A
		if wanted == record.NoCountKeepsUp {
			wanted = unbounded
		}
		wasShort := short
		if short = span.B < wanted; short && !wasShort {
			found = append(found, shortage{from: span.From})
		}
		if last := len(found) - 1; short {
			found[last].to, found[last].wanted, found[last].peak = span.To, wanted, max(found[last].peak, wanted)
		} else if wasShort {
			found[last].met = span.B >= found[last].wanted && found[last].peak != unbounded
		}
	}
	return found
}

// longestShortage is nil if demand is unknown or if any shortage was not met.
func longestShortage(demand, supply record.Steps, end float64) *float64 {
	if len(demand) == 0 || end <= 0 {
		return nil
	}
	longest := 0.0
	for _, s := range shortages(demand, supply, end) {
		if !s.met {
			return nil
		}
		longest = max(longest, s.to-s.from)
	}
	return new(round(longest))
}

// ScaleUps lists each stretch with too few replicas, split into its stages. They come from the workload's and the
// broker's own evidence, so they mean the same whatever scaled.
func ScaleUps(run *record.Run) []record.ScaleUp {
	demand := run.Replicas.Needed
	if len(demand) == 0 {
		demand = run.Replicas.Desired
	}
	backlogs := run.Backlogs()
	scaleUps := []record.ScaleUp{}
	for _, s := range shortages(demand, run.Replicas.Ready, run.Seconds) {
		scaleUp := record.ScaleUp{T: s.from, From: run.Replicas.Ready.At(s.from), To: s.peak, ShortSeconds: round(s.to - s.from)}
		if s.met {
			scaleUp.To, scaleUp.TimeToCapacitySeconds = s.wanted, new(scaleUp.ShortSeconds)
		} else if s.peak == unbounded {
			_, most := run.Replicas.Desired.Range(s.from, s.to)
			scaleUp.To = max(most.Count, 1)
		}
		addStages(&scaleUp, run, s.to, backlogs)
		scaleUps = append(scaleUps, scaleUp)
	}
	return scaleUps
}

// addStages follows a scale-up for as far as it got. Replicas that become ready after the shortage ended belong to
// no scale-up, and those that leave before they hold partitions end this one.
func addStages(scaleUp *record.ScaleUp, run *record.Run, shortUntil float64, backlogs []record.Backlog) {
	replicas, now := run.Replicas, scaleUp.T
	scaleUp.Stages = make([]record.Stage, 0, len(record.Stages))
	complete := func(stage string, t float64) {
		scaleUp.Stages = append(scaleUp.Stages, record.Stage{Until: stage, Seconds: round(t - now)})
		scaleUp.TotalSeconds, now = round(t-scaleUp.T), t
	}
	for i, steps := range []record.Steps{replicas.Desired, replicas.Running, replicas.Ready} {
		t, reached := steps.Reaches(scaleUp.To, now, shortUntil)
		if scaleUp.TimeToCapacitySeconds != nil { // A count that was reached and lost again did not end the shortage.
			t = lastRise(steps, scaleUp.To, now, shortUntil)
		} else if !reached {
			return
		}
		complete(record.Stages[i], t)
	}
	readyUntil := run.Seconds
	if fewer, ok := replicas.Ready.First(now, run.Seconds, func(n int) bool { return n < scaleUp.To }); ok {
		readyUntil = fewer.T
	}
	assigned, ok := replicas.Assigned.Reaches(min(scaleUp.To, max(len(run.Partitions), 1)), now, readyUntil)
	if !ok {
		return
	}
	complete(record.StageAssigned, assigned)
	switch i := sort.Search(len(backlogs), func(i int) bool { return backlogs[i].To >= now }); {
	case i == len(backlogs) || backlogs[i].From > now:
		complete(record.StageDrained, now)
	case backlogs[i].Drained:
		complete(record.StageDrained, backlogs[i].To)
	}
}

// lastRise returns when steps last came up to count between from and to, both included, or else from.
func lastRise(steps record.Steps, count int, from, to float64) float64 {
	t, below := from, true
	for step := range steps.Between(from, math.Nextafter(to, math.Inf(1))) {
		if below && step.Count >= count {
			t = step.T
		}
		below = step.Count < count
	}
	return t
}

// Longest returns the scale-up that was short of replicas for longest, or nil if there is none.
func Longest(scaleUps []record.ScaleUp) *record.ScaleUp {
	var longest *record.ScaleUp
	for i := range scaleUps {
		if longest == nil || scaleUps[i].ShortSeconds > longest.ShortSeconds {
			longest = &scaleUps[i]
		}
	}
	return longest
}
