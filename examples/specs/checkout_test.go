package specs_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/lagrig/lagrig/e2e/matchers"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/sim"
)

func TestScaling(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "checkout")
}

// play runs the scenario in the simulator. The seed decides when the autoscaler's clocks tick.
func play(ctx SpecContext, options scenarios.Options) *record.Run {
	GinkgoHelper()
	scenario, err := scenarios.Load("testdata/checkout.yaml", nil)
	Expect(err).NotTo(HaveOccurred())
	plan, err := scenario.Plan(&sim.Environment{}, options)
	Expect(err).NotTo(HaveOccurred())
	run, err := plan.Run(ctx, nil)
	Expect(err).NotTo(HaveOccurred())
	return run
}

var _ = Describe("the checkout consumer", func() {
	It("meets a spike in time, and goes back to zero", func(ctx SpecContext) {
		for seed := range uint64(10) {
			run := play(ctx, scenarios.Options{Seed: seed + 1})
			Expect(run).To(matchers.HavePassed())
			Expect(run).To(matchers.HoldReplicas(0, 0).Between(0, 5*time.Second))
			Expect(run).To(matchers.ReachReplicas(6).By(time.Minute))
			Expect(run).To(matchers.HaveFigure("waitP99Seconds", BeNumerically("<", 30)))
			Expect(run).To(matchers.ScaleToZeroBy(3 * time.Minute))
		}
	})

	It("falls behind without its autoscaler", func(ctx SpecContext) {
		run := play(ctx, scenarios.Options{Autoscaler: scenarios.None, Seed: 1})
		Expect(run).To(matchers.HaveFigure("waitP99Seconds", BeNumerically(">", 60)))
	})
})
