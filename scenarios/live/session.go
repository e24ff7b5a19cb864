// Package live plays a plan in real time against a real broker. It makes the run's topics, sends the load, watches
// the offsets and the group, and keeps the ledger. An environment adds the replicas and the autoscaler.
package live

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/ledger"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// brokerPatience is how long the broker may fail to answer, outside a fault, before the run is given up.
const brokerPatience = 15 * time.Second

// Session is one run's own topics and groups on a broker. Their names end in its ID, so that it meets no other's.
type Session struct {
	// ID is random, and fit for a DNS label.
	ID       string
	Plan     *scenarios.Plan
	Recorder *recorder.Recorder
	// Client and Reader reach the broker.
	Client []kgo.Opt
	Reader *offsets.Reader

	client *kgo.Client
	admin  *kadm.Client
	// names are the scenario's topics and groups.
	names []string
	// created are the topics that this session made, and so the only ones that it deletes.
	created []string
	start   atomic.Pointer[time.Time]
	ledger  ledger.Ledger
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

// NewID returns an ID for a session.
func NewID() string { return strings.ToLower(rand.Text()[:8]) }

// Open creates the run's topics, and the commits that it starts with. The caller must Close the session.
func Open(ctx context.Context, id string, plan *scenarios.Plan, rec *recorder.Recorder, broker kafkaconn.Settings) (*Session, error) {
	s := &Session{ID: id, Plan: plan, Recorder: rec, names: namesIn(plan)}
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
		return nil, errors.Join(fmt.Errorf("preparing the broker at %s: %w", strings.Join(broker.Brokers, ","), err), s.Close(ctx))
	}
	return s, nil
}

func (s *Session) prepare(ctx context.Context) error {
	// An interrupt does not cut this short: a topic whose creation was given up on could not be told from another's.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*brokerPatience)
	defer cancel()
	if err := worker.CreateHarnessTopic(ctx, s.admin, s.harnessTopic()); err != nil {
		return fmt.Errorf("creating topic %s: %w", s.harnessTopic(), err)
	}
	s.created = append(s.created, s.harnessTopic())

	var commits kadm.Offsets
	for _, topic := range s.Plan.Topics {
		const brokersReplication = -1
		name := s.Rename(topic.Name)
		if _, err := s.admin.CreateTopic(ctx, int32(topic.Partitions), brokersReplication, nil, name); err != nil {
			return fmt.Errorf("creating topic %s: %w", name, err)
		}
		s.created = append(s.created, name)
		for id := range int32(topic.Partitions) {
			commits.AddOffset(name, id, 0, -1)
		}
	}
	// A new topic takes a moment to get its leaders.
	return Await(ctx, "the new topics", brokerPatience, func(ctx context.Context) error {
		if _, err := s.read(ctx); err != nil || !s.Plan.Committed {
			return err
		}
		return s.admin.CommitAllOffsets(ctx, s.group(), commits)
	})
}

// Close deletes the session's topics and its group, even if ctx has ended. The replicas should be gone by then.
func (s *Session) Close(ctx context.Context) error {
	defer s.Abandon()
	if len(s.created) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), brokerPatience)
	defer cancel()
	deleted, err := s.admin.DeleteTopics(ctx, s.created...)
	if err = errors.Join(err, deleted.Error()); err != nil {
		return fmt.Errorf("deleting topics %s: %w", strings.Join(s.created, ", "), err)
	}
	// Killed members hold their group until they time out. Its commits went with the topics, so it then expires.
	_, err = s.admin.DeleteGroup(ctx, s.group())
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) && !errors.Is(err, kerr.NonEmptyGroup) {
		return fmt.Errorf("deleting group %s: %w", s.group(), err)
	}
	return nil
}

// Abandon is Close for a broker that is about to go itself: it only drops the connections.
func (s *Session) Abandon() {
	s.client.Close()
	s.Reader.Close()
}

// Seconds places a moment on the run's clock. Until the run has started, that clock stands at zero.
func (s *Session) Seconds(at time.Time) float64 {
	if start := s.start.Load(); start != nil {
		return max(at.Sub(*start).Seconds(), 0)
	}
	return 0
}

// Now is the present moment on the run's clock.
func (s *Session) Now() float64 { return s.Seconds(time.Now()) }

// Worker returns the settings of a replica. The caller gives it its name.
func (s *Session) Worker() worker.Config {
	consumer := s.Plan.Consumer
	return worker.Config{
		Group:          s.group(),
		Topics:         s.topics(),
		HarnessTopic:   s.harnessTopic(),
		WorkTime:       consumer.WorkTime,
		Threads:        consumer.Threads,
		Startup:        consumer.Startup,
		CommitInterval: consumer.CommitInterval,
		SessionTimeout: consumer.SessionTimeout,
		RebalanceStall: consumer.RebalanceStall,
		Eager:          consumer.Rebalance == scenarios.Eager,
		CommitFirst:    consumer.CommitFirst,
	}
}

// Object returns the plan's ScaledObject for this session, given the brokers' address as the autoscaler sees it.
func (s *Session) Object(brokers string) api.ScaledObject { return s.Plan.ObjectOn(brokers, s.Rename) }

// Decided records a decision, with the session's names in it put back to the scenario's.
func (s *Session) Decided(decision record.Decision) {
	for i := range decision.Reasons {
		for _, name := range s.names {
			decision.Reasons[i] = strings.ReplaceAll(decision.Reasons[i], s.Rename(name), name)
		}
	}
	s.Recorder.Decision(decision)
}

// notInKafkaName also matches ".", which Kafka takes but confuses with "_".
var notInKafkaName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// Rename returns the session's name for one of the scenario's topics or groups. It is one that Kafka accepts, and
// that stays apart from the others however much of it had to be replaced or cut.
func (s *Session) Rename(name string) string {
	return fmt.Sprintf("%.30s-%d-%s", notInKafkaName.ReplaceAllString(name, "_"), slices.Index(s.names, name), s.ID)
}

func (s *Session) group() string        { return s.Rename(s.Plan.Consumer.Group) }
func (s *Session) harnessTopic() string { return "lagrig-" + s.ID }

func (s *Session) topics() []string {
	names := make([]string, len(s.Plan.Topics))
	for i, topic := range s.Plan.Topics {
		names[i] = s.Rename(topic.Name)
	}
	return names
}

func namesIn(plan *scenarios.Plan) []string {
	var names []string
	for _, topic := range plan.Topics {
		names = append(names, topic.Name)
	}
	names = append(names, plan.Consumer.Group)
	if plan.Settings != nil {
		for _, trigger := range plan.Settings.Triggers {
			if trigger.Kafka != nil {
				names = append(names, trigger.Kafka.Group)
			}
		}
	}
	return names
}
