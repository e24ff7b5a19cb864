package worker

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/internal/wait"
)

const (
	// prefetch is how much work a member holds for each partition: enough to ride out a slow fetch.
	prefetch = 2 * time.Second
	// maxCatchUp bounds the time that a member makes up for after its process was kept off the CPU.
	maxCatchUp = time.Second
)

// member is one member of the group. Fetching, working and committing run apart, and the client's own goroutine
// handles rebalances, so however deep the backlog, a rebalance waits for one record at most.
type member struct {
	*Worker
	link   *link
	client *kgo.Client
	// arrived wakes work when there are new jobs.
	arrived chan struct{}
	// inHand is held while a record is processed.
	inHand sync.Mutex
	// settling is held while progress is reported and committed, which keeps both in order.
	settling sync.Mutex
	// reportsLost, once set, forbids any further commit.
	reportsLost error

	mu      sync.Mutex
	queues  []*queue
	current *queue // of the record in hand
	unsent  []*Report
	// free is when the member can start its next record. Each record moves it on by exactly the work time, so
	// that late timers do not add up to a lower rate.
	free time.Time
}

func newMember(w *Worker, link *link) *member {
	return &member{Worker: w, link: link, arrived: make(chan struct{}, 1)}
}

func (m *member) run(ctx, stop context.Context) error {
	m.mu.Lock() // The client may call back before NewClient has returned.
	client, err := kgo.NewClient(append(m.groupOptions(),
		kgo.WithContext(ctx),
		kgo.OnPartitionsAssigned(m.onAssigned),
		kgo.OnPartitionsRevoked(m.onRevoked),
		kgo.OnPartitionsLost(m.onLost))...)
	m.client = client
	m.mu.Unlock()
	if err != nil {
		return fmt.Errorf("joining group %s: %w", m.Group, err)
	}
	// Leaving the group revokes every partition, which makes the last report and commit.
	defer client.CloseAllowingRebalance()

	tasks, stop := errgroup.WithContext(stop)
	tasks.Go(func() error { m.fetch(stop); return nil })
	tasks.Go(func() error { m.work(ctx, stop); return nil })
	tasks.Go(func() error { return m.settleRegularly(ctx, stop) })
	return tasks.Wait()
}

// queueLimit is the number of jobs above which a partition is no longer fetched.
func (m *member) queueLimit() int { return max(int(prefetch/m.WorkTime), 2) }

func (m *member) fetch(stop context.Context) {
	for stop.Err() == nil {
		fetches := m.client.PollFetches(stop)
		fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
			if fetched.Err != nil && stop.Err() == nil {
				m.Log.Warn("fetch failed", "topic", fetched.Topic, "partition", fetched.Partition, "error", fetched.Err)
			}
			m.enqueue(Partition{fetched.Topic, fetched.Partition}, fetched.Records)
		})
		m.client.AllowRebalance()
		select {
		case m.arrived <- struct{}{}:
		default:
		}
	}
}

func (m *member) enqueue(partition Partition, records []*kgo.Record) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(m.queues, func(q *queue) bool { return q.Partition == partition })
	if i < 0 {
		return
	}
	q := m.queues[i]
	q.push(records, time.Now())
	if len(q.jobs) > m.queueLimit() && !q.paused {
		q.paused = true
		m.client.PauseFetchPartitions(q.asMap())
	}
}

func (m *member) work(ctx, stop context.Context) {
	var known *Conditions
	for stop.Err() == nil {
		conditions, changed := m.link.current()
		if conditions != known {
			known = conditions
			m.holdUntil(time.Now()) // Time spent blocked is not made up for.
		}
		if conditions != nil && m.process(ctx, conditions) {
			continue
		}
		select {
		case <-stop.Done():
		case <-m.arrived:
		case <-changed:
		}
	}
}

// process works on the record that has waited longest, and reports whether there was one.
func (m *member) process(ctx context.Context, conditions *Conditions) bool {
	m.inHand.Lock()
	defer m.inHand.Unlock()
	q, next, done := m.take(conditions)
	if q == nil || wait.Until(ctx, done) != nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.current = nil
	if begun := q.finish(next, time.Now()); begun != nil {
		m.unsent = append(m.unsent, begun)
	}
	return true
}

// take picks the next job and says when it will be done. The queue is nil if there is no job.
func (m *member) take(conditions *Conditions) (q *queue, next job, done time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if q = oldest(m.queues, conditions.Blocked); q == nil {
		return nil, next, done
	}
	next, m.current = q.pop(), q
	if q.paused && len(q.jobs) <= m.queueLimit()/2 {
		q.paused = false
		m.client.ResumeFetchPartitions(q.asMap())
	}

	start := latest(latest(m.free, next.fetched), time.Now().Add(-maxCatchUp))
	m.free = start.Add(time.Duration(float64(m.WorkTime) * conditions.Slowdown))
	if m.Downstream != nil {
		m.free = latest(m.free, m.Downstream.serve(start))
	}
	return q, next, m.free
}

func (m *member) holdUntil(t time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.free = latest(m.free, t)
}
