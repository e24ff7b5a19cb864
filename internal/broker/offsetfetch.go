package broker

import (
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// batchedOffsetFetch is the first version of OffsetFetch that names several groups.
const batchedOffsetFetch = 8

// answerForUnknownGroups does what Kafka does when asked for the offsets of a group that does not exist yet: it
// reports no commit for each partition. kfake says GROUP_ID_NOT_FOUND, on which KEDA fails.
func (b *Broker) answerForUnknownGroups(request kmsg.Request) (kmsg.Response, error, bool) { //nolint:revive // kfake's signature.
	b.cluster.KeepControl()
	req := request.(*kmsg.OffsetFetchRequest)
	resp := req.ResponseKind().(*kmsg.OffsetFetchResponse)
	if req.Version < batchedOffsetFetch {
		resp.Topics = uncommitted(req.Topics)
		return resp, nil, b.cluster.GroupInfo(req.Group) == nil
	}
	unknown := func(g kmsg.OffsetFetchRequestGroup) bool { return b.cluster.GroupInfo(g.Group) == nil }
	if !slices.ContainsFunc(req.Groups, unknown) {
		return nil, nil, false
	}
	// A hook answers all of a request or none of it, so the known groups beside an unknown one are answered here too.
	for _, group := range req.Groups {
		resp.Groups = append(resp.Groups, b.groupOffsets(group))
	}
	return resp, nil, true
}

func uncommitted(topics []kmsg.OffsetFetchRequestTopic) []kmsg.OffsetFetchResponseTopic {
	answers := make([]kmsg.OffsetFetchResponseTopic, len(topics))
	for i, topic := range topics {
		answers[i].Topic = topic.Topic
		for _, partition := range topic.Partitions {
			answers[i].Partitions = append(answers[i].Partitions, kmsg.OffsetFetchResponseTopicPartition{
				Partition: partition, Offset: -1, LeaderEpoch: -1, Metadata: new(""),
			})
		}
	}
	return answers
}

func (b *Broker) groupOffsets(group kmsg.OffsetFetchRequestGroup) kmsg.OffsetFetchResponseGroup {
	var commits commits
	if info := b.cluster.GroupInfo(group.Group); info != nil {
		commits = info.Commits
	}
	if group.Topics == nil { // Nil asks for every topic that has a commit.
		group.Topics = commits.topics()
	}
	answer := kmsg.OffsetFetchResponseGroup{Group: group.Group}
	for _, topic := range group.Topics {
		// From version 10 a topic goes by its ID alone.
		if info := b.cluster.TopicIDInfo(topic.TopicID); info != nil {
			topic.Topic = info.Topic
		} else if info := b.cluster.TopicInfo(topic.Topic); info != nil {
			topic.TopicID = info.TopicID
		}
		answer.Topics = append(answer.Topics, commits.offsets(topic))
	}
	return answer
}

// commits holds a group's commits by topic and partition.
type commits map[string]map[int32]kfake.GroupCommit

func (c commits) topics() []kmsg.OffsetFetchRequestGroupTopic {
	var topics []kmsg.OffsetFetchRequestGroupTopic
	for name, partitions := range c {
		topics = append(topics, kmsg.OffsetFetchRequestGroupTopic{Topic: name, Partitions: slices.Sorted(maps.Keys(partitions))})
	}
	return topics
}

func (c commits) offsets(topic kmsg.OffsetFetchRequestGroupTopic) kmsg.OffsetFetchResponseGroupTopic {
	answer := kmsg.OffsetFetchResponseGroupTopic{Topic: topic.Topic, TopicID: topic.TopicID}
	for _, partition := range topic.Partitions {
		commit, ok := c[topic.Topic][partition]
		if !ok {
			commit = kfake.GroupCommit{Offset: -1, LeaderEpoch: -1}
		}
		answer.Partitions = append(answer.Partitions, kmsg.OffsetFetchResponseGroupTopicPartition{
			Partition: partition, Offset: commit.Offset, LeaderEpoch: commit.LeaderEpoch, Metadata: &commit.Metadata,
		})
	}
	return answer
}
