package offsets

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var errNoAnswer = errors.New("the broker's answer leaves it out")

// commits is all that one group has committed.
type commits struct {
	byTopic map[string][]kmsg.OffsetFetchResponseGroupTopicPartition
	err     error
}

func (r *Reader) fetchCommits(ctx context.Context, groups []string) map[string]*commits {
	byGroup := make(map[string]*commits, len(groups))
	if len(groups) == 0 {
		return byGroup
	}
	request := kmsg.NewPtrOffsetFetchRequest()
	for _, group := range groups {
		asked := kmsg.NewOffsetFetchRequestGroup() // Naming no topic asks for all that have a commit.
		asked.Group = group
		request.Groups = append(request.Groups, asked)
		byGroup[group] = &commits{err: errNoAnswer}
	}
	for _, shard := range r.client.RequestSharded(ctx, request) {
		if shard.Err != nil {
			asked := shard.Req.(*kmsg.OffsetFetchRequest)
			byGroup[asked.Group] = &commits{err: shard.Err} // Before version 8, a request names one group.
			for _, group := range asked.Groups {
				byGroup[group.Group] = &commits{err: shard.Err}
			}
			continue
		}
		for _, group := range shard.Resp.(*kmsg.OffsetFetchResponse).Groups {
			byGroup[group.Group] = newCommits(group)
		}
	}
	delete(byGroup, "")
	return byGroup
}

func newCommits(answer kmsg.OffsetFetchResponseGroup) *commits {
	// For a group that does not exist yet, Kafka reports no commits where kfake reports an error.
	if err := kerr.ErrorForCode(answer.ErrorCode); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return &commits{err: err}
	}
	c := &commits{byTopic: make(map[string][]kmsg.OffsetFetchResponseGroupTopicPartition, len(answer.Topics))}
	for _, topic := range answer.Topics {
		if topic.Topic != "" { // A deleted topic's id no longer resolves to a name.
			c.byTopic[topic.Topic] = topic.Partitions
		}
	}
	return c
}

// topics lists those with a commit. c may be nil.
func (c *commits) topics() []string {
	if c == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(c.byTopic))
}

// fill sets the commits of all of a topic's partitions. c may be nil.
func (c *commits) fill(topic string, partitions []Partition) error {
	if c == nil {
		return nil
	}
	for _, commit := range c.byTopic[topic] {
		if err := kerr.ErrorForCode(commit.ErrorCode); err != nil {
			return fmt.Errorf("the commit on partition %d: %w", commit.Partition, err)
		}
		if commit.Partition >= 0 && int(commit.Partition) < len(partitions) {
			partitions[commit.Partition].Committed = max(commit.Offset, NoCommit)
		}
	}
	return nil
}
