package live

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/worker"
)

// span is the offsets from one up to, and not including, another.
type span struct{ from, to int64 }

// readBack calls visit with every record in the spans, apart from those of aborted transactions.
func (s *Session) readBack(ctx context.Context, spans map[worker.Partition]span, visit func(*kgo.Record)) error {
	from, unread := map[string]map[int32]kgo.Offset{}, map[worker.Partition]bool{}
	for partition, span := range spans {
		if span.from >= span.to {
			continue
		}
		if from[partition.Topic] == nil {
			from[partition.Topic] = map[int32]kgo.Offset{}
		}
		from[partition.Topic][partition.ID], unread[partition] = kgo.NewOffset().At(span.from), true
	}
	// A span may end in a transaction's marker, which has to be seen for the span to be known as read.
	client, err := s.consumer(from, kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	if err != nil {
		return err
	}
	defer client.Close()

	for len(unread) > 0 {
		patient, cancel := context.WithTimeout(ctx, brokerPatience)
		fetches := client.PollFetches(patient)
		cancel()
		if err := fetches.Err(); err != nil {
			return fmt.Errorf("reading records back: %w", err)
		}
		fetches.EachRecord(func(message *kgo.Record) {
			partition := worker.Partition{Topic: message.Topic, ID: message.Partition}
			end := spans[partition].to
			if message.Offset < end && !message.Attrs.IsControl() {
				visit(message)
			}
			if message.Offset >= end-1 {
				delete(unread, partition)
			}
		})
	}
	return nil
}
