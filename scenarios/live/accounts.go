package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/reports/record"
)

// reportFeed enters the workers' reports in the ledger as they arrive.
type reportFeed struct {
	client  *kgo.Client
	reading sync.WaitGroup
	// entered is the offset after the last report that was entered.
	entered atomic.Int64
}

func (s *Session) followReports() (*reportFeed, error) {
	client, err := s.consumer(map[string]map[int32]kgo.Offset{
		s.harnessTopic(): {worker.ReportsPartition: kgo.NewOffset().AtStart()},
	})
	if err != nil {
		return nil, err
	}
	feed := &reportFeed{client: client}
	feed.reading.Go(func() {
		for fetches := client.PollFetches(client.Context()); !fetches.IsClientClosed() && client.Context().Err() == nil; {
			fetches.EachRecord(func(message *kgo.Record) {
				// A report that cannot be read leaves its records unprocessed, which the ledger then shows.
				var report worker.Report
				if json.Unmarshal(message.Value, &report) == nil {
					t := s.Seconds(report.Finished)
					s.Recorder.Waits(t, s.ledger.Enter(&report, t))
				}
				feed.entered.Store(message.Offset + 1)
			})
			fetches = client.PollFetches(client.Context())
		}
	})
	return feed, nil
}

// close stops the feed, which fixes the ledger. It may be called twice.
func (f *reportFeed) close() {
	f.client.Close()
	f.reading.Wait()
}

func (s *Session) consumer(from map[string]map[int32]kgo.Offset) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(s.Client, []kgo.Opt{kgo.ConsumePartitions(from)})...)
}

// closeAccounts takes the last sample and balances the ledger. The replicas still run, so the order matters: first
// the offsets, then every report that was stored by then, which covers all that those offsets show as committed.
func (s *Session) closeAccounts(ctx context.Context, sampler *sampler, reports *reportFeed, delivery record.Delivery) error {
	err := Await(ctx, "the last reading of the broker", brokerPatience, sampler.look)
	end := time.Now()
	if err == nil {
		err = Await(ctx, "the workers' last reports", brokerPatience, s.caughtUp(reports))
	}
	reports.close()

	offsets := map[worker.Partition]record.Offsets{}
	for i, partition := range sampler.partitions {
		offsets[partition] = sampler.offsets[i]
	}
	var unfinished record.Histogram
	if err == nil {
		sampler.sample(s.Seconds(end))
		unfinished, err = s.unfinishedAges(ctx, offsets, end)
	}
	s.Recorder.Close(delivery, s.ledger.Balance(offsets), unfinished)
	return err
}

// caughtUp returns a check that passes once the feed has entered all that was reported at the first call.
func (s *Session) caughtUp(reports *reportFeed) func(context.Context) error {
	var stored *int64
	return func(ctx context.Context) error {
		if stored == nil {
			ends, err := s.admin.ListEndOffsets(ctx, s.harnessTopic())
			if err = errors.Join(err, ends.Error()); err != nil {
				return err
			}
			stored = new(ends[s.harnessTopic()][worker.ReportsPartition].Offset)
		}
		if entered := reports.entered.Load(); entered < *stored {
			return fmt.Errorf("%d of %d were read", entered, *stored)
		}
		return nil
	}
}

// unfinishedAges reads back the records that are still waiting, for their ages at the end of the run.
func (s *Session) unfinishedAges(ctx context.Context, offsets map[worker.Partition]record.Offsets, end time.Time) (record.Histogram, error) {
	var ages record.Histogram
	from, unread := map[string]map[int32]kgo.Offset{}, int64(0)
	for partition, at := range offsets {
		if at.Lag() == 0 {
			continue
		}
		if from[partition.Topic] == nil {
			from[partition.Topic] = map[int32]kgo.Offset{}
		}
		from[partition.Topic][partition.ID] = kgo.NewOffset().At(at.End - at.Lag())
		unread += at.Lag()
	}
	client, err := s.consumer(from)
	if err != nil {
		return ages, err
	}
	defer client.Close()

	for unread > 0 {
		patient, cancel := context.WithTimeout(ctx, brokerPatience)
		fetches := client.PollFetches(patient)
		cancel()
		if err := fetches.Err(); err != nil {
			return ages, fmt.Errorf("reading back the unfinished records: %w", err)
		}
		fetches.EachRecord(func(message *kgo.Record) {
			partition := worker.Partition{Topic: message.Topic, ID: message.Partition}
			if message.Offset >= offsets[partition].End {
				return
			}
			unread--
			if !s.ledger.Processed(partition, message.Offset) {
				ages.Add(s.Seconds(end)-s.Seconds(message.Timestamp), 1)
			}
		})
	}
	return ages, nil
}
