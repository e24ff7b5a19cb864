package live

import (
	"context"
	"fmt"
	"time"

	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/reports/record"
)

const (
	// lookInterval is the resolution of the times at which replicas are seen to hold partitions.
	lookInterval = 250 * time.Millisecond
	// looksPerSample gives two samples a second, so that a late one still leaves one in every second.
	looksPerSample = 2
	// lookTimeout gives up on one reading, and not on the run.
	lookTimeout = 3 * time.Second
)

// sampler reads the broker, and tells the recorder.
type sampler struct {
	*Session
	retention retention
	// partitions and offsets are in the record's order, as index gives it.
	partitions []worker.Partition
	offsets    []record.Offsets
	index      map[worker.Partition]int
	// owners names the replica that held each partition when the group was last stable.
	owners []string
	// scenarioNames maps the session's topics back.
	scenarioNames map[string]string
}

func newSampler(s *Session) *sampler {
	m := &sampler{Session: s, index: map[worker.Partition]int{}, scenarioNames: map[string]string{}}
	m.retention = retention{keep: map[string]time.Duration{}, pending: map[string][]expiry{}}
	for _, topic := range s.Plan.Topics {
		name := s.Rename(topic.Name)
		m.scenarioNames[name] = topic.Name
		if topic.Retention > 0 {
			m.retention.keep[name] = topic.Retention
		}
		for id := range int32(topic.Partitions) {
			m.add(worker.Partition{Topic: name, ID: id})
		}
	}
	return m
}

func (m *sampler) add(partition worker.Partition) {
	m.index[partition] = len(m.partitions)
	m.partitions, m.offsets = append(m.partitions, partition), append(m.offsets, record.Offsets{})
}

// run samples until the plan's duration is over, or the broker has been silent for too long.
func (m *sampler) run(ctx context.Context, start time.Time) error {
	answered := start
	for look := 0; ; look++ {
		at := time.Duration(look) * lookInterval
		if err := SleepUntil(ctx, start.Add(min(at, m.Plan.Duration))); err != nil || at >= m.Plan.Duration {
			return err
		}
		if time.Since(start) > at+2*lookInterval {
			continue // The last reading was slow. Its successors are dropped, not bunched.
		}
		// A broker that the scenario has stopped cannot be read, and neither can its offsets move.
		if !m.Plan.BrokerStoppedAt(at) {
			if err := m.look(ctx); err != nil && ctx.Err() == nil && time.Since(answered) > brokerPatience {
				return fmt.Errorf("the broker has failed for %s: %w", brokerPatience, err)
			} else if err != nil {
				continue
			}
		}
		answered = time.Now()
		if look%looksPerSample == 0 {
			m.sample(m.Now())
		}
	}
}

// look reads the broker once, and records the group.
func (m *sampler) look(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	if err := m.retention.enforce(ctx, m.admin); err != nil {
		return err
	}
	reading, err := m.read(ctx)
	if err != nil {
		return err
	}
	m.retention.note(reading.Partitions)
	for _, read := range reading.Partitions {
		partition := worker.Partition{Topic: read.Topic, ID: read.ID}
		if _, known := m.index[partition]; !known {
			m.add(partition)
			m.Recorder.AddPartitions(record.Partition{Topic: m.scenarioNames[read.Topic], Partition: int(read.ID)})
		}
		m.offsets[m.index[partition]] = record.Offsets{Start: read.Start, End: read.End, Committed: read.Committed}
	}
	m.recordGroup(reading.Group)
	return nil
}

func (m *sampler) sample(t float64) { m.Recorder.Sample(t, m.offsets, m.ledger.Consumed()) }

// recordGroup notes who holds what. A broker shows no assignment during a rebalance, so the last one stands until
// the group is stable again: cooperative members do keep working on it.
func (m *sampler) recordGroup(group offsets.Group) {
	if group.State != offsets.Stable && group.State != offsets.Empty {
		m.Recorder.Assignment(m.Now(), true, len(group.Members), m.owners)
		return
	}
	m.owners = make([]string, len(m.partitions))
	for _, member := range group.Members {
		for _, assigned := range member.Assigned {
			for _, id := range assigned.Partitions {
				if i, known := m.index[worker.Partition{Topic: assigned.Topic, ID: id}]; known {
					m.owners[i] = member.ClientID
				}
			}
		}
	}
	m.Recorder.Assignment(m.Now(), false, len(group.Members), m.owners)
}
