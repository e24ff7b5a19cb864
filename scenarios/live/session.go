// Package live plays a plan in real time against a real broker. It makes the run's topics, sends the load, watches
// the offsets and the group, and keeps the ledger. An environment adds the replicas and the autoscaler.
package live

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// brokerPatience is how long the broker may fail to answer, outside a fault, before the run is given up.
const brokerPatience = 15 * time.Second

// LeftBehind names the fact of a run that could not remove all that it created.
const LeftBehind = "Left behind"

// ErrBegun says that a broker already holds the topics of a run with this ID.
var ErrBegun = errors.New("the run was begun before")

// Session is one run's own topics and group on a broker.
type Session struct {
	Names
	*Observer
	// Client and Reader reach the broker.
	Client []kgo.Opt
	Reader *offsets.Reader

	client *kgo.Client
	admin  *kadm.Client
	// created is set once the broker holds something of this session's.
	created bool
}

// Bytes estimates what a broker has to store for the plan.
func Bytes(plan *scenarios.Plan) float64 {
	const overhead = 30 // A record's framing and key, and its line in a report.
	var bytes float64
	for _, topic := range plan.Topics {
		records := topic.Backlog + topic.Profile.Due(plan.Duration)
		bytes += float64(records) * (topic.Sizes(plan.Seed, records).Value + overhead)
	}
	return bytes
}

// Open creates the run's topics, and the commits that it starts with. The caller must Close the session.
func Open(ctx context.Context, names Names, rec *recorder.Recorder, broker kafkaconn.Settings) (*Session, error) {
	s := &Session{Names: names, Observer: newObserver(rec, names.inScenarioNames)}
	var err error
	if s.Client, err = broker.Options(); err != nil {
		return nil, err
	}
	if s.Reader, err = offsets.Open(broker); err != nil {
		return nil, err
	}
	if s.client, err = kgo.NewClient(slices.Concat(s.Client, []kgo.Opt{
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerLinger(0),
	})...); err != nil {
		s.Reader.Close()
		return nil, err
	}
	s.admin = kadm.NewClient(s.client)
	if err := s.prepare(ctx); err != nil {
		s.Close(ctx)
		return nil, fmt.Errorf("preparing the broker at %s: %w", strings.Join(broker.Brokers, ","), err)
	}
	return s, nil
}

func (s *Session) prepare(ctx context.Context) error {
	if err := s.createTopics(ctx); err != nil {
		return err
	}
	var commits kadm.Offsets
	for _, topic := range s.Plan.Topics {
		for id := range int32(topic.Partitions) {
			commits.AddOffset(s.Rename(topic.Name), id, 0, -1)
		}
	}
	// A new topic takes a moment to get its leaders.
	return Await(ctx, "the new topics", 2*brokerPatience, func(ctx context.Context) error {
		if _, err := read(ctx, s.Reader, s.query()); err != nil || !s.Plan.Committed {
			return err
		}
		return s.admin.CommitAllOffsets(ctx, s.Group(), commits)
	})
}

func (s *Session) createTopics(ctx context.Context) error {
	reachable, cancel := context.WithTimeout(ctx, brokerPatience)
	defer cancel()
	if err := s.client.Ping(reachable); err != nil {
		return err
	}
	// An interrupt does not cut this short: a topic whose creation was given up on might appear after the clearing up.
	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 2*brokerPatience)
	defer cancel()
	create := func(name string, partitions int) error {
		const brokersReplication = -1
		if _, err := s.admin.CreateTopic(ctx, int32(partitions), brokersReplication, nil, name); err != nil {
			return fmt.Errorf("creating topic %s: %w", name, err)
		}
		return nil
	}

	err := create(s.harnessTopic(), worker.HarnessPartitions)
	if errors.Is(err, kerr.TopicAlreadyExists) {
		return ErrBegun
	}
	s.created = err == nil
	for _, topic := range s.Plan.Topics {
		if err == nil {
			err = create(s.Rename(topic.Name), topic.Partitions)
		}
	}
	if output := s.Plan.Output(); err == nil && output != nil {
		err = create(s.Rename(output.Topic), s.Plan.Topics[0].Partitions)
	}
	return err
}

// Brokers returns the address of every broker, as the cluster advertises them.
func (s *Session) Brokers(ctx context.Context) ([]string, error) {
	brokers, err := s.admin.ListBrokers(ctx)
	addresses := make([]string, len(brokers))
	for i, broker := range brokers {
		addresses[i] = net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port)))
	}
	return addresses, err
}

// Close deletes the session's topics and its group, even if ctx has ended. The replicas should be gone by then.
// What cannot be deleted does not undo the verdict, so it goes into the record as a LeftBehind fact.
func (s *Session) Close(ctx context.Context) {
	defer s.Abandon()
	if !s.created {
		return
	}
	if err := Remove(context.WithoutCancel(ctx), s.admin, s.ID); err != nil {
		s.Recorder.Fact(LeftBehind, fmt.Sprintf("run %s may still have topics, see 'lagrig clean': %v", s.ID, err))
	}
}

// Abandon is Close for a broker that is about to go itself: it only drops the connections.
func (s *Session) Abandon() {
	s.client.Close()
	s.Reader.Close()
}

func (s *Session) query() offsets.Query { return offsets.Query{Group: s.Group(), Topics: s.Topics()} }

// consumer returns a client that reads the given partitions.
func (s *Session) consumer(from map[string]map[int32]kgo.Offset, options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(s.Client, options, []kgo.Opt{kgo.ConsumePartitions(from)})...)
}
