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
	// keep holds the retention of each topic that has one.
	keep    map[string]time.Duration
	pending map[string][]expiry
}

// expiry says that a topic's records below some offsets are due to go.
type expiry struct {
	at   time.Time
	ends map[int32]kadm.Offset
}

// enforce notes where the partitions end now, and deletes what lay below their ends a retention ago.
func (r *retention) enforce(ctx context.Context, admin *kadm.Client, partitions []offsets.Partition) error {
	if len(r.keep) == 0 {
		return nil
	}
	var ends kadm.Offsets
	for _, partition := range partitions {
		ends.AddOffset(partition.Topic, partition.ID, partition.End, -1)
	}
	now, due := time.Now(), kadm.Offsets{}
	for topic, keep := range r.keep {
		pending := append(r.pending[topic], expiry{now.Add(keep), ends[topic]})
		for ; !pending[0].at.After(now); pending = pending[1:] {
			due[topic] = pending[0].ends
		}
		r.pending[topic] = pending
	}
	deleted, err := admin.DeleteRecords(ctx, due)
	if err = errors.Join(err, deleted.Error()); err != nil {
		return fmt.Errorf("deleting expired records: %w", err)
	}
	return nil
}
