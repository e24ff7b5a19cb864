package loadgen_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

const topic = "orders"

func startBroker(t testing.TB, config broker.Config) (*broker.Broker, loadgen.Config) {
	t.Helper()
	config.Topics = []broker.Topic{{Name: topic, Partitions: 4}}
	b, err := broker.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b, loadgen.Config{Client: []kgo.Opt{kgo.SeedBrokers(b.Addr())}, Topic: topic, Seed: 1}
}

func connect(t testing.TB, spec loadgen.Spec, config loadgen.Config) *loadgen.Generator {
	t.Helper()
	load, err := spec.Compile("")
	if err != nil {
		t.Fatal(err)
	}
	generator, err := loadgen.Connect(t.Context(), load, config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(generator.Close)
	return generator
}

func run(t *testing.T, spec loadgen.Spec, config loadgen.Config) loadgen.Summary {
	t.Helper()
	summary, err := connect(t, spec, config).Run(t.Context(), time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func readBack(t *testing.T, config loadgen.Config, count int64) []*kgo.Record {
	t.Helper()
	client, err := kgo.NewClient(append(slices.Clone(config.Client), kgo.ConsumeTopics(config.Topic))...)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var records []*kgo.Record
	for int64(len(records)) < count {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			t.Fatalf("after %d of %d records: %v", len(records), count, err)
		}
		records = append(records, fetches.Records()...)
	}
	return records
}

// stall holds back the broker's answers to produce requests until release is called.
func stall(b *broker.Broker) (release func()) {
	released := make(chan struct{})
	b.Cluster().ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		b.Cluster().SleepControl(func() { <-released })
		return nil, nil, false
	})
	return sync.OnceFunc(func() { close(released) })
}

func await(t *testing.T, g *loadgen.Generator, what string, done func(loadgen.Figures) bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(g.Figures()); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never %s: %+v", what, g.Figures())
		}
	}
}

// inBackground starts a run, and returns a function that waits for its result.
func inBackground(ctx context.Context, g *loadgen.Generator) func() (loadgen.Summary, error) {
	wait := sync.OnceValues(func() (loadgen.Summary, error) { return g.Run(ctx, time.Time{}) })
	go wait() //nolint:errcheck // The caller gets it.
	return wait
}

func TestRecordsCarryTheirScheduledTimeAndGoRoundRobin(t *testing.T) {
	t.Parallel()
	_, config := startBroker(t, broker.Config{})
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
		_, config := startBroker(t, broker.Config{})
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

func TestAStalledBrokerShiftsNothingAndShowsInTheLatency(t *testing.T) {
	t.Parallel()
	b, config := startBroker(t, broker.Config{Discard: true})
	config.Producer.BufferBytes = 1
	release := stall(b)
	defer release()
	g := connect(t, loadgen.Spec{Rate: "5k:1s"}, config)
	result := inBackground(t.Context(), g)
	await(t, g, "behind", func(f loadgen.Figures) bool { return f.BehindSeconds > 1.5 })
	if f := g.Figures(); f.Scheduled != 5000 || f.Sent > 1024 || f.Acknowledged != 0 {
		t.Errorf("during the stall, want all scheduled and a bounded number sent: %+v", f)
	}
	release()
	summary, err := result()
	if err != nil || summary.Acknowledged != 5000 || summary.Latency.Max < 1500 || summary.Latency.P50 < 1000 {
		t.Errorf("got %+v, %+v, %v", summary.Figures, summary.Latency, err)
	}
	summary.BehindLimitSeconds = 1
	if err := summary.Verdict(); exit.CodeOf(err) != exit.Failed || !strings.Contains(err.Error(), "missed the rate") {
		t.Errorf("with a limit of 1s, got %v", err)
	}
}

func TestAQuotaIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	b, config := startBroker(t, broker.Config{})
	b.Cluster().ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Cluster().KeepControl()
		req := request.(*kmsg.ProduceRequest)
		resp := req.ResponseKind().(*kmsg.ProduceResponse)
		resp.ThrottleMillis = 1000
		resp.Topics = []kmsg.ProduceResponseTopic{{Topic: topic, TopicID: req.Topics[0].TopicID}}
		for _, p := range req.Topics[0].Partitions {
			resp.Topics[0].Partitions = append(resp.Topics[0].Partitions, kmsg.ProduceResponseTopicPartition{Partition: p.Partition})
		}
		return resp, nil, true
	})
	config.Producer.NoIdempotence = true
	if summary := run(t, loadgen.Spec{Rate: "100:3s"}, config); summary.BehindCause != loadgen.Quota || summary.ThrottledSeconds < 1 {
		t.Errorf("got %+v", summary.Figures)
	}
}

func TestABrokerThatComesBackLosesNothing(t *testing.T) {
	t.Parallel()
	stored := []kfake.Opt{kfake.DataDir(t.TempDir())}
	b, config := startBroker(t, broker.Config{Extra: stored})
	g := connect(t, loadgen.Spec{Rate: "200:2s"}, config)
	result := inBackground(t.Context(), g)
	await(t, g, "acknowledged", func(f loadgen.Figures) bool { return f.Acknowledged > 0 })
	address := b.Addr()
	port := int(netip.MustParseAddrPort(address).Port())
	b.Close()
	// A proxy in front of a broker that is down accepts connections, and closes them.
	proxy, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		for conn, err := proxy.Accept(); err == nil; conn, err = proxy.Accept() {
			conn.Close()
		}
	}()
	await(t, g, "behind", func(f loadgen.Figures) bool { return f.BehindSeconds > 3 || f.Acknowledged+f.Failed == 400 })
	proxy.Close()
	back, err := broker.Start(broker.Config{Port: port, Extra: stored})
	if err != nil {
		t.Fatal(err)
	}
	defer back.Close()
	if summary, err := result(); err != nil || summary.Acknowledged != 400 || len(readBack(t, config, 400)) != 400 {
		t.Errorf("got %+v, %v", summary.Figures, err)
	}
}

func TestABrokerThatStaysAwayFailsTheRunAfterTheDeliveryTimeout(t *testing.T) {
	t.Parallel()
	b, config := startBroker(t, broker.Config{})
	config.Producer.DeliveryTimeout = 3 * time.Second
	g := connect(t, loadgen.Spec{Rate: "100"}, config)
	result := inBackground(t.Context(), g)
	await(t, g, "acknowledged", func(f loadgen.Figures) bool { return f.Acknowledged > 0 })
	b.Close()
	summary, err := result()
	if exit.CodeOf(err) != exit.Failed || summary.Failed == 0 || summary.Sent != summary.Acknowledged+summary.Failed {
		t.Errorf("got %+v, %v", summary.Figures, err)
	}
}

func TestARefusalOfTheFirstRecordsBlamesTheEnvironment(t *testing.T) {
	t.Parallel()
	_, config := startBroker(t, broker.Config{})
	_, err := connect(t, loadgen.Spec{Rate: "5", Size: 2 << 20}, config).Run(t.Context(), time.Time{})
	if exit.CodeOf(err) != exit.Environment || !strings.Contains(err.Error(), kerr.MessageTooLarge.Message) {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptedRunSettlesWhatItSent(t *testing.T) {
	t.Parallel()
	_, config := startBroker(t, broker.Config{Discard: true})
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
