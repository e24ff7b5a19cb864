package worker_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/kafkatest"
	"github.com/lagrig/lagrig/internal/worker"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

// harness is a topic, a group and the reports of the workers in it.
type harness struct {
	testing.TB
	broker *kafkatest.Broker
	client *kgo.Client
	admin  *kadm.Client
	config worker.Config

	reports []worker.Report
}

func newHarness(t *testing.T, partitions int32, workTime time.Duration) *harness {
	t.Parallel()
	return harnessFor(t, partitions, workTime)
}

func harnessFor(t testing.TB, partitions int32, workTime time.Duration) *harness {
	broker := kafkatest.Shared(t)
	h := &harness{TB: t, broker: broker, config: worker.Config{
		Group: kafkatest.Name(t), Topics: []string{broker.Topic(t, partitions)}, HarnessTopic: broker.Topic(t, worker.HarnessPartitions),
		WorkTime: workTime, Threads: 1, CommitInterval: 100 * time.Millisecond, SessionTimeout: 6 * time.Second,
	}}
	h.client = broker.Client(t, kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{h.config.HarnessTopic: {worker.ReportsPartition: kgo.NewOffset().AtStart()}}))
	h.admin = kadm.NewClient(h.client)
	h.impose(worker.Conditions{Slowdown: 1})
	return h
}

func (h *harness) impose(conditions worker.Conditions) {
	h.Helper()
	h.must(worker.Impose(h.Context(), h.client, h.config.HarnessTopic, conditions))
}

func (h *harness) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// produce puts each records on every one of the partitions.
func (h *harness) produce(each int, partitions ...int32) {
	h.Helper()
	var records []*kgo.Record
	for range each {
		for _, id := range partitions {
			records = append(records, &kgo.Record{Topic: h.config.Topics[0], Partition: id})
		}
	}
	h.must(h.client.ProduceSync(h.Context(), records...).FirstErr())
}

// start runs a replica. Both stop and kill return once it has ended.
func (h *harness) start(name string) (stop, kill func()) {
	alive, die := context.WithCancel(context.Background())
	serving, leave := context.WithCancel(alive)
	w := worker.Worker{Config: h.config, Client: []kgo.Opt{kgo.SeedBrokers(h.broker.Addr)}, OnReady: func() {}, Log: slog.New(slog.DiscardHandler)}
	w.Name = name
	var running sync.WaitGroup
	running.Go(func() {
		if err := w.Run(alive, serving); err != nil {
			h.Errorf("%s: %v", name, err)
		}
	})
	stop, kill = func() { leave(); running.Wait() }, func() { die(); running.Wait() }
	h.Cleanup(kill)
	return stop, kill
}

// processed returns how often each offset of each partition was reported, by all reports stored so far.
func (h *harness) processed() (times map[[2]int64]int) {
	h.Helper()
	ends, err := h.admin.ListEndOffsets(h.Context(), h.config.HarnessTopic)
	h.must(err)
	for int64(len(h.reports)) < ends[h.config.HarnessTopic][worker.ReportsPartition].Offset {
		for _, record := range h.client.PollFetches(h.Context()).Records() {
			h.reports = append(h.reports, worker.Report{})
			h.must(json.Unmarshal(record.Value, &h.reports[len(h.reports)-1]))
		}
	}
	times = map[[2]int64]int{}
	for _, report := range h.reports {
		for i := range report.WaitMillis {
			times[[2]int64{int64(report.ID), report.Offset + int64(i)}]++
		}
	}
	return times
}

// committed returns the group's offset on each partition that has one, and their sum.
func (h *harness) committed() (offsets map[int32]int64, total int) {
	h.Helper()
	fetched, err := h.admin.FetchOffsets(h.Context(), h.config.Group)
	h.must(err)
	offsets = map[int32]int64{}
	fetched.Each(func(offset kadm.OffsetResponse) {
		offsets[offset.Partition] = offset.At
		total += int(offset.At)
	})
	return offsets, total
}

// holders returns how many partitions each member of the group holds.
func (h *harness) holders() (held []int) {
	h.Helper()
	groups, err := h.admin.DescribeGroups(h.Context(), h.config.Group)
	h.must(err)
	for _, member := range groups[h.config.Group].Members {
		count := 0
		if assigned, ok := member.Assigned.AsConsumer(); ok {
			for _, topic := range assigned.Topics {
				count += len(topic.Partitions)
			}
		}
		held = append(held, count)
	}
	return held
}

func (h *harness) await(what string, reached func() bool) {
	h.Helper()
	for deadline := time.Now().Add(time.Minute); !reached(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			offsets, _ := h.committed()
			h.Fatalf("no %s after a minute: commits %v, members holding %v", what, offsets, h.holders())
		}
	}
}

func (h *harness) awaitCommitted(atLeast int) {
	h.Helper()
	h.await("progress", func() bool { _, total := h.committed(); return total >= atLeast })
}
