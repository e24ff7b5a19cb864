package loadgen

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

// interruptGrace is how long an interrupted run waits for the records in flight.
const interruptGrace = 3 * time.Second

// Generator sends one load to one topic, once.
type Generator struct {
	load        *Load
	config      Config
	sizes       Sizes
	client      *kgo.Client
	closeClient func()

	wire    *wire
	ledger  *ledger
	buffer  *buffer
	dealer  *dealer
	monitor *monitor
}

func newGenerator(load *Load, config Config) *Generator {
	table := config.Timetable(load)
	g := &Generator{load: load, config: config, sizes: load.Sizes(config.Seed, table.Total()), wire: &wire{origin: time.Now()}}
	g.ledger, g.dealer = newLedger(g.wire), newDealer(load, config)
	blank := kgo.Record{Topic: config.Topic, Headers: load.headers}
	g.buffer = newBuffer(config.Producer.bufferBytes(load, g.sizes), g.sizes, blank, g.ledger)
	g.monitor = &monitor{table: table, ledger: g.ledger, wire: g.wire, buffer: g.buffer, deliveryTimeout: config.Producer.deliveryTimeout()}
	return g
}

// Close drops the generator's connections. Run does so itself when it ends.
func (g *Generator) Close() { g.closeClient() }

// Figures returns the run's figures so far. It may be called at any time, from any goroutine.
func (g *Generator) Figures() Figures {
	var f Figures
	g.ledger.read(&f)
	g.monitor.read(&f)
	return f
}

// Run sends the load, with the profile's time 0 at start, and returns when the timetable has ended and every record
// is settled. The zero start means now. Ending ctx stops it early, after a short wait for the records in flight.
//
// The summary holds whatever the error is. That is ctx's error if it ended. Otherwise it carries [exit.Environment]
// if no record was ever acknowledged, and [exit.Failed] if records were lost or the rate was missed.
func (g *Generator) Run(ctx context.Context, start time.Time) (Summary, error) {
	if start.IsZero() {
		start = time.Now().Add(timetable.Resolution)
	}
	// Timestamps are wall time, but pacing must not jump with the wall clock, so start gets a monotonic reading.
	start = g.wire.origin.Add(start.Truncate(timetable.Resolution).Sub(g.wire.origin))
	g.monitor.begin(start)

	// alive ends when the broker is given up.
	alive, abort := context.WithCancelCause(context.WithoutCancel(ctx))
	var watching sync.WaitGroup
	watching.Go(func() { abort(g.monitor.watch(alive)) })
	stopGrace := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(interruptGrace):
			abort(ctx.Err())
		case <-alive.Done():
		}
	})
	defer stopGrace()

	sending, stopSending := context.WithCancel(ctx)
	defer stopSending()
	context.AfterFunc(alive, stopSending)
	g.newSender(start).run(sending)
	g.monitor.endTimetable()

	_ = g.client.Flush(alive) // It fails only when alive has ended, whose cause is kept.
	trouble := context.Cause(alive)
	abort(nil)
	watching.Wait()
	g.monitor.end()
	g.Close()
	_ = g.client.Flush(context.Background()) // Closing fails what is left. This waits until the ledger has it.

	summary := g.summary(start, ctx.Err() != nil)
	switch verdict := summary.Verdict(); {
	case ctx.Err() != nil:
		return summary, ctx.Err()
	case summary.Acknowledged == 0 && summary.Sent > 0:
		return summary, exit.Environment.Errorf("topic %q: %w", g.config.Topic, cmp.Or(trouble, verdict))
	default:
		return summary, exit.Failed.Wrap(errors.Join(trouble, verdict))
	}
}

func (g *Generator) summary(start time.Time, interrupted bool) Summary {
	return Summary{
		Topic: g.config.Topic, Rate: g.load.Profile.String(), Seed: g.config.Seed, Start: start.UTC(),
		Shard:       timetable.Shard{Index: g.config.Shard.Index, Count: g.config.Shard.Stride()},
		Interrupted: interrupted, Figures: g.Figures(),
		BehindLimitSeconds: g.config.MaxBehind.Seconds(), Histogram: g.ledger.latencies,
	}
}
