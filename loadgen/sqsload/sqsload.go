// Package sqsload sends a load to an Amazon SQS queue.
package sqsload

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/internal/sqsqueue"
	"github.com/lagrig/lagrig/internal/wait"
	"github.com/lagrig/lagrig/loadgen/payload"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

const (
	// maxRequests bounds those in flight. Beyond it messages leave late, which the summary shows.
	maxRequests = 64
	// requestTimeout covers the SDK's retries.
	requestTimeout = 30 * time.Second
)

// Summary accounts for the messages that were due.
type Summary struct {
	Scheduled    int64   `json:"scheduled"`
	Acknowledged int64   `json:"acknowledged"`
	Failed       int64   `json:"failed"`
	Seconds      float64 `json:"seconds"`
	// MaxBehindSeconds is the longest from a message's scheduled time to the answer.
	MaxBehindSeconds float64 `json:"maxBehindSeconds"`
}

type sender struct {
	queue    *sqsqueue.Queue
	requests errgroup.Group

	mu      sync.Mutex
	summary Summary
}

// Send plays a paced timetable until it or ctx ends, and waits for the answers. The error is the first failure's.
func Send(ctx context.Context, queue *sqsqueue.Queue, table timetable.Timetable, values *payload.Maker) (Summary, error) {
	s, start := sender{queue: queue}, time.Now()
	s.requests.SetLimit(maxRequests)
	var next int64
	for slot := range table.Slots() {
		due := start.Add(slot.At)
		for next < slot.Through && wait.Until(ctx, due) == nil {
			bodies := make([]string, min(slot.Through-next, sqsqueue.MaxBatch))
			for i := range bodies {
				value, _ := values.Value(nil, &payload.Record{Number: next, Time: due})
				bodies[i] = string(value)
				next++
			}
			s.requests.Go(func() error { return s.send(context.WithoutCancel(ctx), bodies, due) })
		}
		if ctx.Err() != nil {
			break
		}
	}
	_ = wait.Until(ctx, start.Add(table.End())) // An interruption is reported below.
	err := s.requests.Wait()
	s.summary.Scheduled, s.summary.Seconds = next, time.Since(start).Seconds()
	return s.summary, cmp.Or(err, ctx.Err())
}

func (s *sender) send(ctx context.Context, bodies []string, due time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	taken, err := s.queue.Send(ctx, bodies)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.summary.Acknowledged += int64(taken)
	s.summary.Failed += int64(len(bodies) - taken)
	s.summary.MaxBehindSeconds = max(s.summary.MaxBehindSeconds, time.Since(due).Seconds())
	return err
}
