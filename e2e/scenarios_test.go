//go:build e2e

package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/lagrig/lagrig/e2e/matchers"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

const s = time.Second

var _ = Describe("A consumer", func() {
	if userScenario != "" {
		new(wave).It("passes "+userScenario, &trial{source: userScenario, autoscaler: userAutoscaler}, func(run *record.Run) {
			Expect(run).To(matchers.HavePassed())
		})
		return
	}
	autoscalers := []string{scenarios.Lag, scenarios.Rate}
	if userAutoscaler != "" {
		autoscalers = []string{userAutoscaler}
	}
	for _, autoscaler := range autoscalers {
		// Ordered keeps a wave's specs together, so that two waves never compete for the node.
		Context("scaled by "+autoscaler, Ordered, ContinueOnFailure, func() { bundledSpecs(autoscaler) })
	}
})

func bundledSpecs(autoscaler string) {
	w := &wave{labels: Label(autoscaler)}
	if autoscaler == scenarios.Rate {
		// It asks for all its pods in a load's first second, and so many at once can stall the broker on two cores.
		// Under lag, a later start would put the burst's pods in the way of the steady load's first scale-up.
		w.stagger = 8 * s
	}

	w.It("reaches capacity in a burst, drains it and comes back down", &trial{source: "burst", autoscaler: autoscaler}, func(run *record.Run) {
		Expect(run).To(matchers.HoldReplicas(0, 0).Between(0, 5*s))
		Expect(run).To(matchers.ReachReplicas(6).By(35 * s))
		Expect(run).To(matchers.ScaleToZeroBy(78 * s))
		Expect(run).To(matchers.HaveFigure("waiting", BeZero()))
		expectPassedAndBalanced(run, 10_000)
	})

	w.It("settles below the maximum under a steady load", &trial{source: "steady", autoscaler: autoscaler}, func(run *record.Run) {
		Expect(run).To(matchers.HoldReplicas(2, 5).Between(60*s, 150*s))
		expectPassedAndBalanced(run, 21_000)
	})

	w.It("goes to zero after the cooldown, and wakes for one record", &trial{source: "idle-to-zero", autoscaler: autoscaler}, func(run *record.Run) {
		Expect(run).To(matchers.HoldReplicas(1, 3).Between(15*s, 37*s))
		Expect(run).To(matchers.HoldReplicas(0, 0).Between(52*s, 65*s))
		Expect(run).To(matchers.ReachReplicas(1).After(65 * s).By(77 * s))
		expectPassedAndBalanced(run, 401)
	})

	w.It("levels off at the partition count", &trial{source: "partition-cap", autoscaler: autoscaler}, func(run *record.Run) {
		Expect(run).To(matchers.HoldReplicas(4, 4).Between(60*s, 75*s))
		Expect(run).To(matchers.HaveFinding("partition-cap"))
		expectPassedAndBalanced(run, 21_000)
	})

	// The control shows that these specs can fail.
	heldToOne := func(scenario *scenarios.Scenario) {
		scenario.Name, scenario.Object.Spec.MaxReplicaCount = "control (must fail)", new(int32(1))
	}
	w.It("fails the burst when it is held to one replica", &trial{source: "burst", autoscaler: autoscaler, vary: heldToOne}, func(run *record.Run) {
		Expect(run).To(matchers.ReachReplicas(1).By(35 * s))
		Expect(run).To(matchers.MissExpectation(record.ExpectReaches))
		Expect(run.Verdict).To(Equal(record.Failed))
		expectBalanced(run, 10_000)
	})
}

func expectPassedAndBalanced(run *record.Run, records int64) {
	GinkgoHelper()
	Expect(run).To(matchers.HavePassed())
	expectBalanced(run, records)
}

// expectBalanced checks that the profile, the generator, the broker's offsets and the workers' reports all agree.
func expectBalanced(run *record.Run, records int64) {
	GinkgoHelper()
	Expect(run.Delivery.Acknowledged).To(Equal(records), "acknowledged")
	Expect(run.Ledger.Produced).To(Equal(records), "growth of the end offsets")
	Expect(run).To(matchers.HaveFigure("lost", BeZero()))
	Expect(run.Ledger.Consumed+run.Ledger.Waiting).To(Equal(records), "consumed and waiting")
}
