package decide

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// DefaultScaleDownWindow is how long the HPA holds on to a high recommendation unless a behavior says otherwise.
const DefaultScaleDownWindow = 300 * time.Second

// Behavior is api.Behavior with its defaults applied.
type Behavior struct {
	Up, Down Direction
}

// Direction limits changes in one direction.
type Direction struct {
	Window   time.Duration
	Select   api.SelectPolicy
	Policies []api.ScalingPolicy
}

// ScaleDownWindow is the scale-down stabilization window in force.
func (s *Settings) ScaleDownWindow() time.Duration {
	if s.Behavior == nil {
		return DefaultScaleDownWindow
	}
	return s.Behavior.Down.Window
}

// readBehavior follows KEDA in making a block for a one-way pause, which changes the limit in the other direction.
func (s *Settings) readBehavior(spec *api.Behavior, faults *api.FieldErrors) {
	if spec == nil && !s.PausedScaleIn && !s.PausedScaleOut {
		return
	}
	const path = "spec.advanced.horizontalPodAutoscalerConfig.behavior."
	given := valueOr(spec, api.Behavior{})
	doubling := api.ScalingPolicy{Type: api.Percent, Value: 100, PeriodSeconds: 15}
	s.Behavior = &Behavior{
		Up:   Direction{Policies: []api.ScalingPolicy{{Type: api.Pods, Value: 4, PeriodSeconds: 15}, doubling}},
		Down: Direction{Policies: []api.ScalingPolicy{doubling}, Window: DefaultScaleDownWindow},
	}
	s.Behavior.Up.read(valueOr(given.ScaleUp, api.ScalingRules{}), s.PausedScaleOut, path+"scaleUp.", faults)
	s.Behavior.Down.read(valueOr(given.ScaleDown, api.ScalingRules{}), s.PausedScaleIn, path+"scaleDown.", faults)
}

func (dir *Direction) read(rules api.ScalingRules, paused bool, path string, faults *api.FieldErrors) {
	within := func(field string, value, least, most int32) int {
		if value < least || value > most {
			faults.Addf(path+field, "must be from %d to %d, not %d", least, most, value)
		}
		return int(value)
	}
	if rules.StabilizationWindowSeconds != nil {
		dir.Window = seconds(within("stabilizationWindowSeconds", *rules.StabilizationWindowSeconds, 0, 3600))
	}
	dir.Select = oneOf(path+"selectPolicy", rules.SelectPolicy, faults, api.SelectMax, api.SelectMin, api.SelectDisabled)
	if paused {
		dir.Select = api.SelectDisabled
	}
	if len(rules.Policies) > 0 {
		dir.Policies = slices.Clone(rules.Policies)
	}
	for i, policy := range rules.Policies {
		field := fmt.Sprintf("policies[%d].", i)
		if policy.Type != api.Pods && policy.Type != api.Percent {
			faults.Addf(path+field+"type", "must be Pods or Percent, not %q", policy.Type)
		}
		atLeast(1, path+field+"value", policy.Value, faults)
		within(field+"periodSeconds", policy.PeriodSeconds, 1, 1800)
	}
}

// stabilize weighs the recommendation in d against the recent ones, and records it. An entry exactly one window old
// is out, as a real HPA's ticks always run a little late.
func (h *HPAState) stabilize(s *Settings, now time.Time, d *Decision) {
	upWindow, downWindow := time.Duration(0), s.ScaleDownWindow()
	if s.Behavior != nil {
		upWindow = s.Behavior.Up.Window
	}
	wanted, upFrom, downFrom := d.Replicas, now.Add(-upWindow), now.Add(-downWindow)
	lowest, highest, kept := wanted, wanted, h.Recommendations[:0]
	for _, entry := range h.Recommendations {
		inUp, inDown := entry.At.After(upFrom), entry.At.After(downFrom)
		if inUp {
			lowest = min(lowest, entry.Replicas)
		}
		if inDown {
			highest = max(highest, entry.Replicas)
		}
		if inUp || inDown {
			kept = append(kept, entry)
		}
	}
	if last := len(kept) - 1; last >= 0 && kept[last].Replicas == wanted {
		kept = kept[:last] // The newer of two equal entries outlives the older in every window.
	}
	kept = append(kept, Entry{now, wanted})
	h.Recommendations = kept

	stable := highest // Without a behavior, an old peak can even keep the count climbing.
	if s.Behavior != nil {
		stable = min(max(d.From, lowest), highest)
	}
	if stable > wanted {
		d.set(stable, RuleScaleDownWindow, "%v was recommended within the last %v s", float64(highest), downWindow.Seconds())
	} else if stable < wanted {
		d.set(stable, RuleScaleUpWindow, "only %v was recommended within the last %v s", float64(lowest), upWindow.Seconds())
	}
}

// limit applies the rate limits and then the bounds.
func (h *HPAState) limit(s *Settings, now time.Time, d *Decision) {
	if s.Behavior != nil {
		h.follow(s, s.Behavior, now, d)
	} else if most := max(2*d.From, 4); d.Replicas > most {
		d.set(most, RuleScaleUpLimit, "one sync may go from %v to at most %v", float64(d.From), float64(most))
	}
	if d.bound(s); d.Replicas < 1 {
		d.set(1, RuleMinimum, "the HPA never goes below 1; only a poll can scale to zero")
	}
}

// follow applies the one-way pauses and a behavior's policies. A direction that has none is not limited.
func (h *HPAState) follow(s *Settings, b *Behavior, now time.Time, d *Decision) {
	switch {
	case d.Replicas > d.From && s.PausedScaleOut:
		d.keep(RulePausedScaleOut, "paused-scale-out forbids scaling up")
	case d.Replicas < d.From && s.PausedScaleIn:
		d.keep(RulePausedScaleIn, "paused-scale-in forbids scaling down")
	case d.Replicas > d.From && b.Up.Policies != nil:
		if most := d.From + h.allowance(&b.Up, +1, d.From, now); d.Replicas > most {
			d.set(most, RuleScaleUpLimit, "behavior.scaleUp allows at most %v for now", float64(most))
		}
	case d.Replicas < d.From && b.Down.Policies != nil:
		if least := d.From - h.allowance(&b.Down, -1, d.From, now); d.Replicas < least {
			d.set(least, RuleScaleDownLimit, "behavior.scaleDown allows no fewer than %v for now", float64(least))
		}
	}
}

func (d *Decision) bound(s *Settings) {
	switch {
	case d.Replicas > s.Max:
		d.set(s.Max, RuleMaximum, "maxReplicaCount is %v", float64(s.Max))
	case d.Replicas < s.Min:
		d.set(s.Min, RuleMinimum, "minReplicaCount is %v", float64(s.Min))
	}
}

// allowance is how many replicas the policies let the count move from current, upwards for sign +1 and downwards
// for -1. Percentages are worked in float64 like the HPA's, so 10 percent up from 50 allows 56.
func (h *HPAState) allowance(dir *Direction, sign, current int, now time.Time) int {
	if dir.Select == api.SelectDisabled {
		return 0
	}
	smallest, largest := math.MaxInt, 0
	for _, policy := range dir.Policies {
		from := now.Add(-seconds(int(policy.PeriodSeconds)))
		base := current - totalAfter(h.Added, from) + totalAfter(h.Removed, from)
		bound := base + sign*int(policy.Value)
		if policy.Type == api.Percent {
			scaled := float64(base) * (1 + float64(sign)*float64(float64(policy.Value)/100))
			if bound = int(scaled); sign > 0 {
				bound = int(math.Ceil(scaled))
			}
		}
		change := max(0, sign*(bound-current))
		smallest, largest = min(smallest, change), max(largest, change)
	}
	if dir.Select == api.SelectMin {
		return smallest
	}
	return largest
}

func totalAfter(entries []Entry, from time.Time) (total int) {
	for _, entry := range entries {
		if entry.At.After(from) {
			total += entry.Replicas
		}
	}
	return total
}

// recordChange overwrites an entry that its own direction's policies no longer reach, as the HPA does, although a
// longer policy of the other direction would still have counted it.
func (h *HPAState) recordChange(b *Behavior, now time.Time, change int) {
	if b == nil || change == 0 {
		return
	}
	entries, dir := &h.Added, &b.Up
	if change < 0 {
		entries, dir, change = &h.Removed, &b.Down, -change
	}
	var longest int32
	for _, policy := range dir.Policies {
		longest = max(longest, policy.PeriodSeconds)
	}
	from := now.Add(-seconds(int(longest)))
	for i, entry := range slices.Backward(*entries) {
		if !entry.At.After(from) {
			(*entries)[i] = Entry{now, change}
			return
		}
	}
	*entries = append(*entries, Entry{now, change})
}
