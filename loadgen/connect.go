package loadgen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/exit"
)

const (
	// connectTimeout bounds Connect, and again the wait for the first acknowledgement.
	connectTimeout = 10 * time.Second
	// newTopicGrace is how long a topic that was just created may take to show in a broker's metadata.
	newTopicGrace = 2 * time.Second
	pollInterval  = 200 * time.Millisecond
)

// Connect checks that the cluster answers and has the topic, and opens the connections, so that none of that
// counts as latency later. It gives up after 10 s. The caller must Close the generator.
func Connect(ctx context.Context, load *Load, config Config) (*Generator, error) {
	g := newGenerator(load, config)
	limited, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	topic, err := g.findTopic(limited)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	g.dealer.partitions.Store(int32(max(1, len(topic.leaders))))

	opts := append(config.Producer.options(load, g.sizes, topic.batchLimit),
		kgo.RecordPartitioner(g.dealer), kgo.MaxBufferedRecords(2*g.buffer.capacity()), kgo.WithHooks(g.wire),
		// The settings have just been proven, so a connection that closes at once is a broker down behind a proxy.
		kgo.AlwaysRetryEOF())
	if g.client, err = kgo.NewClient(append(opts, config.Client...)...); err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	g.closeClient = sync.OnceFunc(g.client.Close)

	// A failure here comes up again when sending, where it is retried.
	warmUp, cancel := context.WithTimeout(limited, connectTimeout/3)
	defer cancel()
	_, _, _ = g.client.ProducerID(warmUp)
	slices.Sort(topic.leaders)
	_ = g.client.EnsureProduceConnectionIsOpen(warmUp, slices.Compact(topic.leaders)...)
	return g, nil
}

// findTopic uses a client of its own, which reports wrong settings where the producer would retry.
func (g *Generator) findTopic(ctx context.Context) (topicFacts, error) {
	// The client's own context also ends a handshake with a silent broker, which a request's does not.
	client, err := kgo.NewClient(append(slices.Clone(g.config.Client), kgo.WithHooks(g.wire), kgo.WithContext(ctx), kgo.DisableClientMetrics())...)
	if err != nil {
		return topicFacts{}, exit.BadInput.Wrap(err)
	}
	defer client.Close()
	finder := topicFinder{client, g.config.Topic, g.config.CreatePartitions}
	leaders, err := finder.await(ctx)
	switch {
	case err == nil:
		return topicFacts{leaders, finder.batchLimit(ctx)}, nil
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		err = fmt.Errorf("%w: %q", ErrNoTopic, g.config.Topic)
	case ctx.Err() != nil:
		err = g.wire.explain(fmt.Sprintf("no answer within %v", connectTimeout))
	}
	seeds, _ := client.OptValue(kgo.SeedBrokers).([]string)
	return topicFacts{}, exit.Environment.Errorf("%s: %w", strings.Join(seeds, ","), err)
}
