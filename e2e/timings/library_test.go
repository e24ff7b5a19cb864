//go:build bench && linux

package timings

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/lagrig/lagrig/e2e/matchers"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/sim"
)

// BenchmarkLibrary times what a user's own spec calls. The decision, check and loadgen have benchmarks beside them.
func BenchmarkLibrary(b *testing.B) {
	for _, s := range shapes {
		f, g := folder{b, b.TempDir()}, NewWithT(b)
		path, stored := f.scenario(s), f.result(s)
		scenario, err := scenarios.Load(path, nil)
		g.Expect(err).To(Succeed())
		run, err := reports.Read(stored)
		g.Expect(err).To(Succeed())
		each := func(name string, call func(*WithT)) {
			b.Run(fmt.Sprint(name, "/", s), func(b *testing.B) {
				for g := NewWithT(b); b.Loop(); {
					call(g)
				}
			})
		}
		each("scenarios.Load", func(g *WithT) { g.Expect(scenarios.Load(path, nil)).NotTo(BeNil()) })
		each("Plan.Run", func(g *WithT) {
			plan, err := scenario.Plan(&sim.Environment{}, scenarios.Options{Seed: 1})
			g.Expect(err).To(Succeed())
			g.Expect(plan.Run(b.Context(), nil)).NotTo(BeNil())
		})
		each("reports.Read", func(g *WithT) { g.Expect(reports.Read(stored)).NotTo(BeNil()) })
		each("matchers", func(g *WithT) {
			g.Expect(run).To(And(
				matchers.HavePassed(), matchers.HaveFigure("lost", BeZero()),
				matchers.HoldReplicas(0, s.partitions).Between(time.Second, s.lasts)))
		})
	}
}
