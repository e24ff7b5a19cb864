package worker

import (
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func (m *member) onAssigned(_ context.Context, _ *kgo.Client, assigned map[string][]int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for topic, ids := range assigned {
		for _, id := range ids {
			m.queues = append(m.queues, &queue{Partition: Partition{topic, id}})
			m.free = latest(m.free, time.Now().Add(m.RebalanceStall))
		}
	}
}

// onRevoked hands partitions over with all that was finished on them committed, so that nothing is done twice.
func (m *member) onRevoked(ctx context.Context, _ *kgo.Client, revoked map[string][]int32) {
	released := m.release(revoked)
	m.settling.Lock()
	defer m.settling.Unlock()
	if err := m.settle(ctx, released); err != nil && ctx.Err() == nil {
		m.Log.Warn("partitions handed over uncommitted", "error", err)
	}
}

// onLost forgets partitions that others hold already. It is too late to commit, but the work is still reported.
func (m *member) onLost(_ context.Context, _ *kgo.Client, lost map[string][]int32) { m.release(lost) }

// release stops work on partitions, once the record in hand is finished if it is one of theirs.
func (m *member) release(partitions map[string][]int32) (released []*queue) {
	m.mu.Lock()
	m.queues = slices.DeleteFunc(m.queues, func(q *queue) bool {
		if !slices.Contains(partitions[q.Topic], q.ID) {
			return false
		}
		released = append(released, q)
		return true
	})
	m.client.ResumeFetchPartitions(partitions) // A pause would outlive the assignment.
	busy := slices.Contains(released, m.current)
	m.mu.Unlock()

	if busy {
		m.inHand.Lock()
		defer m.inHand.Unlock()
	}
	return released
}
