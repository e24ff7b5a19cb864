//go:build bench

package onkind

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/cluster"
)

var results = flag.String("results", "", "a folder that keeps each run's times, so that the benchmark can be run in parts")

const (
	needed = 12
	phases = 5
)

// contender is an autoscaler and the load before the step.
type contender struct {
	name, autoscaler string
	// base is the rate before the step, which one replica can take. The workload then has a minimum of one.
	base int
	// The step comes after settle, and then at one of the phases that divide period evenly.
	settle, period  time.Duration
	spec, threshold string
}

const unlimited = `pollingInterval: 1
    advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleUp: {policies: [{type: Pods, value: 100, periodSeconds: 1}]}}}}`

var contenders = []contender{
	{name: "rate-from-zero", autoscaler: scenarios.Rate, settle: 2 * time.Second, period: decide.LookInterval, threshold: "10"},
	{name: "fastest-from-zero", autoscaler: scenarios.KEDA, period: 15 * time.Second, spec: unlimited, threshold: "1"},
	{name: "default-from-zero", autoscaler: scenarios.KEDA, period: 30 * time.Second, threshold: "10"},
	// Rate may err high when the base load begins, so it needs time to come down to one replica.
	{name: "rate-from-base", autoscaler: scenarios.Rate, base: 50, settle: 25 * time.Second, period: decide.LookInterval, threshold: "10"},
	// A commit covers 50 records, so a lower threshold would hold a second replica.
	{name: "fastest-from-base", autoscaler: scenarios.KEDA, base: 50, period: 15 * time.Second, spec: unlimited, threshold: "55"},
}

// times are in seconds from the step.
type times struct {
	Base                        int
	Decided, Capacity, Assigned float64
}

// floor is the time that the pods alone took to start.
func (t times) floor() float64 { return t.Capacity - t.Decided }

func TestStep(t *testing.T) {
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	defer stop()
	env, all := &cluster.Kind{}, map[string][]times{}
	for phase := range phases { // Contenders take turns, so that a busy spell of the machine falls on all.
		for _, c := range contenders {
			t.Run(fmt.Sprint(c.name, "-", phase), func(t *testing.T) {
				measured := kept(t, fmt.Sprint(c.name, "-", phase, ".json"), func() times { return c.measure(ctx, t, env, phase) })
				t.Logf("%+v", measured)
				all[c.name] = append(all[c.name], measured)
			})
		}
	}
	judge(t, all)
}

func judge(t *testing.T, all map[string][]times) {
	capacity, base := map[string]float64{}, map[string]float64{}
	fmt.Println("| | Base replicas | Decided | Capacity | Range | Assigned | Pod start |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, c := range contenders {
		runs := all[c.name]
		if len(runs) < phases {
			t.Fatalf("%s has %d of %d phases", c.name, len(runs), phases)
		}
		sorted := func(figure func(times) float64) (figures []float64) {
			for _, run := range runs {
				figures = append(figures, figure(run))
			}
			return slices.Sorted(slices.Values(figures))
		}
		const median = phases / 2
		reached := sorted(func(t times) float64 { return t.Capacity })
		capacity[c.name], base[c.name] = reached[median], sorted(func(t times) float64 { return float64(t.Base) })[median]
		fmt.Printf("| %s | %.0f | %.1f s | %.1f s | %.1f to %.1f s | %.1f s | %.1f s |\n", c.name, base[c.name],
			sorted(func(t times) float64 { return t.Decided })[median], reached[median], reached[0], reached[phases-1],
			sorted(func(t times) float64 { return t.Assigned })[median], sorted(times.floor)[median])
	}
	for _, claim := range []struct {
		ours, theirs string
		sooner       float64
	}{
		{"rate-from-zero", "fastest-from-zero", 2},
		{"rate-from-base", "fastest-from-base", 2},
		{"rate-from-zero", "default-from-zero", 8},
	} {
		sooner := capacity[claim.theirs] / capacity[claim.ours]
		fmt.Printf("%s is %.1f times sooner than %s\n", claim.ours, sooner, claim.theirs)
		if sooner < claim.sooner {
			t.Errorf("%s must be %v times sooner than %s", claim.ours, claim.sooner, claim.theirs)
		}
		if base[claim.ours] != base[claim.theirs] {
			t.Errorf("%s and %s start from different counts", claim.ours, claim.theirs)
		}
	}
}

// measure plays the step until all the replicas that it needs hold partitions.
func (c contender) measure(ctx context.Context, t *testing.T, env *cluster.Kind, phase int) times {
	// With this offset the phases of the 30 s poll divide the 15 s sync evenly too, and none falls on a tick.
	step := c.settle + c.period*time.Duration(phase)/phases + min(c.period/2/phases, 1500*time.Millisecond)
	scenario, err := scenarios.Parse(c.name+".yaml", c.scenario(step), nil)
	if err != nil {
		t.Fatal(err)
	}
	// A first sync one whole period on puts t = 0 at the moment when KEDA's clocks start.
	plan, err := scenario.Plan(env, scenarios.Options{Autoscaler: c.autoscaler, Seed: 1, Clocks: &record.Clocks{SyncSeconds: 15}})
	if err != nil {
		t.Fatal(err)
	}
	playing, enough := context.WithCancel(ctx)
	defer enough()
	run, err := plan.Run(playing, func(s record.Sample) {
		if s.T > step.Seconds()+1 && min(s.Ready, s.Assigned) >= needed {
			enough()
		}
	})
	if run == nil || playing.Err() == nil || ctx.Err() != nil {
		t.Fatalf("%d replicas never held partitions: %v", needed, err)
	}
	reached := func(steps record.Steps) float64 {
		at, _ := steps.Reaches(needed, step.Seconds(), run.Seconds+1)
		if at <= step.Seconds() {
			t.Fatalf("the step did not take the count to %d: %v", needed, steps)
		}
		return at - step.Seconds()
	}
	r := run.Replicas
	return times{r.Desired.At(step.Seconds()), reached(r.Desired), reached(r.Ready), reached(r.Assigned)}
}

func (c contender) scenario(step time.Duration) []byte {
	return fmt.Appendf(nil, `
topic: {partitions: 12}
load: {rate: "%d:%s,800:120s"}
consumer: {workTime: 10ms, commitInterval: 1s}
expect: [{lost: {max: 0}}]
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    minReplicaCount: %d
    maxReplicaCount: 12
    %s
    triggers:
      - type: kafka
        metadata: {bootstrapServers: kafka, consumerGroup: orders, topic: orders, offsetResetPolicy: earliest, lagThreshold: %q}
`, c.base, step, min(c.base, 1), c.spec, c.threshold)
}

// kept returns the times in the results folder, and measures them if they are not there.
func kept(t *testing.T, name string, measure func() times) (measured times) {
	if *results == "" {
		return measure()
	}
	path := filepath.Join(*results, name)
	if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &measured) == nil {
		return measured
	}
	measured = measure()
	text, err := json.Marshal(measured)
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return measured
}
