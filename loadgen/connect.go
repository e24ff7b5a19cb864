package loadgen

import (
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
	pollInterval  = 100 * time.Millisecond
)

// Connect checks that the cluster answers and has the topic, and opens the connections, so that none of that
// counts as latency later. It gives up after 10 s. The caller must Close the generator.
func Connect(ctx context.Context, load *Load, config Config) (*Generator, error) {
	g := newGenerator(load, config)
	opts := append(config.Producer.options(load, g.sizes),
		kgo.RecordPartitioner(g.dealer), kgo.MaxBufferedRecords(2*g.buffer.capacity()), kgo.WithHooks(g.wire))
	client, err := kgo.NewClient(append(opts, config.Client...)...)
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	g.client, g.closeClient = client, sync.OnceFunc(client.Close)

	limited, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	// Closing ends a handshake with a silent broker, which the context alone does not.
	stop := context.AfterFunc(limited, g.Close)
	err = g.prepare(limited)
	if stop() && err == nil {
		return g, nil
	}
	g.Close()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if limited.Err() != nil {
		err = g.wire.explain(fmt.Sprintf("no answer within %v", connectTimeout))
	}
	seeds, _ := client.OptValue(kgo.SeedBrokers).([]string)
	return nil, exit.Environment.Errorf("%s: %w", strings.Join(seeds, ","), err)
}

func (g *Generator) prepare(ctx context.Context) error {
	leaders, err := g.awaitTopic(ctx)
	if errors.Is(err, kerr.UnknownTopicOrPartition) {
		return fmt.Errorf("%w: %q", ErrNoTopic, g.config.Topic)
	} else if err != nil {
		return err
	}
	g.dealer.partitions.Store(int32(max(1, len(leaders))))
	slices.Sort(leaders)
	// A failure here comes up again when sending, where it is retried.
	warmUp, cancel := context.WithTimeout(ctx, connectTimeout/3)
	defer cancel()
	_, _, _ = g.client.ProducerID(warmUp)
	_ = g.client.EnsureProduceConnectionIsOpen(warmUp, slices.Compact(leaders)...)
	return nil
}

// ErrNoTopic means that the topic is missing, and the configuration does not ask to create it.
var ErrNoTopic = errors.New("the topic does not exist")

// awaitTopic returns the leader of each of the topic's partitions.
func (g *Generator) awaitTopic(ctx context.Context) ([]int32, error) {
	create := g.config.CreatePartitions > 0
	giveUp := time.Now().Add(newTopicGrace)
	for {
		leaders, err := g.leaders(ctx)
		missing := errors.Is(err, kerr.UnknownTopicOrPartition)
		switch {
		case missing && create:
			if err := g.createTopic(ctx); err != nil {
				return nil, fmt.Errorf("create topic %q: %w", g.config.Topic, err)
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

func (g *Generator) leaders(ctx context.Context) ([]int32, error) {
	// Unlike most clients' metadata requests, this one never creates the topic.
	req := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &g.config.Topic}}}
	resp, err := req.RequestWith(ctx, g.client)
	if err != nil {
		return nil, err
	}
	var leaders []int32
	for _, topic := range resp.Topics {
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			return nil, fmt.Errorf("topic %q: %w", g.config.Topic, err)
		}
		for _, partition := range topic.Partitions {
			leaders = append(leaders, partition.Leader)
		}
	}
	return leaders, nil
}

func (g *Generator) createTopic(ctx context.Context) error {
	const brokerDefault = -1
	_, err := kadm.NewClient(g.client).CreateTopic(ctx, g.config.CreatePartitions, brokerDefault, nil, g.config.Topic)
	if errors.Is(err, kerr.TopicAlreadyExists) { // Another shard was faster.
		return nil
	}
	return err
}
