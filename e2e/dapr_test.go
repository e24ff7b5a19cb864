//go:build e2e

package e2e

import (
	"context"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/lagrig/lagrig/e2e/matchers"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

var _ = Describe("An application behind a Dapr sidecar", Ordered, ContinueOnFailure, func() {
	w := &wave{labels: Label("long", "dapr")}
	var checkout, daprd string
	example := func(name string) *trial {
		return &trial{
			source: filepath.Join("..", "examples", "dapr", name), autoscaler: scenarios.KEDA,
			vary: func(scenario *scenarios.Scenario) { scenario.App.Image, scenario.App.Daprd = checkout, daprd },
		}
	}

	BeforeAll(func(ctx context.Context) {
		program := filepath.Join("..", "bin", "daprd")
		Expect(program).To(BeARegularFile(), "'make bin/daprd' builds it")
		daprd, _ = archive(program)
		checkout, _ = archive(build(ctx, GinkgoT().TempDir(), "examples/dapr/checkout"))
	})

	w.It("is scaled from zero to ten and back, with a receipt for every event", example("scenario.yaml"), func(run *record.Run) {
		Expect(run.Setup.Consumer.Own).To(BeTrue())
		expectPassedAndBalanced(run, 1000)
	})

	w.It("stays at two replicas when its consumerID is not the trigger's group", example("mismatched.yaml"), func(run *record.Run) {
		Expect(run).To(matchers.MissExpectation(record.ExpectReaches))
		Expect(run).To(matchers.MissExpectation(record.ExpectZero))
		Expect(run).To(matchers.HoldReplicas(2, 2).Between(60*s, 170*s))
		Expect(run.Ledger.Consumed).To(BeNumerically(">", 0))
	})
})
