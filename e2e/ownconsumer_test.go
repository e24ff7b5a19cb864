//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/e2e-framework/pkg/envconf"

	"github.com/lagrig/lagrig/e2e/matchers"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/sim"
)

const decoyManifests = `
apiVersion: v1
kind: Pod
metadata: {name: decoy, labels: {app: decoy}}
spec:
  terminationGracePeriodSeconds: 0
  containers: [{name: decoy, image: %q, imagePullPolicy: Never}]
---
apiVersion: v1
kind: Service
metadata: {name: kafka}
spec: {selector: {app: decoy}, ports: [{port: 9092}]}
`

var _ = Describe("A consumer that is not ours", Ordered, ContinueOnFailure, func() {
	var (
		w         = &wave{labels: Label("long", "own-consumer")}
		own       = &trial{}
		stateful  = &trial{}
		decoy     = envconf.RandomName("decoy", 14)
		dir       string
		program   string
		manifests string
	)
	connections := func(ctx context.Context) (string, error) {
		log, err := shared.Clientset().CoreV1().Pods(decoy).GetLogs("decoy", &corev1.PodLogOptions{}).DoRaw(ctx)
		return string(log), err
	}

	BeforeAll(func(ctx context.Context) {
		dir = GinkgoT().TempDir()
		install(ctx, decoy, fmt.Sprintf(decoyManifests, load(ctx, build(ctx, dir, "e2e/testdata/decoy"))))
		Expect(shared.WaitReady(ctx, kube.Ref("v1", "Pod", decoy, "decoy"))).To(Succeed())

		program = build(ctx, dir, "examples/own-consumer")
		image, _ := archive(program)
		manifests = exampleFile("deploy.yaml", "kafka.production.svc", "kafka."+decoy+".svc")
		writeFile(dir, "deploy.yaml", manifests)
		own.source = writeFile(dir, "scenario.yaml", exampleFile("scenario.yaml", "invoicer:dev", image))
		writeFile(dir, "stateful.yaml", exampleFile("deploy.yaml", "kind: Deployment", "kind: StatefulSet", "Ref: {name: invoicer}\n  max", "Ref: {name: invoicer, kind: StatefulSet}\n  max"))
		stateful.source = writeFile(dir, "stateful-scenario.yaml", exampleFile("scenario.yaml",
			"name: invoicer", "name: invoicer as a StatefulSet", "invoicer:dev", image, "deploy.yaml", "stateful.yaml", "500:12s,0:86s", "20:12s,0:46s",
			"  output: {topic: invoices, id: id}", "  output: {topic: invoices, id: id}\nfaults: [{at: 30s, kill: 1}]",
			"replicas: 6, by: 50s", "replicas: 1, from: 32s, by: 50s", "95s", "55s"))
	})

	w.It("is scaled, judged by its output and calibrated, and the simulator predicts it", own, func(run *record.Run) {
		Expect(run.Setup.Consumer.Own).To(BeTrue())
		expectPassedAndBalanced(run, 6000)
		block := human.ConsumerBlock(*run.Calibration)
		// An order has three items on average, and each takes 10ms. Writing the invoice adds to that.
		Expect(run.Calibration.WorkTimeSeconds).To(HaveValue(BeNumerically(">", 0.029)), block)

		scenario, err := scenarios.Parse(own.source, []byte(exampleFile("scenario.yaml")+block), nil)
		Expect(err).NotTo(HaveOccurred())
		plan, err := scenario.Plan(&sim.Environment{}, scenarios.Options{Seed: run.Seed})
		Expect(err).NotTo(HaveOccurred())
		predicted, err := plan.Run(suiteContext, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(predicted.Summary.DrainSeconds).NotTo(BeNil())
		drain := *run.Summary.DrainSeconds
		AddReportEntry("calibration", fmt.Sprintf("%sdrained in %.1fs, and in %.1fs in the simulator", block, drain, *predicted.Summary.DrainSeconds))
		Expect(predicted).To(matchers.HaveFigure("peakReplicas", BeEquivalentTo(run.Summary.PeakReplicas)))
		Expect(predicted).To(matchers.HaveFigure("drainSeconds", BeNumerically("~", drain, 0.2*drain)))
	})

	w.It("runs as a StatefulSet, whose killed pod comes back under its name", stateful, func(run *record.Run) {
		expectPassedAndBalanced(run, 240)
		Expect(run.Pods).To(ContainElement(And(HaveField("Name", "invoicer-0"), HaveField("Created", BeNumerically(">=", 30)))))
	})

	It("has not connected to the broker that its manifests name, which it does when they are applied as they are", w.labels, func(ctx context.Context) {
		Expect(own.run).NotTo(BeNil(), "the application has not run")
		Expect(connections(ctx)).To(BeEmpty())

		// Only the image differs, and KEDA is left out so that the connection can only be the application's.
		workload, _, _ := strings.Cut(manifests, "---\napiVersion: keda.sh")
		install(ctx, envconf.RandomName("as-is", 14), strings.Replace(workload, "registry.example/invoicer:1.4.2", load(ctx, program), 1))
		Eventually(ctx, connections).WithTimeout(time.Minute).WithPolling(time.Second).Should(ContainSubstring("connection from"))
	})
})
