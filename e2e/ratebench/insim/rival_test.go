//go:build bench

package insim

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"testing"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/scenarios"
)

// setting is one way to configure KEDA. It always polls every second, which costs no replica.
type setting struct {
	// rung places lagThreshold on a ladder that doubles every four rungs.
	rung             int
	window, cooldown int32
	// up and down limit the change in one sync: up in pods, if at all, and down in percent.
	up, down int32
	even     bool
}

func (s setting) threshold() int64 { return int64(math.Round(math.Exp2(float64(s.rung) / 4))) }

func (s setting) String() string {
	return fmt.Sprintf("threshold %d, window %d, cooldown %d, up %d, down %d%%, even %t", s.threshold(), s.window, s.cooldown, s.up, s.down, s.even)
}

var (
	windows   = []int32{0, 30, 60, 120, 300, 900, 3600}
	cooldowns = []int32{5, 30, 120, 300, 900}
)

// rival searches KEDA's settings for one scenario. It is judged on the very seed that it is tuned on.
type rival struct {
	t        *testing.T
	draw     draw
	scenario *scenarios.Scenario
	budget   float64
	tried    map[string]outcome
}

// bestKEDA returns the lowest p99 wait found among the settings that cost no more than budget, or +Inf.
func bestKEDA(t *testing.T, d draw, scenario *scenarios.Scenario, budget float64) (outcome, string) {
	r := rival{t, d, scenario, budget, map[string]outcome{}}
	path := filepath.Join(*cache, fmt.Sprintf("%x.json", sha256.Sum256(fmt.Append(nil, d.text(), d.seed))))
	if text, err := os.ReadFile(path); err == nil && *cache != "" {
		if err := json.Unmarshal(text, &r.tried); err != nil {
			t.Fatal(err)
		}
	}
	r.search()
	if text, err := json.Marshal(r.tried); err != nil || *cache != "" && os.WriteFile(path, text, 0o600) != nil {
		t.Fatal("cannot write", path, err)
	}
	best, words := outcome{Wait: math.Inf(1)}, "none is as cheap"
	for _, key := range slices.Sorted(maps.Keys(r.tried)) {
		if o := r.tried[key]; o.Cost <= budget && o.Wait < best.Wait {
			best, words = o, key
		}
	}
	return best, words
}

// search finds the lowest affordable threshold for each window, and then turns one knob at a time from the best.
func (r *rival) search() {
	best := r.afford(setting{cooldown: cooldowns[0], down: 100})
	improve := func(s setting) bool {
		s = r.afford(s)
		better := r.wait(s) < r.wait(best)
		if better {
			best = s
		}
		return better
	}
	for _, window := range windows[1:] {
		improve(setting{rung: best.rung, window: window, cooldown: min(max(window, 30), 300), down: 100})
	}
	for improved := true; improved; {
		improved = slices.ContainsFunc(r.neighbours(best), improve)
	}
}

func (r *rival) neighbours(s setting) (all []setting) {
	vary := func(change func(*setting)) {
		varied := s
		if change(&varied); varied != s {
			all = append(all, varied)
		}
	}
	vary(func(s *setting) { s.even = !s.even })
	for _, down := range []int32{100, 10} {
		vary(func(s *setting) { s.down = down })
	}
	for _, up := range []int32{0, int32(r.draw.max()+3) / 4} {
		vary(func(s *setting) { s.up = up })
	}
	for _, step := range []int{-1, 1} {
		next := func(values []int32, value int32) int32 {
			return values[min(max(slices.Index(values, value)+step, 0), len(values)-1)]
		}
		vary(func(s *setting) { s.window = next(windows, s.window) })
		if r.draw.min == 0 {
			vary(func(s *setting) { s.cooldown = next(cooldowns, s.cooldown) })
		}
	}
	return all
}

// afford moves a setting's threshold to the lowest within the budget, or to the next if that waits less. Cost falls as
// the threshold rises, by and large.
func (r *rival) afford(s setting) setting {
	const top = 100
	at := func(rung int) setting {
		s.rung = min(max(rung, 0), top)
		return s
	}
	affordable := func(rung int) bool { return r.play(at(rung)).Cost <= r.budget }
	low, high := s.rung-1, s.rung
	for stride := 2; high < top && !affordable(high); stride *= 2 {
		low, high = high, high+stride
	}
	for stride := 2; low >= 0 && affordable(low); stride *= 2 {
		low, high = low-stride, low
	}
	lowest := max(0, low+1+sort.Search(high-low-1, func(i int) bool { return affordable(low + 1 + i) }))
	if r.wait(at(lowest+1)) < r.wait(at(lowest)) {
		lowest++
	}
	return at(lowest)
}

func (r *rival) wait(s setting) float64 {
	if o := r.play(s); o.Cost <= r.budget {
		return o.Wait
	}
	return math.Inf(1)
}

func (r *rival) play(s setting) outcome {
	if r.draw.min > 0 {
		s.cooldown = 0 // It never sleeps.
	}
	key := s.String()
	if _, known := r.tried[key]; !known {
		r.tried[key] = outcomeOf(play(r.t, r.scenario.WithObject(s.applyTo(*r.scenario.Object)), scenarios.Lag, r.draw.seed))
	}
	return r.tried[key]
}

func (s setting) applyTo(object api.ScaledObject) api.ScaledObject {
	spec, trigger := &object.Spec, object.Spec.Triggers[0]
	trigger.Metadata = maps.Clone(trigger.Metadata)
	trigger.Metadata["lagThreshold"] = strconv.FormatInt(s.threshold(), 10)
	trigger.Metadata["ensureEvenDistributionOfPartitions"] = strconv.FormatBool(s.even)
	spec.Triggers, spec.CooldownPeriod = []api.Trigger{trigger}, &s.cooldown
	if *spec.MinReplicaCount == 0 { // Otherwise a poll decides nothing.
		spec.PollingInterval = new(int32(1))
	}
	up := api.ScalingPolicy{Type: api.Pods, Value: *spec.MaxReplicaCount, PeriodSeconds: 1}
	if s.up > 0 {
		up.Value = s.up
	}
	spec.Advanced = &api.Advanced{HorizontalPodAutoscalerConfig: &api.HPAConfig{Behavior: &api.Behavior{
		ScaleUp: &api.ScalingRules{Policies: []api.ScalingPolicy{up}},
		ScaleDown: &api.ScalingRules{
			StabilizationWindowSeconds: &s.window, Policies: []api.ScalingPolicy{{Type: api.Percent, Value: s.down, PeriodSeconds: 15}},
		},
	}}}
	return object
}
