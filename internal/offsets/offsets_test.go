package offsets_test

import (
	"context"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/kafkatest"
	"github.com/lagrig/lagrig/internal/offsets"
)

const (
	patience = time.Minute
	pause    = 100 * time.Millisecond
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

func open(t *testing.T, address string) *offsets.Reader {
	t.Helper()
	reader, err := offsets.Open(kafkaconn.Settings{Brokers: []string{address}})
	NewWithT(t).Expect(err).To(Succeed())
	t.Cleanup(reader.Close)
	return reader
}

// fill appends counts[i] records to partition i.
func fill(t *testing.T, broker *kafkatest.Broker, topic string, counts ...int) {
	t.Helper()
	var records []*kgo.Record
	for partition, count := range counts {
		for range count {
			records = append(records, &kgo.Record{Topic: topic, Partition: int32(partition)})
		}
	}
	client := broker.Client(t, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	NewWithT(t).Expect(client.ProduceSync(t.Context(), records...).FirstErr()).To(Succeed())
}

func at(topic string, partition int32, offset int64) kadm.Offsets {
	return kadm.Offsets{topic: {partition: {Topic: topic, Partition: partition, At: offset, LeaderEpoch: -1}}}
}

func TestOneBatchAnswersEachQueryOnItsOwn(t *testing.T) {
	t.Parallel()
	g, broker := NewWithT(t), kafkatest.Shared(t)
	orders, refunds, absent := broker.Topic(t, 2), broker.Topic(t, 1), kafkatest.Name(t)
	group, fresh := kafkatest.Name(t), kafkatest.Name(t)
	fill(t, broker, orders, 10, 3)
	fill(t, broker, refunds, 5)
	admin := kadm.NewClient(broker.Client(t))
	g.Eventually(func() error { return admin.CommitAllOffsets(t.Context(), group, at(orders, 0, 7)) }, patience, pause).Should(Succeed())
	g.Expect(admin.DeleteRecords(t.Context(), at(orders, 0, 4))).Error().To(Succeed())

	results := open(t, broker.Addr).Read(t.Context(), []offsets.Query{
		{Group: group, Topics: []string{refunds, orders}, Starts: true, Members: true},
		{Group: fresh, Topics: []string{refunds}, Members: true},
		{Group: group, Topics: []string{orders, absent}},
		{Group: group, Topics: []string{absent, refunds}, Scope: offsets.NamedIfPresent},
		{Group: group, Scope: offsets.CommittedOrAll},
		{Group: fresh, Scope: offsets.Committed},
		{Topics: []string{refunds}},
	})
	untouched := []offsets.Partition{{Topic: refunds, End: 5, Committed: offsets.NoCommit}}
	second := offsets.Partition{Topic: orders, ID: 1, End: 3, Committed: offsets.NoCommit}
	empty := offsets.Group{State: offsets.Empty}
	g.Expect(results[2].Err).To(MatchError(kerr.UnknownTopicOrPartition))
	g.Expect(results).To(Equal([]offsets.Result{
		{Partitions: []offsets.Partition{untouched[0], {Topic: orders, Start: 4, End: 10, Committed: 7}, second}, Group: empty},
		{Partitions: untouched, Group: empty},
		{Err: results[2].Err},
		{Partitions: untouched},
		{Partitions: []offsets.Partition{{Topic: orders, End: 10, Committed: 7}, second}},
		{},
		{Partitions: untouched},
	}))
	g.Expect(admin.ListTopics(t.Context())).NotTo(HaveKey(absent), "reading must not create a topic")

	reader := open(t, broker.Addr)
	g.Eventually(func() []offsets.Partition {
		return reader.ReadOne(t.Context(), offsets.Query{Group: fresh, Scope: offsets.CommittedOrAll}).Partitions
	}, patience, pause).Should(ContainElements(untouched[0], second))
}

func TestMembersUnderBothProtocols(t *testing.T) {
	for protocol, options := range map[string][]kgo.Opt{
		"classic":  {kgo.HeartbeatInterval(200 * time.Millisecond)},
		"consumer": {kgo.WithContext(context.WithValue(context.Background(), "opt_in_kafka_next_gen_balancer_beta", true))}, //nolint:staticcheck // franz-go's key.
	} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			broker := kafkatest.Shared(t)
			topic, group := broker.Topic(t, 3), kafkatest.Name(t)
			broker.Client(t, append(options, kgo.ClientID("only"), kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic))...)
			reader := open(t, broker.Addr)
			NewWithT(t).Eventually(func(g Gomega) {
				result := reader.ReadOne(t.Context(), offsets.Query{Group: group, Topics: []string{topic}, Members: true})
				g.Expect(result.Err).To(Succeed())
				g.Expect(result.Group.State).To(Equal(offsets.Stable))
				g.Expect(result.Group.Members).To(ConsistOf(HaveField("ClientID", "only")))
				assigned := result.Group.Members[0].Assigned
				g.Expect(assigned).To(ConsistOf(HaveField("Topic", topic)))
				g.Expect(slices.Sorted(slices.Values(assigned[0].Partitions))).To(Equal([]int32{0, 1, 2}))
			}, patience, pause).Should(Succeed())
			listed, err := kadm.NewClient(broker.Client(t)).ListGroupsByType(t.Context(), []string{protocol})
			NewWithT(t).Expect(listed, err).To(HaveKey(group), "the group must really use that protocol")
		})
	}
}

func TestAnOutageIsAnErrorAndPasses(t *testing.T) {
	t.Parallel()
	g, broker := NewWithT(t), kafkatest.Start(t, kafkatest.Config{})
	query := offsets.Query{Group: kafkatest.Name(t), Topics: []string{broker.Topic(t, 1)}, Members: true}
	fill(t, broker.Broker, query.Topics[0], 4)
	reader := open(t, broker.Addr)
	read := func() ([]offsets.Partition, error) {
		result := reader.ReadOne(t.Context(), query)
		return result.Partitions, result.Err
	}
	g.Eventually(read, patience, pause).Should(ConsistOf(HaveField("End", int64(4))))
	broker.Stop(t)
	partitions, err := read()
	g.Expect(partitions).To(BeEmpty())
	g.Expect(err).To(HaveOccurred())
	if !kafkatest.Real { // A container's published port may accept a connection and then drop it.
		g.Expect(err).To(MatchError(offsets.ErrUnreachable))
	}
	broker.Resume(t)
	g.Eventually(read, patience, pause).Should(ConsistOf(HaveField("End", int64(4))))
}
