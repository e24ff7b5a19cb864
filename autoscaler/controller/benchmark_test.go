//go:build integration && linux

package controller_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/prometheus/procfs"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/kafkatest"
)

// These benchmarks measure the lag-autoscaler program as a process of its own. Run them with -benchtime 1x.
var policies = []string{"lag", "rate"}

const (
	groupsPerTopic = 10
	measured       = 20 * time.Second
)

const benchmarkObject = `
apiVersion: lagrig.io/v1alpha1
kind: ScaledObject
metadata: {name: %[1]s, annotations: {lagrig.io/policy: %[2]s}}
spec:
  scaleTargetRef: {name: %[1]s}
  pollingInterval: 1
  triggers: [{type: kafka, metadata: {bootstrapServers: %[3]q, consumerGroup: %[4]s, topic: %[5]s}}]`

// program builds the controller, and returns a function that starts it in the world.
func (w *world) program() (start func() *os.Process) {
	binary, kubeconfig := filepath.Join(w.TempDir(), "lag-autoscaler"), filepath.Join(w.TempDir(), "kubeconfig")
	output, err := exec.CommandContext(w.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, "../../cmd/lag-autoscaler").CombinedOutput()
	w.Expect(err).To(Succeed(), string(output))
	user, err := plane.AddUser(envtest.User{Name: w.serviceAccount()}, nil)
	w.must(err)
	config, err := user.KubeConfig()
	w.must(err)
	w.must(os.WriteFile(kubeconfig, config, 0o600))
	w.options.MetricsAddress = freeAddress(w)
	return func() *os.Process {
		cmd := exec.CommandContext(w.Context(), binary, "--kubeconfig", kubeconfig, "--context", "envtest",
			"--namespace", w.namespace, "--confined", "--metrics-address", w.options.MetricsAddress)
		var log bytes.Buffer
		cmd.Stderr = &log
		w.must(cmd.Start())
		w.Cleanup(func() {
			if err := cmd.Wait(); w.Failed() {
				w.Logf("the controller ended with %v, after logging:\n%s", err, log.Bytes()[max(0, log.Len()-4000):])
			}
		})
		return cmd.Process
	}
}

// BenchmarkObjects serves objects that each have a group of their own, with commits on all 12 partitions of a topic.
func BenchmarkObjects(b *testing.B) {
	kafka := kafkatest.Start(b, kafkatest.Config{})
	for _, policy := range policies {
		for _, objects := range []int{1, 100, 1000} {
			b.Run(fmt.Sprint(policy, "-", objects), func(b *testing.B) { benchmarkObjects(b, kafka.Broker, policy, objects) })
		}
	}
}

func benchmarkObjects(b *testing.B, kafka *kafkatest.Broker, policy string, objects int) {
	w := newWorld(b, true)
	w.populate(kafka, policy, objects)
	process, err := procfs.NewProc(w.program()().Pid)
	w.must(err)
	w.Eventually(func() []*dto.Metric { return w.scrape()["lagrig_ready"].GetMetric() }).WithPolling(3 * time.Second).WithTimeout(3 * patience).Should(
		And(HaveLen(objects), HaveEach(HaveField("GetGauge().GetValue()", 1.0))))
	time.Sleep(measured / 2) // The first statuses are written.

	before, began := w.scrape(), time.Now()
	time.Sleep(measured)
	after, seconds := w.scrape(), time.Since(began).Seconds()
	growth := func(name string, i int) float64 {
		return after[name].GetMetric()[i].GetCounter().GetValue() - before[name].GetMetric()[i].GetCounter().GetValue()
	}
	fewest, failed := math.Inf(1), 0.0
	for i := range objects {
		fewest, failed = min(fewest, growth("lagrig_looks_total", i)), failed+growth("lagrig_failed_looks_total", i)
	}
	status, err := process.NewStatus()
	w.must(err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(fewest/seconds, "fewest-looks/s")
	b.ReportMetric(failed, "failed-looks")
	b.ReportMetric(longestDelay(before, after), "delay-under-s")
	b.ReportMetric(growth("process_cpu_seconds_total", 0)/seconds, "cores")
	b.ReportMetric(float64(status.VmHWM)/1e6, "peak-MB")
	b.ReportMetric(float64(status.RssAnon)/1e6, "anonymous-MB")
}

func (w *world) populate(kafka *kafkatest.Broker, policy string, objects int) {
	admin := kadm.NewClient(kafka.Client(w.TB))
	var (
		group   errgroup.Group
		commits kadm.Offsets
		topic   string
	)
	group.SetLimit(8)
	for i := range objects {
		if i%groupsPerTopic == 0 {
			topic, commits = kafka.Topic(w.TB, 12), nil
			for partition := range int32(12) {
				commits.AddOffset(topic, partition, 0, -1)
			}
		}
		name, topic, commits := fmt.Sprint("worker-", i), topic, commits
		group.Go(func() error {
			if err := w.tryApply(workloadObject, "Deployment", name, 0, ""); err != nil {
				return err
			}
			if err := admin.CommitAllOffsets(w.Context(), w.namespace+name, commits); err != nil {
				return err
			}
			return w.tryApply(benchmarkObject+"\n  minReplicaCount: 1", name, policy, kafka.Addr, w.namespace+name, topic)
		})
	}
	w.must(group.Wait())
}

type families = map[string]*dto.MetricFamily

// scrape returns nothing until the server is up.
func (w *world) scrape() families {
	text, _ := fetch(w.options.MetricsAddress + "/metrics")()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	parsed, err := parser.TextToMetricFamilies(strings.NewReader(text))
	w.must(err)
	return parsed
}

// longestDelay is the upper bound of the highest bucket that a look fell in between two scrapes.
func longestDelay(before, after families) float64 {
	const name = "lagrig_look_delay_seconds"
	from, to := before[name].GetMetric()[0].GetHistogram(), after[name].GetMetric()[0].GetHistogram()
	for i, bucket := range to.GetBucket() {
		if bucket.GetCumulativeCount()-from.GetBucket()[i].GetCumulativeCount() == to.GetSampleCount()-from.GetSampleCount() {
			return bucket.GetUpperBound()
		}
	}
	return math.Inf(1)
}

// BenchmarkKill kills the controller half way up a burst that goes on spreading, and starts another at once, as a kubelet does.
func BenchmarkKill(b *testing.B) {
	for _, policy := range policies {
		b.Run(policy, func(b *testing.B) { benchmarkKill(b, policy) })
	}
}

func benchmarkKill(b *testing.B, policy string) {
	w := newWorld(b, true)
	orders := w.newTopic(broker.Config{}, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	w.workload("Deployment", "worker", 0, "")
	w.apply(benchmarkObject, "worker", policy, orders.Addr(), "workers", "orders")
	start, replicas := w.program(), w.replicas("worker")
	first := start()
	orders.produceOn(0, 1, 2, 3, 4)
	w.Eventually(replicas).Should(BeNumerically(">", 1))

	w.must(first.Kill())
	killed, held := time.Now(), replicas()
	start()
	orders.produceOn(5, 6, 7, 8, 9, 10, 11)
	lowest := held
	w.Eventually(func() int { lowest = min(lowest, replicas()); return replicas() }).Should(BeNumerically(">", held))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(time.Since(killed).Seconds(), "s-to-resume")
	b.ReportMetric(float64(held-lowest), "replicas-lost")
}

func (t *topic) produceOn(partitions ...int32) {
	var records []*kgo.Record
	for i := range 500 * len(partitions) {
		records = append(records, &kgo.Record{Topic: "orders", Partition: partitions[i%len(partitions)]})
	}
	t.w.must(t.client.ProduceSync(t.w.Context(), records...).FirstErr())
}
