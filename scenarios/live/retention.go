package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/lagrig/lagrig/internal/offsets"
)

// retention deletes records on time. Kafka's own retention drops whole segments every five minutes, which is too
// coarse for a scenario that lasts two.
type retention struct {
	admin *kadm.Client
	// keep holds the retention of each topic that has one.
	keep    map[string]time.Duration
	pending map[string][]expiry
}

// expiry says that a topic's records below some offsets are due to go.
type expiry struct {
	at   time.Time
	ends map[int32]kadm.Offset
}

// newRetention returns nil, which keeps everything, if no topic has a retention.
func (s *Session) newRetention() *retention {
	r := &retention{admin: s.admin, keep: map[string]time.Duration{}, pending: map[string][]expiry{}}
	for _, topic := range s.Plan.Topics {
		if topic.Retention > 0 {
			r.keep[s.Rename(topic.Name)] = topic.Retention
		}
	}
	if len(r.keep) == 0 {
		return nil
	}
	return r
}

// note remembers where the partitions end now.
func (r *retention) note(partitions []offsets.Partition) {
	if r == nil {
		return
	}
	var ends kadm.Offsets
	for _, partition := range partitions {
		ends.AddOffset(partition.Topic, partition.ID, partition.End, -1)
	}
	for topic, keep := range r.keep {
		r.pending[topic] = append(r.pending[topic], expiry{time.Now().Add(keep), ends[topic]})
	}
}

// enforce deletes what lay below the partitions' ends a retention ago.
func (r *retention) enforce(ctx context.Context) error {
	if r == nil {
		return nil
	}
	due := kadm.Offsets{}
	for topic, pending := range r.pending {
		for ; len(pending) > 0 && time.Now().After(pending[0].at); pending = pending[1:] {
			due[topic] = pending[0].ends
		}
		r.pending[topic] = pending
	}
	if len(due) == 0 {
		return nil
	}
	deleted, err := r.admin.DeleteRecords(ctx, due)
	if err = errors.Join(err, deleted.Error()); err != nil {
		return fmt.Errorf("deleting expired records: %w", err)
	}
	return nil
}
