package offsets_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/lagrig/lagrig/internal/offsets"
)

// These tests need kfake itself: its fault hooks, several brokers, and old protocol versions.
func fake(t *testing.T, options ...kfake.Opt) (*kfake.Cluster, *offsets.Reader) {
	t.Helper()
	cluster, err := kfake.NewCluster(append(options, kfake.SeedTopics(6, "orders", "refunds"))...)
	NewWithT(t).Expect(err).To(Succeed())
	t.Cleanup(cluster.Close)
	return cluster, open(t, cluster.ListenAddrs()[0])
}

func manyGroups(n int) (queries []offsets.Query) {
	for i := range n {
		queries = append(queries, offsets.Query{Group: fmt.Sprint("group-", i), Topics: []string{"orders", "refunds"}, Members: true})
	}
	return queries
}

func TestEachBrokerGetsOneRequestOfEachKind(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	cluster, reader := fake(t, kfake.NumBrokers(3))
	var requests [kmsg.MaxKey + 1]atomic.Int32
	cluster.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		requests[request.Key()].Add(1)
		return nil, nil, false
	})
	g.Expect(reader.Read(t.Context(), manyGroups(200))).To(HaveEach(HaveField("Partitions", HaveLen(12))))
	for _, kind := range []kmsg.Key{kmsg.ListOffsets, kmsg.OffsetFetch, kmsg.DescribeGroups} {
		g.Expect(requests[kind].Load()).To(BeElementOf(int32(1), int32(2), int32(3)), kind.Name())
	}
}

func TestAnOldClusterIsReadToo(t *testing.T) {
	t.Parallel()
	_, reader := fake(t, kfake.MaxVersions(kversion.V2_0_0()))
	NewWithT(t).Expect(reader.Read(t.Context(), manyGroups(3))).To(HaveEach(And(
		HaveField("Err", Succeed()), HaveField("Partitions", HaveLen(12)), HaveField("Group.State", offsets.Empty))))
}

func TestAPartitionThatIsNotAnsweredFailsOnlyItsTopic(t *testing.T) {
	for name, spoil := range map[string]func(*kmsg.ListOffsetsResponseTopic){
		"refused": func(topic *kmsg.ListOffsetsResponseTopic) {
			topic.Partitions[0].ErrorCode = kerr.TopicAuthorizationFailed.Code
		},
		"left out": func(topic *kmsg.ListOffsetsResponseTopic) { topic.Partitions = topic.Partitions[1:] },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster, reader := fake(t, kfake.NumBrokers(1))
			cluster.ControlKey(kmsg.ListOffsets.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
				cluster.KeepControl()
				response := request.ResponseKind().(*kmsg.ListOffsetsResponse)
				for _, asked := range request.(*kmsg.ListOffsetsRequest).Topics {
					topic := kmsg.ListOffsetsResponseTopic{Topic: asked.Topic}
					for _, p := range asked.Partitions {
						topic.Partitions = append(topic.Partitions, kmsg.ListOffsetsResponseTopicPartition{Partition: p.Partition, Offset: 9})
					}
					if topic.Topic == "orders" {
						spoil(&topic)
					}
					response.Topics = append(response.Topics, topic)
				}
				return response, nil, true
			})
			results := reader.Read(t.Context(), []offsets.Query{{Topics: []string{"orders"}}, {Topics: []string{"refunds"}}})
			NewWithT(t).Expect(results).To(HaveExactElements(
				And(HaveField("Err", MatchError(ContainSubstring(`topic "orders": partition 0`))), HaveField("Partitions", BeEmpty())),
				HaveField("Partitions", HaveLen(6))))
		})
	}
}

func TestARefusedGroupIsNotAGroupWithoutCommits(t *testing.T) {
	t.Parallel()
	cluster, reader := fake(t, kfake.NumBrokers(1))
	cluster.ControlKey(kmsg.OffsetFetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		response := request.ResponseKind().(*kmsg.OffsetFetchResponse)
		response.Groups = []kmsg.OffsetFetchResponseGroup{{Group: "group-0", ErrorCode: kerr.GroupAuthorizationFailed.Code}, {Group: "group-1"}}
		return response, nil, true
	})
	NewWithT(t).Expect(reader.Read(t.Context(), manyGroups(3))).To(HaveExactElements(
		HaveField("Err", MatchError(kerr.GroupAuthorizationFailed)), HaveField("Err", Succeed()), HaveField("Err", MatchError(ContainSubstring("leaves it out")))))
}
