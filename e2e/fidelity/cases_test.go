//go:build fidelity

package fidelity

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/lagrig/lagrig/scenarios"
)

// trial is one scenario to be played in both environments.
type trial struct {
	// name is that of a bundled scenario, unless text holds the scenario.
	name, text string
	autoscaler string
	// calibrates says that the simulator's delays were fitted to this run. The others show how well that carries over.
	calibrates bool
}

func trials() []trial {
	all := []trial{
		{name: "burst", autoscaler: scenarios.KEDA, calibrates: true},
		{name: "partition-cap", autoscaler: scenarios.Lag, calibrates: true},
		{name: "steady", autoscaler: scenarios.KEDA},
		{name: "idle-to-zero", autoscaler: scenarios.Lag},
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	for i := range 6 {
		all = append(all, trial{
			name: fmt.Sprint("generated-", i+1), text: generate(random, i),
			autoscaler: []string{scenarios.Lag, scenarios.KEDA}[i%2], calibrates: i < 2,
		})
	}
	return all
}

func (c trial) scenario(t *testing.T) *scenarios.Scenario {
	t.Helper()
	load := func() (*scenarios.Scenario, error) { return scenarios.Parse(c.name+".yaml", []byte(c.text), nil) }
	if c.text == "" {
		load = func() (*scenarios.Scenario, error) { return scenarios.Load(c.name, nil) }
	}
	scenario, err := load()
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

// generate returns a scenario of two minutes that fits a small node. The shapes take turns; all else is drawn.
func generate(random *rand.Rand, shape int) string {
	pick := func(values ...int) int { return values[random.IntN(len(values))] }
	either := func(values ...string) string { return values[random.IntN(len(values))] }
	partitions, workMillis, threads := pick(4, 6, 8, 12), pick(10, 25, 50, 200), pick(1, 1, 2)
	capacity := 1000 / float64(workMillis)
	peak := capacity * float64(partitions) * (0.35 + 0.3*random.Float64())
	rate := fmt.Sprintf([]string{
		"0:10s,%.1[1]f:70s,0:40s",
		"0..%.1[1]f:60s,%.1[1]f:30s,%.1[2]f:30s",
		"burst:base=%.1[2]f,peak=%.1[1]f,every=60s,for=40s",
		"%.1[2]f:20s,%.1[1]f:100s",
		"sine:min=%.1[2]f,max=%.1[1]f,period=120s",
	}[shape%5], peak, capacity/2)
	behavior := either("", "", "scaleDown: {stabilizationWindowSeconds: 30}", "scaleUp: {policies: [{type: Pods, value: 8, periodSeconds: 15}]}")
	if behavior != "" {
		behavior = "advanced: {horizontalPodAutoscalerConfig: {behavior: {" + behavior + "}}}"
	}
	return fmt.Sprintf(`
duration: 120s
topic: {partitions: %d}
load: {rate: %q, keys: %q}
consumer: {workTime: %dms, threads: %d, startup: %ds, commitInterval: %ds, rebalance: %s}
expect: [{lost: {max: 0}}]`, partitions, rate, either("none", "uniform:1000", "zipf:10000"),
		workMillis, threads, pick(0, 0, 4, 8), pick(1, 2, 5), either(scenarios.Cooperative, scenarios.Eager)) +
		scaledObject(fmt.Sprintf(`minReplicaCount: %d
    maxReplicaCount: %d
    pollingInterval: %d
    cooldownPeriod: 15
    %s`, pick(0, 1), min(partitions, 8), pick(2, 10, 30), behavior), int(capacity)*pick(1, 3, 6))
}

func scaledObject(spec string, threshold int) string {
	return fmt.Sprintf(`
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: orders}
  spec:
    scaleTargetRef: {name: orders}
    %s
    triggers:
      - type: kafka
        metadata: {bootstrapServers: kafka, consumerGroup: orders, topic: orders, offsetResetPolicy: earliest, lagThreshold: "%d"}
`, spec, threshold)
}

// untuned misses its expectations under KEDA's defaults.
var untuned = trial{name: "tuned", autoscaler: scenarios.KEDA, text: `
topic: {partitions: 8}
load: {rate: "0:10s,50..200:20s,200:40s,0:50s", keys: "uniform:1000"}
consumer: {workTime: 20ms, commitInterval: 1s}
expect:
  - waitP99Seconds: {max: 18}
  - drained: {by: 100s}
  - lost: {max: 0}` + scaledObject("maxReplicaCount: 8", 10)}
