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

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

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
	leaders, err := g.findTopic(limited)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	g.dealer.partitions.Store(int32(max(1, len(leaders))))

	opts := append(config.Producer.options(load, g.sizes),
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
	slices.Sort(leaders)
	_ = g.client.EnsureProduceConnectionIsOpen(warmUp, slices.Compact(leaders)...)
	return g, nil
}

// findTopic returns the leader of each of the topic's partitions. It uses a client of its own, which reports wrong
// settings where the producer would retry.
func (g *Generator) findTopic(ctx context.Context) ([]int32, error) {
	// The client's own context also ends a handshake with a silent broker, which a request's does not.
	client, err := kgo.NewClient(append(slices.Clone(g.config.Client), kgo.WithHooks(g.wire), kgo.WithContext(ctx), kgo.DisableClientMetrics())...)
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	defer client.Close()
	leaders, err := topicFinder{client, g.config.Topic, g.config.CreatePartitions}.await(ctx)
	switch {
	case err == nil:
		return leaders, nil
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		err = fmt.Errorf("%w: %q", ErrNoTopic, g.config.Topic)
	case ctx.Err() != nil:
		err = g.wire.explain(fmt.Sprintf("no answer within %v", connectTimeout))
	}
	seeds, _ := client.OptValue(kgo.SeedBrokers).([]string)
	return nil, exit.Environment.Errorf("%s: %w", strings.Join(seeds, ","), err)
}

// ErrNoTopic means that the topic is missing, and the configuration does not ask to create it.
var ErrNoTopic = errors.New("the topic does not exist")

type topicFinder struct {
	client *kgo.Client
	topic  string
	// partitions, if above zero, is what a missing topic is created with.
	partitions int32
}

func (f topicFinder) await(ctx context.Context) ([]int32, error) {
	create := f.partitions > 0
	giveUp := time.Now().Add(newTopicGrace)
	for {
		leaders, err := f.leaders(ctx)
		missing := errors.Is(err, kerr.UnknownTopicOrPartition)
		switch {
		case missing && create:
			if err := f.create(ctx); err != nil {
				return nil, fmt.Errorf("create topic %q: %w", f.topic, err)
			}
			create, giveUp = false, time.Now().Add(connectTimeout/2)
		case !kerr.IsRetriable(err) || missing && time.Now().After(giveUp):
			return leaders, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(pollInterval):
		}
	}
}

func (f topicFinder) leaders(ctx context.Context) ([]int32, error) {
	// Unlike most clients' metadata requests, this one never creates the topic.
	req := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &f.topic}}}
	resp, err := req.RequestWith(ctx, f.client)
	if err != nil {
		return nil, err
	}
	var leaders []int32
	for _, topic := range resp.Topics {
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			return nil, fmt.Errorf("topic %q: %w", f.topic, err)
		}
		for _, partition := range topic.Partitions {
			leaders = append(leaders, partition.Leader)
		}
	}
	return leaders, nil
}

func (f topicFinder) create(ctx context.Context) error {
	const brokerDefault = -1
	_, err := kadm.NewClient(f.client).CreateTopic(ctx, f.partitions, brokerDefault, nil, f.topic)
	if errors.Is(err, kerr.TopicAlreadyExists) { // Another shard was faster.
		return nil
	}
	return err
}
