package controller

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/internal/wait"
)

// batchGap is the least time between two reads of one cluster. It bounds the requests that brokers get, however many
// objects there are, and is the most that batching adds to a look.
const batchGap = 50 * time.Millisecond

// brokerPool shares one connection among all triggers that reach a cluster in the same way.
type brokerPool struct {
	mu       sync.Mutex
	clusters []*brokerCluster
}

// brokerCluster is the loop that reads one cluster for all its triggers.
type brokerCluster struct {
	settings kafkaconn.Settings
	users    int // Guarded by the pool.
	stop     context.CancelFunc
	stopped  chan struct{}
	wake     chan struct{}

	mu      sync.Mutex
	queries []offsets.Query
	answers []chan<- offsets.Result
}

func (p *brokerPool) acquire(settings kafkaconn.Settings) (*brokerCluster, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.clusters {
		if reflect.DeepEqual(c.settings, settings) {
			c.users++
			return c, nil
		}
	}
	reader, err := offsets.Open(settings)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	c := &brokerCluster{settings: settings, users: 1, stop: stop, stopped: make(chan struct{}), wake: make(chan struct{}, 1)}
	p.clusters = append(p.clusters, c)
	go func() {
		defer close(c.stopped)
		defer reader.Close()
		c.run(ctx, reader)
	}()
	return c, nil
}

func (p *brokerPool) release(c *brokerCluster) {
	p.mu.Lock()
	c.users--
	unused := c.users == 0
	p.clusters = slices.DeleteFunc(p.clusters, func(c *brokerCluster) bool { return c.users == 0 })
	p.mu.Unlock()
	if unused {
		c.stop()
		<-c.stopped
	}
}

// ask puts a query in the next batch.
func (c *brokerCluster) ask(query offsets.Query) <-chan offsets.Result {
	answer := make(chan offsets.Result, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queries, c.answers = append(c.queries, query), append(c.answers, answer)
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return answer
}

func (c *brokerCluster) run(ctx context.Context, reader *offsets.Reader) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.wake:
		}
		c.mu.Lock()
		queries, answers := c.queries, c.answers
		c.queries, c.answers = nil, nil
		c.mu.Unlock()

		began := time.Now()
		for i, result := range reader.Read(ctx, queries) {
			answers[i] <- result
		}
		brokerReadSeconds.Observe(time.Since(began).Seconds())
		_ = wait.Until(ctx, began.Add(batchGap))
	}
}
