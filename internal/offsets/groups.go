package offsets

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The states of a group that callers act on. Any other means that it is rebalancing.
const (
	Stable = "Stable"
	// Empty is also the state given for a group that does not exist.
	Empty = "Empty"
)

// Group is a consumer group as its coordinator describes it, under the classic or the consumer protocol.
type Group struct {
	State   string
	Members []Member // In order of id.
	// Assignor is a classic group's, such as range or cooperative-sticky. It is empty under the consumer protocol.
	Assignor string
}

// Member is one consumer.
type Member struct {
	ID       string
	ClientID string
	Host     string
	// Assigned is empty while a classic group rebalances.
	Assigned []Assignment
}

// Assignment is the partitions of one topic that a member holds.
type Assignment struct {
	Topic      string
	Partitions []int32
}

type membership struct {
	Group
	err error
}

func (r *Reader) describeGroups(ctx context.Context, groups []string) map[string]*membership {
	if len(groups) == 0 {
		return nil
	}
	byGroup := make(map[string]*membership, len(groups))
	for _, group := range groups {
		byGroup[group] = &membership{err: errNoAnswer}
	}
	if unknown := r.describeClassic(ctx, groups, byGroup); len(unknown) > 0 {
		r.describeConsumer(ctx, unknown, byGroup)
	}
	for _, m := range byGroup {
		slices.SortFunc(m.Members, func(a, b Member) int { return cmp.Compare(a.ID, b.ID) })
	}
	return byGroup
}

// describeClassic returns the groups that the classic protocol does not know, and leaves them Empty.
func (r *Reader) describeClassic(ctx context.Context, groups []string, byGroup map[string]*membership) (unknown []string) {
	request := kmsg.NewPtrDescribeGroupsRequest()
	request.Groups = groups
	for _, shard := range r.client.RequestSharded(ctx, request) {
		if shard.Err != nil {
			for _, group := range shard.Req.(*kmsg.DescribeGroupsRequest).Groups {
				byGroup[group] = &membership{err: shard.Err}
			}
			continue
		}
		for _, group := range shard.Resp.(*kmsg.DescribeGroupsResponse).Groups {
			m := &membership{Group{State: group.State, Assignor: group.Protocol}, kerr.ErrorForCode(group.ErrorCode)}
			// Of a group under the newer protocol, Kafka says that it is not found or dead; kfake omits its members.
			if errors.Is(m.err, kerr.GroupIDNotFound) || m.err == nil && m.State != Empty && len(group.Members) == 0 {
				m, unknown = &membership{Group: Group{State: Empty}}, append(unknown, group.Group)
			}
			for _, member := range group.Members {
				m.Members = append(m.Members, Member{member.MemberID, member.ClientID, member.ClientHost, assigned(member.MemberAssignment)})
			}
			byGroup[group.Group] = m
		}
	}
	return unknown
}

// assigned decodes a classic member's assignment. One that is empty, or not a consumer's, holds no partition.
func assigned(encoded []byte) []Assignment {
	var decoded kmsg.ConsumerMemberAssignment
	if decoded.ReadFrom(encoded) != nil {
		return nil
	}
	assignments := make([]Assignment, len(decoded.Topics))
	for i, topic := range decoded.Topics {
		assignments[i] = Assignment{topic.Topic, topic.Partitions}
	}
	return assignments
}

// describeConsumer asks about groups that may use the protocol of KIP-848, if the cluster has it.
func (r *Reader) describeConsumer(ctx context.Context, groups []string, byGroup map[string]*membership) {
	if served, err := r.servesConsumerProtocol(ctx); !served {
		for _, group := range groups {
			byGroup[group].err = err
		}
		return
	}
	request := kmsg.NewPtrConsumerGroupDescribeRequest()
	request.Groups = groups
	for _, shard := range r.client.RequestSharded(ctx, request) {
		if shard.Err != nil {
			for _, group := range shard.Req.(*kmsg.ConsumerGroupDescribeRequest).Groups {
				byGroup[group] = &membership{err: shard.Err}
			}
			continue
		}
		for _, group := range shard.Resp.(*kmsg.ConsumerGroupDescribeResponse).Groups {
			m := &membership{Group{State: group.State}, kerr.ErrorForCode(group.ErrorCode)}
			if errors.Is(m.err, kerr.GroupIDNotFound) || errors.Is(m.err, kerr.UnsupportedVersion) {
				continue
			}
			for _, described := range group.Members {
				member := Member{ID: described.MemberID, ClientID: described.ClientID, Host: described.ClientHost}
				for _, topic := range described.Assignment.TopicPartitions {
					member.Assigned = append(member.Assigned, Assignment{r.topicName(ctx, topic), topic.Partitions})
				}
				m.Members = append(m.Members, member)
			}
			byGroup[group.Group] = m
		}
	}
}

// topicName looks up a name that the broker left out, as kfake does.
func (r *Reader) topicName(ctx context.Context, topic kmsg.AssignmentTopicPartition) string {
	if topic.Topic != "" {
		return topic.Topic
	}
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{TopicID: topic.TopicID}}
	response, err := r.client.RequestCachedMetadata(ctx, request, metadataAge)
	if err != nil || len(response.Topics) == 0 || response.Topics[0].Topic == nil {
		return ""
	}
	return *response.Topics[0].Topic
}

// servesConsumerProtocol remembers only a yes, so that an upgrade of the cluster is noticed.
func (r *Reader) servesConsumerProtocol(ctx context.Context) (bool, error) {
	if r.consumerProtocol.Load() {
		return true, nil
	}
	request := kmsg.NewPtrApiVersionsRequest()
	request.ClientSoftwareName, request.ClientSoftwareVersion = "lagrig", "1"
	response, err := request.RequestWith(ctx, r.client)
	if err != nil {
		return false, err
	}
	served := slices.ContainsFunc(response.ApiKeys, func(key kmsg.ApiVersionsResponseApiKey) bool {
		return key.ApiKey == kmsg.ConsumerGroupDescribe.Int16()
	})
	r.consumerProtocol.Store(served)
	return served, nil
}
