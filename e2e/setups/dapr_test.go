package setups

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/e2e/matchers"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/sim"
)

// The real sidecar needs pods, so its spec is among those on kind.
func TestDaprInSim(t *testing.T) {
	g := NewWithT(t)
	g.Expect(play(t, "dapr/scenario.yaml", &sim.Environment{}, 1)).To(matchers.HavePassed())
	mismatched := play(t, "dapr/mismatched.yaml", &sim.Environment{}, 1)
	g.Expect(mismatched).To(matchers.MissExpectation(record.ExpectReaches))
	g.Expect(mismatched).To(matchers.HoldReplicas(2, 2).Between(time.Minute, 170*time.Second))
}

func TestCheckExplainsDaprsMismatch(t *testing.T) {
	findings := func(component string) []check.Finding {
		return check.All(manifest.Read(nil, example("dapr/deploy.yaml"), example(component)), check.Options{Version: check.Latest}).Findings
	}
	g, anError := NewWithT(t), HaveField("Severity", check.Error)
	g.Expect(findings("dapr/component.yaml")).NotTo(ContainElement(anError))
	g.Expect(findings("dapr/component-mismatched.yaml")).To(ContainElement(And(anError, HaveField("Rule", BeEquivalentTo(check.RuleDaprDisagrees)))))
}
