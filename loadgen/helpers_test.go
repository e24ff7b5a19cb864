package loadgen_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/kafkatest"
	"github.com/lagrig/lagrig/loadgen"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

// newTopic returns the configuration for a new topic of four partitions.
func newTopic(t *testing.T, b *kafkatest.Broker) loadgen.Config {
	return loadgen.Config{Client: []kgo.Opt{kgo.SeedBrokers(b.Addr)}, Topic: b.Topic(t, 4), Seed: 1}
}

const topic = "orders"

// startBroker starts an embedded broker, for a test that needs its hooks.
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
