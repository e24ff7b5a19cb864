// Package grouplag follows a consumer group's lag on the topic that is being loaded. It never joins the group.
package grouplag

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/internal/wait"
)

const (
	watchInterval = time.Second
	drainInterval = 250 * time.Millisecond
	readTimeout   = 5 * time.Second
)

// Status is what is known about the group.
type Status struct {
	Name string `json:"name"`
	// Lag counts the records past the group's commits, and all of a partition that has no commit. It is nil while
	// the offsets cannot be read.
	Lag     *int64 `json:"lag"`
	PeakLag int64  `json:"peakLag"`
	Members int    `json:"members"`
	// DrainSeconds is how long after the last acknowledgement the group had committed everything, if that was seen.
	DrainSeconds *float64 `json:"drainSeconds"`
}

// Watcher reads a group's lag once a second.
type Watcher struct {
	reader  *offsets.Reader
	query   offsets.Query
	stop    context.CancelFunc
	polling sync.WaitGroup

	mu     sync.Mutex
	status Status
}

// Watch returns after a first reading, so that a group that cannot be read is reported before any load is sent.
func Watch(ctx context.Context, settings kafkaconn.Settings, group, topic string) (*Watcher, error) {
	reader, err := offsets.Open(settings)
	if err != nil {
		return nil, err
	}
	w := &Watcher{reader: reader, status: Status{Name: group}, query: offsets.Query{Group: group, Topics: []string{topic}, Starts: true, Members: true}}
	if _, err := w.read(ctx); err != nil {
		reader.Close()
		return nil, err
	}
	ctx, w.stop = context.WithCancel(ctx)
	w.polling.Go(func() {
		for wait.For(ctx, watchInterval) == nil {
			w.Refresh(ctx)
		}
	})
	return w, nil
}

// Refresh takes a reading now. A failure shows as an unknown lag.
func (w *Watcher) Refresh(ctx context.Context) { _, _ = w.read(ctx) }

// Close stops the readings.
func (w *Watcher) Close() {
	w.stop()
	w.polling.Wait()
	w.reader.Close()
}

// Status returns the latest reading. A nil watcher has none.
func (w *Watcher) Status() *Status {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return new(w.status)
}

// Drain waits until the group has committed all that is in the topic now, whatever others add meanwhile. If it has
// not within limit, the error carries [exit.Failed].
func (w *Watcher) Drain(ctx context.Context, limit time.Duration) error {
	began := time.Now()
	targets := map[int32]int64{}
	for {
		partitions, err := w.read(ctx)
		var left int64
		for _, p := range partitions {
			if _, known := targets[p.ID]; !known {
				targets[p.ID] = p.End
			}
			left += unread(p, targets[p.ID])
		}
		switch {
		case err == nil && left == 0:
			w.mu.Lock()
			defer w.mu.Unlock()
			w.status.DrainSeconds = new(time.Since(began).Seconds())
			return nil
		case time.Since(began) >= limit:
			return cmp.Or(err, exit.Failed.Errorf("group %q did not drain within %v: its lag is %d", w.query.Group, limit, left))
		case wait.For(ctx, drainInterval) != nil:
			return ctx.Err()
		}
	}
}

func (w *Watcher) read(ctx context.Context) ([]offsets.Partition, error) {
	limited, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	result := w.reader.ReadOne(limited, w.query)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if result.Err != nil {
		w.status.Lag = nil
		return nil, exit.Environment.Errorf("read the lag of group %q: %w", w.query.Group, result.Err)
	}
	var lag int64
	for _, p := range result.Partitions {
		lag += unread(p, p.End)
	}
	w.status.Lag, w.status.PeakLag, w.status.Members = &lag, max(w.status.PeakLag, lag), len(result.Group.Members)
	return result.Partitions, nil
}

// unread counts the records before end that the group has yet to commit.
func unread(p offsets.Partition, end int64) int64 { return max(0, end-max(p.Committed, p.Start)) }
