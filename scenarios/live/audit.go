package live

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"time"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/wait"
	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/reports/record"
)

// outputGrace lets results arrive that an application had handed to its producer when it committed.
const outputGrace = 2 * time.Second

// tally counts the records that share one identity. There is more than one if the payloads repeat.
type tally struct{ sent, committed, results int64 }

// auditOutput balances the ledger by the application's output topic, in which each record should have one result.
func (s *Session) auditOutput(ctx context.Context, v *view) (record.Ledger, error) {
	output, seed := s.Plan.Output(), maphash.MakeSeed()
	identity := func(message *kgo.Record) (uint64, bool) {
		if output.ID == "" {
			return maphash.Bytes(seed, message.Value), true
		}
		field := gjson.GetBytes(message.Value, output.ID)
		return maphash.String(seed, field.String()), field.Exists()
	}

	ledger := record.Ledger{Duplicates: new(int64), Lost: new(int64)}
	inputs, committed := map[worker.Partition]span{}, map[worker.Partition]int64{}
	for i, at := range v.offsets {
		inputs[v.partitions[i]], committed[v.partitions[i]] = span{0, at.End}, at.Committed
		ledger.Produced += at.End
	}
	tallies, anonymous := map[uint64]tally{}, 0
	err := s.readBack(ctx, inputs, func(message *kgo.Record) {
		id, found := identity(message)
		t := tallies[id]
		if t.sent++; message.Offset < committed[worker.Partition{Topic: message.Topic, ID: message.Partition}] {
			t.committed++
		}
		if tallies[id] = t; !found {
			anonymous++
		}
	})
	if anonymous > 0 {
		return ledger, fmt.Errorf("app.output.id: %d of the records sent have no JSON field %q", anonymous, output.ID)
	}
	if err == nil {
		err = s.readOutput(ctx, func(message *kgo.Record) {
			if id, found := identity(message); found && tallies[id].sent > 0 {
				t := tallies[id]
				t.results++
				tallies[id] = t
			}
		})
	}
	for _, t := range tallies {
		done := min(t.results, t.sent)
		ledger.Consumed += done
		*ledger.Duplicates += t.results - done
		*ledger.Lost += max(t.committed-done, 0)
		ledger.Waiting += t.sent - max(t.committed, done)
	}
	return ledger, err
}

func (s *Session) readOutput(ctx context.Context, visit func(*kgo.Record)) error {
	if err := wait.For(ctx, outputGrace); err != nil {
		return err
	}
	topic := s.Rename(s.Plan.Output().Topic)
	ends, err := s.admin.ListCommittedOffsets(ctx, topic) // The last stable offsets: an open transaction is not waited for.
	if err = errors.Join(err, ends.Error()); err != nil {
		return fmt.Errorf("reading the end of %s: %w", topic, err)
	}
	spans := map[worker.Partition]span{}
	for id, end := range ends[topic] {
		spans[worker.Partition{Topic: topic, ID: id}] = span{0, end.Offset}
	}
	return s.readBack(ctx, spans, visit)
}
