// Package kafkatest gives a test a Kafka broker. By default that is the embedded one. Under the build tag
// "integration" it is Apache Kafka in a container, and a test that cannot start one fails: it never skips.
//
//	func TestMain(m *testing.M) { kafkatest.Main(m) }
//
//	func TestSomething(t *testing.T) {
//		broker := kafkatest.Shared(t)
//		topic, group := broker.Topic(t, 4), kafkatest.Name(t)
//		client := broker.Client(t, kgo.ConsumeTopics(topic), kgo.ConsumerGroup(group))
package kafkatest

import (
	"context"
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// patience is how long a broker may take to start or stop on a busy machine.
const patience = 4 * time.Minute

// The build tag changes both of these.
var (
	// Real reports whether brokers are Apache Kafka.
	Real   = false
	launch = launchEmbedded
)

// Config describes Apache Kafka. The embedded broker takes none of it.
type Config struct {
	// Protocols lists further listeners, of SSL, SASL_PLAINTEXT and SASL_SSL. Each is named after its protocol, so its
	// own settings start with, for example, "listener.name.sasl_ssl.".
	Protocols []string
	// Settings are added to server.properties. group.initial.rebalance.delay.ms is 0 unless it is set here.
	Settings map[string]string
	// Files are put into the container, by absolute path, before the broker starts.
	Files map[string][]byte
}

// server is a broker of either kind.
type server interface {
	// addrs returns the address of each listener, by protocol.
	addrs() map[string]string
	stop(ctx context.Context) error
	resume(ctx context.Context) error
	remove() error
}

// Broker is a running broker with one node. Topics are not created automatically.
type Broker struct {
	// Addr is the host and port of the plaintext listener.
	Addr string
	// Listeners holds the address of each of Config.Protocols.
	Listeners map[string]string

	server server
}

func newBroker(config Config) (*Broker, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s, err := launch(ctx, config)
	if err != nil {
		return nil, err
	}
	return &Broker{s.addrs()["PLAINTEXT"], s.addrs(), s}, nil
}

// shared starts the test binary's broker on first use. Main sets it.
var shared func() (*Broker, error)

// Main runs a package's tests, and then removes the shared broker. Call it from TestMain.
func Main(m *testing.M) {
	var started *Broker
	shared = sync.OnceValues(func() (_ *Broker, err error) {
		started, err = newBroker(Config{})
		return started, err
	})
	m.Run()
	if started != nil {
		if err := started.server.remove(); err != nil {
			panic(fmt.Errorf("remove the shared broker: %w", err))
		}
	}
}

// Shared returns the one broker of this test binary. Tests keep apart by using Topic and Name.
func Shared(t testing.TB) *Broker {
	t.Helper()
	if shared == nil {
		t.Fatal("kafkatest.Shared needs: func TestMain(m *testing.M) { kafkatest.Main(m) }")
	}
	b, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// Private is a broker that belongs to one test, which may therefore stop it.
type Private struct{ *Broker }

// Start starts a broker that lasts as long as the test. Apache Kafka takes some seconds, so prefer Shared.
func Start(t testing.TB, config Config) Private {
	t.Helper()
	b, err := newBroker(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.server.remove(); err != nil {
			t.Error(err)
		}
	})
	return Private{b}
}

// Stop shuts the broker down, and returns once it has dropped its connections.
func (p Private) Stop(t testing.TB) {
	t.Helper()
	must(t, p.server.stop)
}

// Resume brings a stopped broker back at the same address, with its records and offsets.
func (p Private) Resume(t testing.TB) {
	t.Helper()
	must(t, p.server.resume)
}

// Client returns a client of the broker, which is closed when the test ends.
func (b *Broker) Client(t testing.TB, opts ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append([]kgo.Opt{kgo.SeedBrokers(b.Addr)}, opts...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

// Topic creates a topic with a name of its own, and returns that name once every partition answers.
func (b *Broker) Topic(t testing.TB, partitions int32) string {
	t.Helper()
	name := Name(t)
	admin := kadm.NewClient(b.Client(t, kgo.MetadataMinAge(10*time.Millisecond)))
	must(t, func(ctx context.Context) error {
		if _, err := admin.CreateTopic(ctx, partitions, 1, nil, name); err != nil {
			return fmt.Errorf("create topic %s: %w", name, err)
		}
		for { // Kafka acknowledges a topic before its partitions have leaders.
			ends, err := admin.ListEndOffsets(ctx, name)
			if err == nil && ends.Error() == nil && len(ends[name]) == int(partitions) {
				return nil
			}
			if ctx.Err() != nil {
				return fmt.Errorf("topic %s does not answer: %v: %w", name, ends, err)
			}
			time.Sleep(20 * time.Millisecond)
		}
	})
	return name
}

var (
	names      atomic.Int64
	notInTopic = regexp.MustCompile(`[^a-zA-Z0-9]+`)
)

// Name returns a name for a topic or a group, which no other call in this test binary returns.
func Name(t testing.TB) string {
	return fmt.Sprintf("%.100s-%d", notInTopic.ReplaceAllString(t.Name(), "-"), names.Add(1))
}

func must(t testing.TB, work func(context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if err := work(ctx); err != nil {
		t.Fatal(err)
	}
}
