package loadgen

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/lagrig/lagrig/internal/wait"
)

// ErrNoTopic means that the topic is missing, and the configuration does not ask to create it.
var ErrNoTopic = errors.New("the topic does not exist")

type topicFacts struct {
	// leaders holds the broker of each partition.
	leaders    []int32
	batchLimit int
}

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
		if wait.For(ctx, pollInterval) != nil {
			return nil, err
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

// batchLimit returns the topic's max.message.bytes. Many clusters do not tell a producer, and then there is no limit.
func (f topicFinder) batchLimit(ctx context.Context) int {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	topics, _ := kadm.NewClient(f.client).DescribeTopicConfigs(ctx, f.topic)
	for _, topic := range topics {
		for _, config := range topic.Configs {
			if limit, _ := strconv.Atoi(config.MaybeValue()); config.Key == "max.message.bytes" && limit > 0 {
				return limit
			}
		}
	}
	return math.MaxInt32
}
