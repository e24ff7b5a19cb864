package setups

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/lagrig/lagrig/e2e/matchers"
	"github.com/lagrig/lagrig/reports/comparison"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/sim"
)

// The scenarios hold their own trajectories. These name the ways to scale a pipeline.
const (
	oneConsumer  = "pipeline/1-one-consumer.yaml"
	threads      = "pipeline/2-threads.yaml"
	fixedPool    = "pipeline/3-fixed-pool.yaml"
	failover     = "pipeline/4-failover.yaml"
	perPartition = "pipeline/5-per-partition.yaml"
	onDemand     = "pipeline/6-on-demand.yaml"
)

var pipeline = []string{oneConsumer, threads, fixedPool, failover, perPartition, onDemand}

func example(name string) string { return filepath.Join("..", "..", "examples", name) }

func play(t *testing.T, name string, env scenarios.Environment, seed uint64) *record.Run {
	t.Helper()
	g := NewWithT(t)
	scenario, err := scenarios.Load(example(name), nil)
	g.Expect(err).NotTo(HaveOccurred())
	plan, err := scenario.Plan(env, scenarios.Options{Seed: seed})
	g.Expect(err).NotTo(HaveOccurred())
	run, err := plan.Run(t.Context(), nil)
	g.Expect(err).NotTo(HaveOccurred())
	return run
}

func TestExamplesPassInSim(t *testing.T) {
	for _, name := range append([]string{
		"platform/rare-messages.yaml", "platform/lag-table.yaml", "event-hubs/scenario.yaml",
		"metric-types/average-value.yaml", "metric-types/value.yaml", "sqs/scenario.yaml",
	}, pipeline...) {
		for seed := range uint64(5) {
			NewWithT(t).Expect(play(t, name, &sim.Environment{}, seed+1)).To(matchers.HavePassed(), "%s, seed %d", name, seed+1)
		}
	}
}

func TestPipelineInSim(t *testing.T) {
	runs := map[string]*record.Run{}
	for _, name := range pipeline {
		runs[name] = play(t, name, &sim.Environment{}, 1)
	}
	comparePipeline(NewWithT(t), runs)
}

// comparePipeline checks what the docs say of the ways side by side, which no one scenario can.
func comparePipeline(g Gomega, runs map[string]*record.Run) *comparison.Comparison {
	c := comparison.New("The ways to scale a pipeline")
	for _, name := range pipeline {
		g.Expect(runs[name].Ledger.Produced).To(Equal(runs[oneConsumer].Ledger.Produced), "the load of %s", name)
		c.Add(runs[name].Scenario, runs[name])
	}
	costOf := func(name string) float64 { return runs[name].Summary.ReplicaSeconds }
	waitOf := func(name string) float64 { return *runs[name].Summary.WaitP99Seconds }

	g.Expect(runs[fixedPool].Replicas.Assigned.Last()).To(Equal(4), "of six replicas, those that hold partitions")
	g.Expect(runs[perPartition].Replicas.Assigned.Last()).To(Equal(4))
	g.Expect(costOf(threads)).To(BeNumerically("<", costOf(onDemand)))
	g.Expect(costOf(onDemand)).To(BeNumerically("<", costOf(perPartition)))
	g.Expect(costOf(perPartition)).To(BeNumerically("<", costOf(fixedPool)))
	g.Expect(waitOf(fixedPool)).To(BeNumerically("<", waitOf(onDemand)))
	g.Expect(waitOf(onDemand)).To(BeNumerically("<", waitOf(oneConsumer)))
	return c
}
