//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/e2e-framework/pkg/envconf"

	"github.com/lagrig/lagrig/kind"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/scenarios/cluster"
)

// What "make e2e" hands over.
var (
	out            = cmp.Or(os.Getenv("LAGRIG_OUT"), filepath.Join("..", "lagrig-out", "e2e"))
	userScenario   = os.Getenv("LAGRIG_SCENARIO")
	userAutoscaler = os.Getenv("LAGRIG_AUTOSCALER")
)

var (
	environment = &cluster.Kind{Options: kind.Options{Progress: os.Stderr}, Keeper: cluster.Keeper{Logs: filepath.Join(out, "logs"), Progress: os.Stderr}}
	shared      *kind.Cluster
	config      *envconf.Config
	// playing holds the runs in flight. They end with suiteContext, so that an interrupt clears them up too.
	playing                 sync.WaitGroup
	suiteContext, interrupt = context.WithCancel(context.Background())
	trials                  []*trial
)

func TestE2E(t *testing.T) {
	log.SetLogger(GinkgoLogr) // Without one, controller-runtime prints a stack trace.
	RegisterFailHandler(Fail)
	RunSpecs(t, "lagrig")
}

var _ = BeforeSuite(func(ctx context.Context) {
	var err error
	shared, err = environment.Prepare(ctx)
	Expect(err).NotTo(HaveOccurred())
	config = envconf.NewWithKubeConfig(shared.Kubeconfig)
})

var _ = AfterSuite(func() {
	interrupt()
	playing.Wait()
	var results []reports.Result
	for _, t := range trials {
		if t.run != nil {
			results = append(results, reports.Result{Run: t.run})
		}
	}
	if len(results) > 0 {
		page, err := reports.Write(out, results...)
		Expect(err).NotTo(HaveOccurred())
		AddReportEntry("reports", page, ReportEntryVisibilityAlways)
	}
})
