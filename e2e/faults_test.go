//go:build e2e

package e2e

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/lagrig/lagrig/e2e/matchers"
	"github.com/lagrig/lagrig/reports/record"
)

// Each example's own expectations hold its trajectory. The specs add what a scenario cannot say.
var _ = Describe("On a bad day", Ordered, ContinueOnFailure, func() {
	w := &wave{labels: Label("long", "faults")}
	example := func(name string) *trial {
		return &trial{source: filepath.Join("..", "examples", "faults", name+".yaml")}
	}

	w.It("a killed replica is replaced, and its uncommitted work is counted twice", example("kill"), func(run *record.Run) {
		Expect(run.Pods).To(ContainElement(HaveField("Gone", HaveValue(BeNumerically("~", 12, 2)))))
		expectPassedAndBalanced(run, 300)
	})

	w.It("a consumer that commits first is caught losing records", example("commit-first"), func(run *record.Run) {
		Expect(run).To(matchers.MissExpectation("lost"))
		Expect(run.Ledger.Consumed + *run.Ledger.Lost + run.Ledger.Waiting).To(BeEquivalentTo(6000))
	})

	w.It("a broker outage loses nothing", example("broker-outage"), func(run *record.Run) {
		Expect(run.Ledger.Duplicates).NotTo(BeNil())
		expectPassedAndBalanced(run, 2000)
	})

	w.It("a restarted autoscaler carries on", example("restart-autoscaler"), func(run *record.Run) {
		expectPassedAndBalanced(run, 11_600)
	})

	w.It("added partitions lift the cap", example("add-partitions"), func(run *record.Run) {
		Expect(run).To(matchers.HavePassed())
		Expect(run.Partitions).To(HaveLen(4))
		Expect(run.Replicas.Assigned.Last()).To(Equal(4))
	})

	w.It("a slower consumer gets more replicas", example("slow-consumer"), func(run *record.Run) {
		Expect(run.Replicas.Needed).To(Equal(record.Steps{{T: 0, Count: 1}, {T: 20, Count: 4}}))
		expectPassedAndBalanced(run, 3600)
	})

	w.It("a poison record is diagnosed", example("poison-record"), func(run *record.Run) {
		Expect(run).To(matchers.HaveFinding("stuck-partition"))
		expectPassedAndBalanced(run, 4200)
	})

	w.It("a quota leaves a replica pending", example("quota"), func(run *record.Run) {
		Expect(run.Replicas.Desired.Last()).To(Equal(4))
		Expect(run).To(matchers.HaveFinding("pods-pending"))
		expectPassedAndBalanced(run, 11_400)
	})
})
