package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// reportInterval bounds how stale the harness's count of finished records is.
const reportInterval = 250 * time.Millisecond

// settleRegularly reports and commits until stop is done.
func (m *member) settleRegularly(ctx, stop context.Context) error {
	reports, commits := time.NewTicker(reportInterval), time.NewTicker(m.CommitInterval)
	defer reports.Stop()
	defer commits.Stop()
	for {
		var err error
		select {
		case <-stop.Done():
			return nil
		case <-reports.C:
			err = m.settleHeld(ctx, false)
		case <-commits.C:
			err = m.settleHeld(ctx, true)
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
}

// settleHeld reports all finished work and, if asked to, commits it on the partitions that the member holds.
func (m *member) settleHeld(ctx context.Context, commit bool) error {
	m.settling.Lock()
	defer m.settling.Unlock()
	var held []*queue
	if commit {
		m.mu.Lock()
		held = slices.Clone(m.queues)
		m.mu.Unlock()
	}
	return m.settle(ctx, held)
}

// settle reports all finished work, then commits that of the given queues. The order is what lets the harness call
// a committed record lost if it was never reported. A report that cannot be sent is therefore fatal, whereas a commit
// that is refused, as during a rebalance, is made good by the next.
func (m *member) settle(ctx context.Context, queues []*queue) error {
	reports, offsets := m.takeProgress(queues)
	if err := m.link.send(ctx, reports); err != nil {
		m.reportsLost = fmt.Errorf("reporting finished records: %w", err)
	}
	if m.reportsLost != nil || len(offsets) == 0 {
		return m.reportsLost
	}
	if err := m.commit(ctx, offsets); err != nil {
		m.Log.Warn("commit failed", "error", err)
		return nil
	}
	for q, offset := range offsets {
		q.committed = offset
	}
	return nil
}

// takeProgress returns the unsent reports and, as of the same moment, the queues' offsets that are not yet committed.
func (m *member) takeProgress(queues []*queue) ([]*Report, map[*queue]int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	reports := m.unsent
	m.unsent = nil
	for _, report := range reports {
		report.taken = true
	}
	offsets := map[*queue]int64{}
	for _, q := range queues {
		offset := q.finished
		if m.CommitFirst {
			offset = q.fetched
		}
		if offset > q.committed {
			offsets[q] = offset
		}
	}
	return reports, offsets
}

func (m *member) commit(ctx context.Context, offsets map[*queue]int64) (err error) {
	byTopic := map[string]map[int32]kgo.EpochOffset{}
	for q, offset := range offsets {
		if byTopic[q.Topic] == nil {
			byTopic[q.Topic] = map[int32]kgo.EpochOffset{}
		}
		byTopic[q.Topic][q.ID] = kgo.EpochOffset{Epoch: -1, Offset: offset}
	}
	m.client.CommitOffsetsSync(ctx, byTopic,
		func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, failure error) {
			if err = failure; err != nil {
				return
			}
			for _, topic := range response.Topics {
				for _, partition := range topic.Partitions {
					err = errors.Join(err, kerr.ErrorForCode(partition.ErrorCode))
				}
			}
		})
	return err
}
