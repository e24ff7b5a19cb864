//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/e2e-framework/pkg/envconf"

	"github.com/lagrig/lagrig/e2e/matchers"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/record"
)

const (
	remoteScenario = `
topic: {partitions: 3}
load: {rate: "0:2s,100:30s,0:18s"}
consumer: {workTime: 20ms, commitInterval: 1s}
manifests: [deploy.yaml]
expect: [{reaches: {replicas: 2, by: 40s}}, {lost: {max: 0}}]
`
	rivalHPA = `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: rival}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}, maxReplicas: 2}
`
	readOnlyRole = `
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules:
  - apiGroups: ["", apps, autoscaling, keda.sh]
    resources: [pods, deployments, deployments/scale, horizontalpodautoscalers, scaledobjects]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: reader}]
`
)

// These specs treat the kind cluster as a user's, and drive it through the command as that user would.
var _ = Describe("On the user's own cluster", Ordered, Label("long", "own-cluster"), func() {
	var (
		shop, dir, scenario, kubeconfig, repository string
		admin                                       *kadm.Client
		before                                      []string
	)
	lagrig := func(args ...string) *gexec.Session {
		GinkgoHelper()
		cmd := exec.Command(filepath.Join(dir, "lagrig"), args...)
		cmd.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig)
		session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { session.Interrupt().Wait(3 * time.Minute) })
		return session
	}
	start := func(name string) *gexec.Session {
		return lagrig("run", scenario, "--env", "cluster", "--context", "admin", "--registry", repository, "--binaries", dir,
			"--brokers", shared.Kafka.ClusterAddr(), "--out", filepath.Join(dir, name))
	}
	result := func(name string) *record.Run {
		GinkgoHelper()
		run, err := reports.Read(filepath.Join(dir, name, "result.json"))
		Expect(err).NotTo(HaveOccurred())
		return run
	}
	// underLoad waits until a run has replicas at work, and returns its ID.
	underLoad := func(run *gexec.Session) string {
		GinkgoHelper()
		Eventually(run.Err, 3*time.Minute).Should(gbytes.Say(`ready [1-9]`))
		return regexp.MustCompile(`namespace lagrig-(\w+)`).FindStringSubmatch(string(run.Err.Contents()))[1]
	}

	BeforeAll(func(ctx context.Context) {
		shop, dir = envconf.RandomName("shop", 13), GinkgoT().TempDir()
		Expect(shared.InstallKEDA(ctx)).To(Succeed())
		repository, kubeconfig = serveRegistry(ctx, dir), writeKubeconfig(dir)
		client, err := kgo.NewClient(kgo.SeedBrokers(shared.Kafka.HostAddr))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(client.Close)
		admin = kadm.NewClient(client)

		// The user's own application is deployed there, and the scenario's manifests name its very topic and group.
		for _, topic := range []string{shop + "-orders", shop + "-invoices"} {
			Expect(admin.CreateTopic(ctx, 3, 1, nil, topic)).Error().NotTo(HaveOccurred())
		}
		var commits kadm.Offsets
		commits.AddOffset(shop+"-orders", 0, 0, -1)
		Eventually(ctx, admin.CommitAllOffsets).WithArguments(shop, commits).WithTimeout(time.Minute).Should(Succeed())
		DeferCleanup(func(ctx context.Context) {
			Expect(admin.DeleteGroups(ctx, shop)).Error().NotTo(HaveOccurred())
			Expect(admin.DeleteTopics(ctx, shop+"-orders", shop+"-invoices")).Error().NotTo(HaveOccurred())
		})
		manifests := exampleFile("deploy.yaml", "kafka.production.svc:9092", shared.Kafka.ClusterAddr(), ": orders", ": "+shop+"-orders",
			": invoices", ": "+shop+"-invoices", "GROUP: invoicer", "GROUP: "+shop, "Group: invoicer", "Group: "+shop,
			"registry.example/invoicer:1.4.2", load(ctx, build(ctx, dir, "examples/own-consumer")), "pollingInterval: 5", "pollingInterval: 1")
		install(ctx, shop, manifests+readOnlyRole)
		writeFile(dir, "deploy.yaml", manifests)
		scenario = writeFile(dir, "scenario.yaml", remoteScenario)
	})

	It("watches a deployed workload with read access only", func(ctx context.Context) {
		expect := writeFile(dir, "expect.yaml", "expect: [{reaches: {replicas: 1, by: 30s}}, {consumed: {min: 200, max: 200}}]")
		// KEDA takes the idle application to zero, from where the watch is to see it wake.
		Eventually(ctx, func() ([]corev1.Pod, error) {
			var pods corev1.PodList
			err := config.Client().Resources(shop).List(ctx, &pods)
			return pods.Items, err
		}).WithTimeout(time.Minute).WithPolling(time.Second).MustPassRepeatedly(3).Should(BeEmpty())
		loadgen := build(ctx, dir, "cmd/loadgen")
		before = inventory(ctx, admin)
		watch := lagrig("watch", "--context", "reader", "-n", shop, "invoicer", "--brokers", shared.Kafka.HostAddr,
			"--duration", "35s", "--expect", expect, "--out", filepath.Join(dir, "watch"))
		Eventually(watch.Err, time.Minute).Should(gbytes.Say("lag 0"))
		Eventually(runProgram(loadgen, "--brokers", shared.Kafka.HostAddr, "--topic", shop+"-orders", "--rate", "40:5s",
			"--template", `{"id": {{seq}}, "items": 2}`), time.Minute).Should(gexec.Exit(0))

		Eventually(watch, 2*time.Minute).Should(gexec.Exit(0))
		run := result("watch")
		Expect(run).To(matchers.HavePassed())
		Expect(run.Autoscaler).To(Equal("keda"))
		Expect(run.Replicas.Assigned.Last()).To(BeNumerically(">=", 1))
		Expect(run.Summary.Lost).To(BeNil(), "offsets alone cannot show a loss")
		Expect(inventory(ctx, admin)).To(Equal(before))
	})

	It("plays two runs at once, and clears up after one that is interrupted and one that meets a rival scaler", func(ctx context.Context) {
		offsets := offsetsOf(ctx, admin, shop)
		first, second, interrupted, rivalled := start("first"), start("second"), start("interrupted"), start("rivalled")
		underLoad(interrupted)
		interrupted.Interrupt()
		Expect(shared.Install(ctx, "lagrig-"+underLoad(rivalled), []byte(rivalHPA))).To(Succeed())

		Eventually(interrupted, 3*time.Minute).Should(gexec.Exit(130))
		Expect(result("interrupted")).To(And(HaveField("Verdict", record.Inconclusive), HaveField("Ledger.Produced", BeNumerically(">", 0))))
		Eventually(rivalled, 3*time.Minute).Should(gexec.Exit(3))
		Expect(rivalled.Err).To(gbytes.Say("HorizontalPodAutoscaler rival also scales"))
		for name, run := range map[string]*gexec.Session{"first": first, "second": second} {
			Eventually(run, 4*time.Minute).Should(gexec.Exit(0))
			Expect(result(name).Autoscaler).To(Equal("keda"))
			expectPassedAndBalanced(result(name), 3000)
		}
		Expect(inventory(ctx, admin)).To(Equal(before))
		Expect(offsetsOf(ctx, admin, shop)).To(Equal(offsets))
	})

	It("lists and removes what a killed run left", func(ctx context.Context) {
		offsets := offsetsOf(ctx, admin, shop)
		killed := start("killed")
		id := underLoad(killed)
		killed.Kill()
		Expect(inventory(ctx, admin)).To(ContainElements("namespace lagrig-"+id, "topic lagrig-"+id))

		list := lagrig("clean", "--context", "admin", "--brokers", shared.Kafka.HostAddr)
		Eventually(list, time.Minute).Should(gexec.Exit(0))
		Expect(list.Out).To(gbytes.Say(id + "  namespace lagrig-" + id + ".*topics "))
		Eventually(lagrig("clean", "--context", "admin", id), 4*time.Minute).Should(gexec.Exit(0))
		Expect(inventory(ctx, admin)).To(Equal(before))
		Expect(offsetsOf(ctx, admin, shop)).To(Equal(offsets))
	})
})

func runProgram(path string, args ...string) *gexec.Session {
	GinkgoHelper()
	session, err := gexec.Start(exec.Command(path, args...), GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	return session
}

// serveRegistry starts a registry for lagrig's images, which it builds into dir. The node has no way to this machine's
// loopback, so it is given the same images under the names that they will have there.
func serveRegistry(ctx context.Context, dir string) (repository string) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	DeferCleanup(server.Close)
	repository = server.Listener.Addr().String() + "/team"
	for _, pkg := range []string{"cmd/lagrig", "cmd/worker"} {
		path, image := archive(build(ctx, dir, pkg))
		loaded, err := shared.LoadImage(ctx, path)
		Expect(err).NotTo(HaveOccurred())
		Expect(shared.TagImage(ctx, loaded, image.Ref(repository))).To(Succeed())
	}
	return repository
}

// writeKubeconfig writes one with the contexts admin and reader.
func writeKubeconfig(dir string) string {
	file, err := clientcmd.LoadFromFile(shared.Kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	admin := file.Contexts[file.CurrentContext]
	reader, user := admin.DeepCopy(), file.AuthInfos[admin.AuthInfo].DeepCopy()
	reader.AuthInfo, user.Impersonate = "reader", "reader"
	file.Contexts["admin"], file.Contexts["reader"], file.AuthInfos["reader"] = admin, reader, user
	path := filepath.Join(dir, "kubeconfig")
	Expect(clientcmd.WriteToFile(*file, path)).To(Succeed())
	return path
}

// inventory lists the cluster's namespaces, and the broker's topics and groups.
func inventory(ctx context.Context, admin *kadm.Client) (items []string) {
	GinkgoHelper()
	var namespaces corev1.NamespaceList
	Expect(config.Client().Resources().List(ctx, &namespaces)).To(Succeed())
	for _, namespace := range namespaces.Items {
		items = append(items, "namespace "+namespace.Name)
	}
	topics, err := admin.ListTopics(ctx)
	Expect(err).NotTo(HaveOccurred())
	for _, topic := range topics.Names() {
		items = append(items, "topic "+topic)
	}
	groups, err := admin.ListGroups(ctx)
	Expect(err).NotTo(HaveOccurred())
	for _, group := range groups.Groups() {
		items = append(items, "group "+group)
	}
	slices.Sort(items)
	return items
}

// offsetsOf describes where the user's own topic ends and where its group stands.
func offsetsOf(ctx context.Context, admin *kadm.Client, shop string) string {
	GinkgoHelper()
	ends, err := admin.ListEndOffsets(ctx, shop+"-orders")
	Expect(err).NotTo(HaveOccurred())
	commits, err := admin.FetchOffsets(ctx, shop)
	Expect(err).NotTo(HaveOccurred())
	return fmt.Sprint(ends.Offsets().Sorted(), commits.Offsets().Sorted())
}
