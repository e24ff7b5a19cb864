package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/ledger"
)

// reportMeter measures by the workers' own reports, which tell of every record.
type reportMeter struct {
	*Session
	ledger  ledger.Ledger
	feed    *kgo.Client
	reading sync.WaitGroup
	// entered is the offset after the last report that was entered in the ledger.
	entered atomic.Int64
}

func newReportMeter(s *Session) (*reportMeter, error) {
	feed, err := s.consumer(map[string]map[int32]kgo.Offset{s.harnessTopic(): {worker.ReportsPartition: kgo.NewOffset().AtStart()}})
	if err != nil {
		return nil, err
	}
	m := &reportMeter{Session: s, feed: feed}
	m.reading.Go(func() {
		for ctx := feed.Context(); ctx.Err() == nil; {
			feed.PollFetches(ctx).EachRecord(m.enter)
		}
	})
	return m, nil
}

func (m *reportMeter) enter(message *kgo.Record) {
	// A report that cannot be read leaves its records unprocessed, which the ledger then shows.
	var report worker.Report
	if json.Unmarshal(message.Value, &report) == nil {
		t := m.Seconds(report.Finished)
		m.Recorder.Waits(t, m.ledger.Enter(&report, t))
	}
	m.entered.Store(message.Offset + 1)
}

// stop fixes the ledger. It may be called twice.
func (m *reportMeter) stop() {
	m.feed.Close()
	m.reading.Wait()
}

func (*reportMeter) observe(*view) {}

func (m *reportMeter) consumed() int64 { return m.ledger.Consumed() }

// close runs while the replicas still do, so the order matters: the offsets have been read, and now come all the
// reports that are stored, which cover every record that those offsets show as committed.
func (m *reportMeter) close(ctx context.Context, v *view) (record.Ledger, record.Histogram, error) {
	err := m.catchUp(ctx)
	m.stop()

	offsets, waiting := map[worker.Partition]record.Offsets{}, map[worker.Partition]span{}
	for i, at := range v.offsets {
		offsets[v.partitions[i]], waiting[v.partitions[i]] = at, span{at.End - at.Lag(), at.End}
	}
	var ages record.Histogram
	if err == nil {
		err = m.readBack(ctx, waiting, func(message *kgo.Record) {
			if !m.ledger.Processed(worker.Partition{Topic: message.Topic, ID: message.Partition}, message.Offset) {
				ages.Add(m.Seconds(v.at)-m.Seconds(message.Timestamp), 1)
			}
		})
	}
	return m.ledger.Balance(offsets), ages, err
}

// catchUp waits until all the reports that are stored now have been entered.
func (m *reportMeter) catchUp(ctx context.Context) error {
	var stored *int64
	return Await(ctx, "the workers' last reports", brokerPatience, func(ctx context.Context) error {
		if stored == nil {
			ends, err := m.admin.ListEndOffsets(ctx, m.harnessTopic())
			if err = errors.Join(err, ends.Error()); err != nil {
				return err
			}
			stored = new(ends[m.harnessTopic()][worker.ReportsPartition].Offset)
		}
		if entered := m.entered.Load(); entered < *stored {
			return fmt.Errorf("%d of %d were read", entered, *stored)
		}
		return nil
	})
}
