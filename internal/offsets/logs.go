package offsets

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The timestamps that ask ListOffsets for a log's two ends.
const (
	latest   = -1
	earliest = -2
)

// logs holds every topic that a batch of queries covers.
type logs struct {
	byTopic map[string]*log
	err     error
}

// log is the extent of one topic's partitions, whose ids run from 0 without a gap.
type log struct {
	partitions   int
	starts, ends edge
	err          error
}

// edge is one end of each of a topic's partitions. It is not asked for while offsets is nil.
type edge struct {
	offsets []int64
	err     error
}

// readLogs also returns the topics of each query.
func (r *Reader) readLogs(ctx context.Context, queries []Query, commits map[string]*commits) (logs, [][]string) {
	topics := make([][]string, len(queries))
	coversAll := func(i int) bool {
		return queries[i].Scope == All || queries[i].Scope == CommittedOrAll && len(topics[i]) == 0
	}
	byTopic, all := make(map[string]*log, len(queries)), false
	for i, query := range queries {
		if topics[i] = query.Topics; query.Scope == Committed || query.Scope == CommittedOrAll {
			topics[i] = commits[query.Group].topics()
		}
		for _, topic := range topics[i] {
			byTopic[topic] = &log{err: kerr.UnknownTopicOrPartition}
		}
		all = all || coversAll(i)
	}
	if err := r.describeTopics(ctx, byTopic, all); err != nil {
		return logs{err: err}, topics
	}
	for i, query := range queries {
		if coversAll(i) {
			topics[i] = slices.Sorted(maps.Keys(byTopic))
		}
		for _, topic := range topics[i] {
			byTopic[topic].ask(query.Starts)
		}
	}
	var pending sync.WaitGroup
	pending.Go(func() { r.listOffsets(ctx, earliest, byTopic, func(l *log) *edge { return &l.starts }) })
	r.listOffsets(ctx, latest, byTopic, func(l *log) *edge { return &l.ends })
	pending.Wait()
	return logs{byTopic: byTopic}, topics
}

// describeTopics fills in the partition counts of byTopic, and with all adds the cluster's other topics.
func (r *Reader) describeTopics(ctx context.Context, byTopic map[string]*log, all bool) error {
	request := kmsg.NewPtrMetadataRequest()
	if !all {
		if len(byTopic) == 0 {
			return nil
		}
		for topic := range byTopic {
			request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
		}
	}
	response, err := r.client.RequestCachedMetadata(ctx, request, metadataAge)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		if topic.Topic != nil {
			byTopic[*topic.Topic] = &log{partitions: len(topic.Partitions), err: kerr.ErrorForCode(topic.ErrorCode)}
		}
	}
	return nil
}

func (l *log) ask(starts bool) {
	if l.err != nil {
		return
	}
	if l.ends.offsets == nil {
		l.ends.offsets = slices.Repeat([]int64{-1}, l.partitions)
	}
	if starts && l.starts.offsets == nil {
		l.starts.offsets = slices.Repeat([]int64{-1}, l.partitions)
	}
}

func (r *Reader) listOffsets(ctx context.Context, timestamp int64, byTopic map[string]*log, edgeOf func(*log) *edge) {
	request := kmsg.NewPtrListOffsetsRequest()
	for topic, l := range byTopic {
		asked := make([]kmsg.ListOffsetsRequestTopicPartition, len(edgeOf(l).offsets))
		for id := range asked {
			asked[id].Default()
			asked[id].Partition, asked[id].Timestamp = int32(id), timestamp
		}
		if len(asked) > 0 {
			request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: topic, Partitions: asked})
		}
	}
	if len(request.Topics) == 0 {
		return
	}
	for _, shard := range r.client.RequestSharded(ctx, request) {
		if shard.Err != nil {
			for _, topic := range shard.Req.(*kmsg.ListOffsetsRequest).Topics {
				edgeOf(byTopic[topic.Topic]).err = shard.Err
			}
			continue
		}
		for _, topic := range shard.Resp.(*kmsg.ListOffsetsResponse).Topics {
			if l := byTopic[topic.Topic]; l != nil {
				edgeOf(l).take(topic.Partitions)
			}
		}
	}
}

func (e *edge) take(answers []kmsg.ListOffsetsResponseTopicPartition) {
	for i := range answers {
		switch answer := &answers[i]; {
		case answer.ErrorCode != 0:
			e.err = fmt.Errorf("partition %d: %w", answer.Partition, kerr.ErrorForCode(answer.ErrorCode))
		case answer.Partition >= 0 && int(answer.Partition) < len(e.offsets):
			e.offsets[answer.Partition] = answer.Offset
		}
	}
}

func (e *edge) check() error {
	if id := slices.Index(e.offsets, -1); id >= 0 && e.err == nil {
		return fmt.Errorf("partition %d: %w", id, errNoAnswer)
	}
	return e.err
}

func (l *log) appendTo(partitions []Partition, topic string, starts bool) ([]Partition, error) {
	err := cmp.Or(l.err, l.ends.check())
	if starts {
		err = cmp.Or(err, l.starts.check())
	}
	if err != nil {
		return nil, err
	}
	partitions = slices.Grow(partitions, l.partitions)
	for id, end := range l.ends.offsets {
		p := Partition{Topic: topic, ID: int32(id), End: end, Committed: NoCommit}
		if starts {
			p.Start = min(l.starts.offsets[id], end) // The two are read at the same time.
		}
		partitions = append(partitions, p)
	}
	return partitions, nil
}
