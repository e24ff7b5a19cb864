//go:build integration && setups

package setups

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/e2e/matchers"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/embedded"
)

var out = cmp.Or(os.Getenv("LAGRIG_OUT"), filepath.Join("..", "..", "lagrig-out", "setups"))

// playOn plays a scenario with real group consumers on a real broker, and expects it to pass.
func playOn(t *testing.T, broker *kafkaconn.Settings, name string) *record.Run {
	g, run := expecting(t), play(t, name, embedded.Environment{Broker: broker}, 1)
	t.Log("ready replicas:", run.Replicas.Ready)
	g.Expect(reports.Write(filepath.Join(out, reports.Folder(run.Scenario)), reports.Result{Run: run})).Error().NotTo(HaveOccurred())
	g.Expect(run).To(matchers.HavePassed())
	return run
}

func pipelineOnKafka(t *testing.T, kafka securedKafka) {
	runs := map[string]*record.Run{}
	var playing sync.WaitGroup
	var mu sync.Mutex
	for _, name := range pipeline {
		playing.Go(func() {
			t.Run(filepath.Base(name), func(t *testing.T) {
				run := playOn(t, &kafkaconn.Settings{Brokers: []string{kafka.Addr}}, name)
				mu.Lock()
				defer mu.Unlock()
				runs[name] = run
			})
		})
	}
	playing.Wait()
	g := expecting(t)
	g.Expect(len(runs)).To(Equal(len(pipeline)), "the runs that passed")
	g.Expect(reports.WriteComparison(filepath.Join(out, "pipeline"), comparePipeline(g, runs))).Error().NotTo(HaveOccurred())
}

// The legacy manifests are converted as "lagrig check --convert" does. Only the address and the authority differ.
func eventHubsManifests(t *testing.T, kafka securedKafka, c cluster) {
	legacy := written(t, "event-hubs/deploy.yaml",
		"your-namespace.servicebus.windows.net:9093", kafka.secured,
		"stringData:\n", "stringData:\n  ca: "+strconv.Quote(kafka.ca)+"\n",
		"secretTargetRef:\n", "secretTargetRef:\n    - {parameter: ca, name: event-hubs, key: ca}\n")
	var converted strings.Builder
	expecting(t).Expect(check.WriteConverted(&converted, manifest.Read(strings.NewReader(legacy), manifest.Stdin))).To(Succeed())
	documents := strings.Split(legacy, "---\n")
	secret, workload := documents[0], documents[2]

	topic := kafka.newTopic(t, "telemetry", 5)
	d := c.deploy(t, "telemetry", secret, workload, converted.String())
	d.Eventually(d.replicas).Should(BeZero())
	topic.produce(1000)
	d.Eventually(d.replicas).Should(Equal(5))
	topic.commitAll("$Default")
	d.Consistently(d.replicas, 80*time.Second).Should(Equal(5), "the cooldown of 100 s began at most 15 s before the commit")
	d.Eventually(d.replicas).Should(BeZero())
	t.Log("replicas:", d.counts)
}

func rareMessagesManifests(t *testing.T, kafka securedKafka, c cluster) {
	topic := kafka.newTopic(t, "export-requests", 3)
	d := c.deploy(t, "exporter", written(t, "platform/rare-messages-deploy.yaml",
		"kafka.example:9093", kafka.secured, "your-ca-certificate", strconv.Quote(kafka.ca)))
	d.Eventually(d.replicas).Should(BeZero())
	topic.produce(1)
	d.Eventually(d.replicas).Should(Equal(1))
	topic.commitAll("exporter")
	d.Eventually(d.replicas).Should(BeZero())
	t.Log("replicas:", d.counts)
}

// topic is one with the very name that a manifest gives.
type topic struct {
	*WithT
	t      *testing.T
	name   string
	client *kgo.Client
}

func (k securedKafka) newTopic(t *testing.T, name string, partitions int32) topic {
	client := k.Client(t, kgo.DefaultProduceTopic(name), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	created := topic{expecting(t), t, name, client}
	created.Expect(kadm.NewClient(client).CreateTopic(t.Context(), partitions, 1, nil, name)).Error().NotTo(HaveOccurred())
	return created
}

func (t topic) produce(count int) {
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = kgo.StringRecord("{}")
	}
	t.Expect(t.client.ProduceSync(t.t.Context(), records...).FirstErr()).To(Succeed())
}

func (t topic) commitAll(group string) {
	admin := kadm.NewClient(t.client)
	ends, err := admin.ListEndOffsets(t.t.Context(), t.name)
	t.Expect(ends.Error(), err).To(Succeed())
	t.Expect(admin.CommitAllOffsets(t.t.Context(), group, ends.Offsets())).To(Succeed())
}
