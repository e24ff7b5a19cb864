package loadgen_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkatest"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

func TestRecordsCarryTheirScheduledTimeAndGoRoundRobin(t *testing.T) {
	t.Parallel()
	config := newTopic(t, kafkatest.Shared(t))
	summary := run(t, loadgen.Spec{Rate: "0:100ms,200:200ms,0:100ms", Template: `{"n":{{seq}}}`}, config)
	if summary.Scheduled != 40 || summary.Acknowledged != 40 || summary.Seconds < 0.4 || summary.Histogram.Count() != 40 {
		t.Fatalf("got %+v", summary.Figures)
	}
	var bytes int64
	for _, r := range readBack(t, config, 40) {
		n := r.Offset*4 + int64(r.Partition)
		at := summary.Start.Add(100*time.Millisecond + time.Duration(n)*5*time.Millisecond)
		if string(r.Value) != fmt.Sprintf(`{"n":%d}`, n) || !r.Timestamp.Equal(at) {
			t.Errorf("record %d is %s at %v, want it at %v", n, r.Value, r.Timestamp, at)
		}
		bytes += int64(len(r.Value))
	}
	if summary.Bytes != bytes {
		t.Errorf("reported %d bytes, sent %d", summary.Bytes, bytes)
	}
}

func TestShardsTogetherSendWhatOneGeneratorDoes(t *testing.T) {
	t.Parallel()
	spec := loadgen.Spec{Rate: "0..20k:300ms", Arrivals: "poisson", Keys: "zipf:100", Template: `{"n":{{seq}},"id":"{{uuid}}"}`}
	send := func(shards int64) (records []string) {
		config := newTopic(t, kafkatest.Shared(t))
		config.Producer.BufferBytes = 1 // Chunks are reused many times.
		start := time.Now()
		for index := range shards {
			config.Shard = timetable.Shard{Index: index, Count: shards}
			if _, err := connect(t, spec, config).Run(t.Context(), start); err != nil {
				t.Fatal(err)
			}
		}
		for _, r := range readBack(t, config, 3000) {
			records = append(records, fmt.Sprintf("%s %s %d %d", r.Value, r.Key, r.Partition, r.Timestamp.UnixMilli()-start.UnixMilli()))
		}
		return slices.Sorted(slices.Values(records))
	}
	if one, three := send(1), send(3); !slices.Equal(one, three) || len(slices.Compact(one)) != 3000 {
		t.Errorf("one generator sent %d records, three sent %d, and they differ or repeat", len(one), len(three))
	}
}

func TestARefusalOfTheFirstRecordsBlamesTheEnvironment(t *testing.T) {
	t.Parallel()
	config := newTopic(t, kafkatest.Shared(t))
	_, err := connect(t, loadgen.Spec{Rate: "5", Size: 2 << 20}, config).Run(t.Context(), time.Time{})
	if exit.CodeOf(err) != exit.Environment || !strings.Contains(err.Error(), kerr.MessageTooLarge.Message) {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptedRunSettlesWhatItSent(t *testing.T) {
	t.Parallel()
	config := newTopic(t, kafkatest.Shared(t))
	ctx, interrupt := context.WithCancel(t.Context())
	g := connect(t, loadgen.Spec{Rate: "1k"}, config)
	result := inBackground(ctx, g)
	await(t, g, "acknowledged", func(f loadgen.Figures) bool { return f.Acknowledged > 0 })
	interrupt()
	if summary, err := result(); !errors.Is(err, context.Canceled) || !summary.Interrupted || summary.Acknowledged != summary.Sent {
		t.Errorf("got %+v, %v", summary.Figures, err)
	}
}

func TestATopicIsCreatedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	b, config := startBroker(t, broker.Config{Extra: []kfake.Opt{kfake.AllowAutoTopicCreation()}})
	config.Topic, config.Count = "new", 1000
	spec := loadgen.Spec{Rate: "max"}
	load, _ := spec.Compile("")
	if _, err := loadgen.Connect(t.Context(), load, config); !errors.Is(err, loadgen.ErrNoTopic) || b.Cluster().TopicInfo("new") != nil {
		t.Fatalf("got %v", err)
	}
	config.CreatePartitions = 3
	if summary := run(t, spec, config); summary.Acknowledged != 1000 || len(b.Cluster().PartitionInfos("new")) != 3 {
		t.Errorf("got %+v", summary.Figures)
	}
}

func TestKeysLandWhereJavaPutsThem(t *testing.T) {
	t.Parallel()
	config := newTopic(t, kafkatest.Shared(t))
	run(t, loadgen.Spec{Rate: "100k:10ms", Keys: "uniform:8", Headers: map[string]string{"tenant": "eu"}}, config)
	// Utils.toPositive(Utils.murmur2(key)) % 4 in kafka-clients 4.1.1.
	java := map[string]int32{"key-0": 1, "key-1": 0, "key-2": 2, "key-3": 3, "key-4": 1, "key-5": 0, "key-6": 0, "key-7": 3}
	for _, r := range readBack(t, config, 1000) {
		if r.Partition != java[string(r.Key)] || len(r.Headers) != 1 || string(r.Headers[0].Value) != "eu" {
			t.Fatalf("%s is on partition %d with headers %v", r.Key, r.Partition, r.Headers)
		}
	}
}

func TestABrokerThatIsStoppedAndComesBackLosesNothing(t *testing.T) {
	t.Parallel()
	outage, kafka := time.Second, kafkatest.Start(t, kafkatest.Config{})
	if kafkatest.Real {
		outage = 10 * time.Second
	}
	config := newTopic(t, kafka.Broker)
	config.Producer.DeliveryTimeout = 5 * time.Minute
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	g := connect(t, loadgen.Spec{Rate: "500", Template: "{{seq}}"}, config)
	result := inBackground(ctx, g)
	await(t, g, "acknowledged", func(f loadgen.Figures) bool { return f.Acknowledged > 0 })
	kafka.Stop(t)
	time.Sleep(outage)
	kafka.Resume(t)
	due := g.Figures().Scheduled
	await(t, g, "caught up", func(f loadgen.Figures) bool { return f.Acknowledged > due && f.BehindSeconds < 0.5 })
	interrupt()

	summary, _ := result()
	if summary.Failed > 0 || summary.Latency.Max < 0.9*float64(outage.Milliseconds()) {
		t.Errorf("got %+v with latency %+v", summary.Figures, summary.Latency)
	}
	records, distinct := readBack(t, config, summary.Acknowledged), map[string]bool{}
	for _, r := range records {
		distinct[string(r.Value)] = true
	}
	if len(distinct) != len(records) || int64(len(records)) != summary.Sent {
		t.Errorf("sent %d records, read %d, of which %d differ", summary.Sent, len(records), len(distinct))
	}
	t.Logf("%d records, %+v ms, cause %q", len(records), *summary.Latency, summary.BehindCause)
}

func TestBatchesKeepToTheTopicsLimit(t *testing.T) {
	t.Parallel()
	kafka := kafkatest.Shared(t)
	config := loadgen.Config{Client: []kgo.Opt{kgo.SeedBrokers(kafka.Addr)}, Topic: kafkatest.Name(t), Count: 2000}
	if _, err := kadm.NewClient(kafka.Client(t)).CreateTopic(t.Context(), 1, 1, map[string]*string{"max.message.bytes": new("10000")}, config.Topic); err != nil {
		t.Fatal(err)
	}
	if summary := run(t, loadgen.Spec{Rate: "max"}, config); summary.Acknowledged != 2000 {
		t.Errorf("got %+v", summary.Figures)
	}
}
