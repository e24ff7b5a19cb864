package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/internal/wait"
	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/reports/record"
)

const (
	// lookInterval is the resolution of the times at which commits and assignments are seen.
	lookInterval = 250 * time.Millisecond
	// looksPerSample gives two samples a second, so that a late one still leaves one in every second.
	looksPerSample = 2
	// lookTimeout gives up on one reading, and not on the run.
	lookTimeout = 3 * time.Second
	// restartPatience is how long a broker that the scenario stopped may take to come back.
	restartPatience = time.Minute
)

// view is the broker as it was last read, with the partitions in the record's order.
type view struct {
	at         time.Time
	partitions []worker.Partition
	offsets    []record.Offsets
	group      offsets.Group
	// held lists the partitions of each of the group's members.
	held [][]int
}

// meter says how much has been consumed, and how long it waited.
type meter interface {
	// observe is shown every reading.
	observe(v *view)
	consumed() int64
	// close accounts for every record as of the last reading, and gives the ages of those that still wait.
	close(ctx context.Context, v *view) (record.Ledger, record.Histogram, error)
}

// sampler reads the broker, and tells the meter and the recorder.
type sampler struct {
	*Observer
	reader   *offsets.Reader
	query    offsets.Query
	duration time.Duration
	meter    meter
	// stopped reports whether the scenario has the broker stopped at a time.
	stopped   func(time.Duration) bool
	retention *retention

	view
	index map[worker.Partition]int
	// giveUpAt is when the broker will have been silent for too long.
	giveUpAt time.Time
	// owners names the replica that held each partition when the group was last stable.
	owners []string
}

// read returns the offsets of a query's topics, and its group.
func read(ctx context.Context, reader *offsets.Reader, query offsets.Query) (offsets.Result, error) {
	query.Starts, query.Members = true, true
	result := reader.ReadOne(ctx, query)
	if errors.Is(result.Err, context.DeadlineExceeded) {
		return result, fmt.Errorf("the broker does not answer: %w", result.Err)
	}
	return result, result.Err
}

// add appends a partition to the record's order.
func (s *sampler) add(partition worker.Partition) {
	if s.index == nil {
		s.index = map[worker.Partition]int{}
	}
	s.index[partition] = len(s.partitions)
	s.partitions, s.offsets = append(s.partitions, partition), append(s.offsets, record.Offsets{})
}

// run samples until the duration is over, or the broker has been silent for too long.
func (s *sampler) run(ctx context.Context, start time.Time) error {
	s.giveUpAt = start.Add(brokerPatience)
	for look := 0; ; look++ {
		at := time.Duration(look) * lookInterval
		if err := wait.Until(ctx, start.Add(min(at, s.duration))); err != nil || at >= s.duration {
			return err
		}
		if time.Since(start) > at+2*lookInterval {
			continue // The last reading was slow. Its successors are dropped, not bunched.
		}
		// A broker that the scenario has stopped cannot be read, and neither can its offsets move.
		if s.stopped(at) {
			s.giveUpAt = time.Now().Add(restartPatience)
		} else if err := s.look(ctx); err == nil {
			s.giveUpAt = time.Now().Add(brokerPatience)
		} else if ctx.Err() == nil && time.Now().After(s.giveUpAt) {
			return fmt.Errorf("the broker has failed: %w", err)
		} else {
			continue
		}
		if look%looksPerSample == 0 {
			s.Recorder.Sample(s.Now(), s.offsets, s.meter.consumed())
		}
	}
}

// look reads the broker once.
func (s *sampler) look(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	if err := s.retention.enforce(ctx); err != nil {
		return err
	}
	reading, err := read(ctx, s.reader, s.query)
	if err != nil {
		return err
	}
	s.retention.note(reading.Partitions)
	s.at = time.Now()
	for _, read := range reading.Partitions {
		partition := worker.Partition{Topic: read.Topic, ID: read.ID}
		if _, known := s.index[partition]; !known {
			s.add(partition)
			s.Recorder.AddPartitions(record.Partition{Topic: s.restore(read.Topic), Partition: int(read.ID)})
		}
		s.offsets[s.index[partition]] = record.Offsets{Start: read.Start, End: read.End, Committed: read.Committed}
	}
	s.recordGroup(reading.Group)
	s.meter.observe(&s.view)
	return nil
}

// recordGroup notes who holds what. A broker shows no assignment during a rebalance, so the last one stands until
// the group is stable again: cooperative members do keep working on it.
func (s *sampler) recordGroup(group offsets.Group) {
	s.group, s.held = group, make([][]int, len(group.Members))
	rebalancing := group.State != offsets.Stable && group.State != offsets.Empty
	owners := make([]string, len(s.partitions))
	for m, member := range group.Members {
		replica, _ := s.replicaOf(member)
		for _, assigned := range member.Assigned {
			for _, id := range assigned.Partitions {
				if i, known := s.index[worker.Partition{Topic: assigned.Topic, ID: id}]; known {
					owners[i], s.held[m] = replica, append(s.held[m], i)
				}
			}
		}
	}
	if !rebalancing {
		s.owners = owners
	}
	s.Recorder.Assignment(s.Seconds(s.at), rebalancing, len(group.Members), s.owners)
}

// close takes the last sample and settles the accounts, as far as the broker still lets it.
func (s *sampler) close(ctx context.Context, delivery record.Delivery) error {
	unread := Await(ctx, "the last reading of the broker", max(time.Until(s.giveUpAt), lookTimeout), s.look)
	if unread != nil {
		var giveUp context.CancelFunc
		ctx, giveUp = context.WithCancel(ctx)
		giveUp()
	}
	ledger, unfinished, err := s.meter.close(ctx, &s.view)
	s.Recorder.Close(delivery, ledger, unfinished)
	if unread != nil {
		return unread
	}
	s.Recorder.Sample(s.Seconds(s.at), s.offsets, s.meter.consumed())
	return err
}
