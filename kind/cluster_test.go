//go:build cluster

package kind_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind"
	"github.com/lagrig/lagrig/kind/engine"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/kind/program"
)

// TestLifeCycle is one story, because each cluster costs most of a minute.
func TestLifeCycle(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	usersKubeconfig := filepath.Join(t.TempDir(), "config")
	t.Setenv("KUBECONFIG", usersKubeconfig)
	options := kind.Options{Name: "lagrig-life-cycle", Progress: t.Output()}
	g.Expect(kind.Down(ctx, options)).To(Succeed())
	t.Cleanup(func() { g.Expect(kind.Down(context.Background(), options)).To(Succeed()) })

	var clusters [2]*kind.Cluster
	var ups errgroup.Group
	for i := range clusters {
		ups.Go(func() (err error) { clusters[i], err = kind.Up(ctx, options); return err })
	}
	g.Expect(ups.Wait()).To(Succeed())
	c := clusters[0]
	g.Expect(clusters[1].RESTConfig().CAData).To(Equal(c.RESTConfig().CAData), "concurrent calls share one cluster")
	g.Expect(clusters[1].Info).To(Equal(c.Info))

	t.Run("a pod produces what the host then counts", func(t *testing.T) { testPodReachesKafka(t, c) })
	t.Run("a user's image is loaded, and its crash is explained", func(t *testing.T) { testUsersImage(t, c) })
	t.Run("a private broker stops alone", func(t *testing.T) { testPrivateKafka(t, c) })

	containers := engine.Engine(c.Info.Engine)
	g.Expect(containers.Run(ctx, "kill", c.Name()+"-control-plane")).Error().NotTo(HaveOccurred())
	replaced, err := kind.Up(ctx, options)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(replaced.RESTConfig().CAData).NotTo(Equal(c.RESTConfig().CAData), "a killed cluster is replaced")

	g.Expect(replaced.Delete(ctx)).To(Succeed())
	g.Expect(containers.Run(ctx, "ps", "--all", "--quiet", "--filter=name="+c.Name())).To(BeEmpty())
	g.Expect(c.Kubeconfig).NotTo(BeAnExistingFile())
	g.Expect(usersKubeconfig).NotTo(BeAnExistingFile())
}

func testPodReachesKafka(t *testing.T, c *kind.Cluster) {
	g, ctx := NewWithT(t), t.Context()
	admin := adminOf(t, c.Kafka.HostAddr)
	g.Expect(admin.CreateTopic(ctx, 1, 1, nil, "orders")).Error().NotTo(HaveOccurred())
	ref, err := c.LoadProgram(ctx, program.Loadgen)
	g.Expect(err).NotTo(HaveOccurred())
	objects, err := kube.Decode(fmt.Appendf(nil, `
apiVersion: v1
kind: Pod
metadata: {name: loadgen, namespace: elsewhere}
spec:
  restartPolicy: Never
  securityContext: {runAsNonRoot: true}
  containers:
    - {name: loadgen, image: %q, imagePullPolicy: Never, args: [--brokers, %q, --topic, orders, --rate, "100", --count, "25"]}
`, ref, c.Kafka.ClusterAddr()))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.Apply(ctx, "default", objects...)).To(Succeed())
	g.Eventually(endOffset, kube.WaitLimit, time.Second).WithArguments(ctx, admin).Should(BeEquivalentTo(25))
}

func testUsersImage(t *testing.T, c *kind.Cluster) {
	g, ctx := NewWithT(t), t.Context()
	_, err := c.LoadImage(ctx, "localhost/no-such-image:1")
	g.Expect(exit.CodeOf(err)).To(Equal(exit.BadInput))
	ref, err := c.LoadImage(ctx, imageInEngine(t))
	g.Expect(err).NotTo(HaveOccurred())
	objects, err := kube.Decode(fmt.Appendf(nil, `
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      containers:
        - name: app
          image: %q
          imagePullPolicy: Never
          command: [sh, -c, "echo last words; exit 7"]
          readinessProbe: {tcpSocket: {port: 1}}
`, ref))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.Apply(ctx, "default", objects...)).To(Succeed())
	g.Eventually(c.Ready, kube.WaitLimit, time.Second).WithArguments(ctx, objects[0]).
		Should(MatchError(ContainSubstring("app exited with 7")))

	dir := t.TempDir()
	g.Eventually(func(g Gomega) { // A log can vanish between two restarts.
		g.Expect(c.CollectLogs(ctx, "default", dir)).To(Succeed())
		logs, _ := filepath.Glob(filepath.Join(dir, "app-*.log"))
		g.Expect(logs).To(ContainElement(WithTransform(os.ReadFile, ContainSubstring("last words"))))
	}, time.Minute, time.Second).Should(Succeed())
	g.Expect(os.ReadFile(filepath.Join(dir, "events.txt"))).To(ContainSubstring("Deployment/app ScalingReplicaSet"))
}

func testPrivateKafka(t *testing.T, c *kind.Cluster) {
	g, ctx := NewWithT(t), t.Context()
	g.Expect(c.Apply(ctx, "", kube.Ref("v1", "Namespace", "", "outage"))).To(Succeed())
	broker, err := c.PrivateKafka(ctx, "outage")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(adminOf(t, broker.HostAddr).CreateTopic(ctx, 1, 1, nil, "orders")).Error().NotTo(HaveOccurred())
	g.Expect(clientOf(t, broker.HostAddr).ProduceSync(ctx, &kgo.Record{Topic: "orders"}).FirstErr()).To(Succeed())

	g.Expect(broker.Stop(ctx)).To(Succeed())
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	g.Expect(clientOf(t, broker.HostAddr).Ping(brief)).NotTo(Succeed())
	g.Expect(clientOf(t, c.Kafka.HostAddr).Ping(ctx)).To(Succeed())

	g.Expect(broker.Start(ctx)).To(Succeed())
	g.Eventually(endOffset, time.Minute, time.Second).WithArguments(ctx, adminOf(t, broker.HostAddr)).Should(BeEquivalentTo(1))
}

func TestAnotherOwnersClusterIsLeftAlone(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	containers, err := engine.Detect(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	options := kind.Options{Name: fmt.Sprintf("not-lagrig-%d", os.Getpid())}
	id, err := containers.Run(ctx, "create", "--name="+options.Name+"-control-plane", "--label=io.x-k8s.kind.cluster="+options.Name, imageInEngine(t))
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(kind.Up(ctx, options)).Error().To(MatchError(ContainSubstring("did not create")))
	g.Expect(kind.Down(ctx, options)).To(MatchError(ContainSubstring("did not create")))
	g.Expect(containers.Run(ctx, "rm", "--volumes", id)).Error().NotTo(HaveOccurred(), "the container is still there")
}

// imageInEngine names an image that has a shell.
func imageInEngine(t *testing.T) string {
	t.Helper()
	env, err := kind.Prepare(t.Context(), kind.Options{}, kind.KafkaImage)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return env["LAGRIG_KAFKA_IMAGE"]
}

func clientOf(t *testing.T, addr string) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(addr))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(client.Close)
	return client
}

func adminOf(t *testing.T, addr string) *kadm.Client { return kadm.NewClient(clientOf(t, addr)) }

func endOffset(ctx context.Context, admin *kadm.Client) (int64, error) {
	ends, err := admin.ListEndOffsets(ctx, "orders")
	return ends["orders"][0].Offset, err
}
