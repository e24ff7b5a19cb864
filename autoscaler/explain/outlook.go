package explain

import (
	"slices"
	"time"

	"github.com/lagrig/lagrig/autoscaler/decide"
)

// Change is a future change of the count.
type Change struct {
	Seconds  float64     `json:"seconds"`
	Replicas int         `json:"replicas"`
	Rule     decide.Rule `json:"rule"`
}

// outlook runs both of KEDA's loops forward on unchanging readings. Pods are ready at once. The HPA's window starts
// now, so the times of scale-in are the latest that they can be.
func (q *inquiry) outlook(readings []decide.Reading) []Change {
	const margin = 10 * time.Minute // The horizon outlasts every timer by this much.
	settings := *q.settings
	settings.PollAt, settings.SyncAt, settings.InitialCooldown = time.Time{}, time.Time{}, 0
	seen, start := q.seen, q.seen.Time
	seen.Triggers = slices.Clone(readings)
	for i := range seen.Triggers {
		seen.Triggers[i].Partitions = slices.Clone(readings[i].Partitions)
	}
	state := decide.NewState(&settings, start)
	state.LastActive = q.state.LastActive
	end := start.Add(settings.Cooldown + settings.ScaleDownWindow() + margin)
	changes := []Change{}
	for left := affordableSteps(readings); left > 0 && state.Next.At.Before(end); left-- {
		seen.Time, seen.Cause = state.Next.At, state.Next.Cause
		if d := decide.Step(&settings, state, &seen); d.Replicas != d.From {
			changes = append(changes, Change{seen.Time.Sub(start).Seconds(), d.Replicas, d.Rule})
			seen.Replicas = decide.Steady(d.Replicas)
		}
		q.flow(seen.Triggers)
	}
	return changes
}

// affordableSteps bounds the work when timers are long and polls frequent. On a dozen partitions it allows hours of
// polls a second apart.
func affordableSteps(readings []decide.Reading) int {
	const budget, fewest, costOfATrigger = 2_000_000, 1000, 100 // Work is counted in partitions read.
	cost := 0
	for _, reading := range readings {
		cost += costOfATrigger + len(reading.Partitions)
	}
	return max(fewest, budget/cost)
}

// flow moves one record through every partition that is not known to be stuck, so that excludePersistentLag does not
// take a steady lag for a stuck one.
func (q *inquiry) flow(readings []decide.Reading) {
	for i, v := range q.views {
		if v == nil || !q.settings.Triggers[i].Kafka.ExcludePersistentLag {
			continue
		}
		for j := range readings[i].Partitions {
			if p := &readings[i].Partitions[j]; v.rows[j].committed() && !v.rows[j].unmoved() {
				p.End++
				p.Committed++
			}
		}
	}
}
