package worker

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// The harness topic is the only channel between the harness and its workers, so it works wherever the broker does.
const (
	// ReportsPartition holds one Report in each record.
	ReportsPartition = 0
	// conditionsPartition holds Conditions, of which the last is in force.
	conditionsPartition = 1
	// HarnessPartitions is the number of partitions that the topic needs.
	HarnessPartitions = 2
)

// Partition names one partition of a topic.
type Partition struct {
	Topic string `json:"topic"`
	ID    int32  `json:"partition"`
}

// Report tells of records with consecutive offsets that a member has finished.
type Report struct {
	Partition
	// Offset is that of the first record.
	Offset int64 `json:"offset"`
	// WaitMillis gives each record's time from its timestamp to the end of its processing.
	WaitMillis []int64 `json:"waitMillis"`
	// Finished is when the last record was finished.
	Finished time.Time `json:"finished"`

	// taken is set once the report is on its way, and can no longer be extended.
	taken bool
}

// Conditions are what the harness imposes on every worker. None works until the first have been sent.
type Conditions struct {
	// Slowdown multiplies the work time.
	Slowdown float64 `json:"slowdown"`
	// Blocked partitions make no progress.
	Blocked []Partition `json:"blocked"`
}

// Impose sends conditions to the workers, through a client with a manual partitioner.
func Impose(ctx context.Context, client *kgo.Client, topic string, conditions Conditions) error {
	value, err := json.Marshal(conditions)
	if err != nil {
		return err
	}
	return client.ProduceSync(ctx, &kgo.Record{Topic: topic, Partition: conditionsPartition, Value: value}).FirstErr()
}

// link is a replica's end of the harness topic.
type link struct {
	client    *kgo.Client
	following sync.WaitGroup

	mu         sync.Mutex
	conditions *Conditions
	changed    chan struct{} // Closed and replaced when conditions change.
}

func newLink(ctx context.Context, options []kgo.Opt, topic string) (*link, error) {
	client, err := kgo.NewClient(slices.Concat(options, []kgo.Opt{
		kgo.WithContext(ctx),
		kgo.DefaultProduceTopic(topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerLinger(0),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: {conditionsPartition: kgo.NewOffset().AtStart()}}),
	})...)
	if err != nil {
		return nil, err
	}
	l := &link{client: client, changed: make(chan struct{})}
	l.following.Go(func() { l.follow(ctx) })
	return l, nil
}

// follow keeps the conditions current until the client is closed.
func (l *link) follow(ctx context.Context) {
	for {
		fetches := l.client.PollFetches(ctx)
		if fetches.IsClientClosed() || ctx.Err() != nil {
			return
		}
		var conditions Conditions
		if records := fetches.Records(); len(records) == 0 || json.Unmarshal(records[len(records)-1].Value, &conditions) != nil {
			continue
		}
		l.mu.Lock()
		close(l.changed)
		l.conditions, l.changed = &conditions, make(chan struct{})
		l.mu.Unlock()
	}
}

// current returns the conditions in force, nil before the first, and a channel that is closed when they change.
func (l *link) current() (*Conditions, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.conditions, l.changed
}

// send returns once the broker has stored the reports. It outlasts an outage, and never stores one twice.
func (l *link) send(ctx context.Context, reports []*Report) error {
	records := make([]*kgo.Record, len(reports))
	for i, report := range reports {
		value, err := json.Marshal(report)
		if err != nil {
			return err
		}
		records[i] = &kgo.Record{Partition: ReportsPartition, Value: value}
	}
	// ProduceSync would wait out a request in flight even after a kill.
	results := make(chan error, len(records))
	for _, record := range records {
		l.client.Produce(ctx, record, func(_ *kgo.Record, err error) { results <- err })
	}
	for range records {
		select {
		case err := <-results:
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (l *link) close() {
	l.client.Close()
	l.following.Wait()
}
