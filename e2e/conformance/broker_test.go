//go:build conformance

package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/observe"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/kind/kafka"
	"github.com/lagrig/lagrig/kind/kube"
)

// stand is a broker of the test's own that holds the cases' topics.
type stand struct {
	kafka.Broker
	admin  *kadm.Client
	reader *offsets.Reader
}

func (l *lab) newStand(namespace string) (*stand, error) {
	broker, err := l.PrivateKafka(l.Context(), namespace)
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(broker.HostAddr), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		return nil, err
	}
	l.Cleanup(client.Close)
	s := &stand{Broker: broker, admin: kadm.NewClient(client)}
	if s.reader, err = offsets.Open(kafkaconn.Settings{Brokers: []string{broker.HostAddr}}); err != nil {
		return nil, err
	}
	l.Cleanup(s.reader.Close)
	return s, s.fill(l.Context(), client)
}

func (s *stand) fill(ctx context.Context, client *kgo.Client) error {
	topics := []string{trimmedTopic}
	for _, count := range partitionCounts {
		topics = append(topics, topicOf(count))
	}
	var records []*kgo.Record
	for _, topic := range topics {
		if _, err := s.admin.CreateTopic(ctx, int32(partitionsIn(topic)), 1, nil, topic); err != nil {
			return err
		}
		for i := range endOffset * partitionsIn(topic) {
			records = append(records, &kgo.Record{Topic: topic, Partition: int32(i / endOffset)})
		}
	}
	if err := client.ProduceSync(ctx, records...).FirstErr(); err != nil {
		return err
	}
	var expired kadm.Offsets
	expired.AddOffset(trimmedTopic, 0, endOffset-10, -1)
	deleted, err := s.admin.DeleteRecords(ctx, expired)
	return cmp.Or(err, deleted.Error())
}

// commit gives each of an experiment's groups its lags for a stage.
func (s *stand) commit(ctx context.Context, e *experiment, stage int) error {
	for i, byTopic := range e.lags[stage] {
		var commits kadm.Offsets
		for topic, lags := range byTopic {
			for id, lag := range lags {
				if lag != none && topic != absentTopic {
					commits.AddOffset(topic, int32(id), endOffset-lag, -1)
				}
			}
		}
		if commits == nil {
			continue
		}
		group := e.Object.Spec.Triggers[i].Metadata["consumerGroup"]
		err := kube.Wait(ctx, "a commit for "+group, func(ctx context.Context) error { return s.admin.CommitAllOffsets(ctx, group, commits) })
		if err != nil {
			return err
		}
	}
	return nil
}

// read replaces the readings that an experiment expects with those that the bundled autoscaler gets from the broker.
func (s *stand) read(ctx context.Context, e *experiment, stage int) {
	settings, err := decide.NewSettings(e.Object, decide.Options{Env: func(name string) string { return e.Env[name] }})
	if err != nil {
		return
	}
	for i, seen := range observe.Read(ctx, settings, s.reader) {
		var r reading
		if seen.Err != nil {
			// From here a stopped broker's port may still accept connections. KEDA goes through its Service, which does not.
			r.Unreachable = errors.Is(seen.Err, decide.ErrUnreachable) || e.outage && stage > 0
			r.Error, _, _ = strings.Cut(fmt.Sprint(seen.Err), ":")
		}
		for _, p := range seen.Partitions {
			r.Partitions = append(r.Partitions, [3]int64{int64(p.ID), p.End, p.Committed})
		}
		e.Readings[stage][i] = r
	}
}
