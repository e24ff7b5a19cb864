package controller

import (
	"context"

	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/observe"
	"github.com/lagrig/lagrig/internal/offsets"
)

// scalar is a source of one figure: a Prometheus query, or a queue's length.
type scalar interface {
	Read(ctx context.Context) decide.Reading
	Close()
}

// sensor is a source that has been opened.
type sensor struct {
	query   offsets.Query
	brokers *brokerCluster
	scalar  scalar
	latest  decide.Reading // Of the scalar.
	err     error          // Why it could not be opened.
}

// sensors has one for each of an object's triggers.
type sensors []sensor

func openSensors(sources []source, pool *brokerPool) sensors {
	opened := make(sensors, len(sources))
	for i, source := range sources {
		switch s := &opened[i]; {
		case source.brokers != nil:
			s.query = source.query
			s.brokers, s.err = pool.acquire(*source.brokers)
		case source.prometheus != nil:
			s.watch(observe.NewPrometheus(*source.prometheus))
		case source.queue != nil:
			s.watch(source.queue.Open())
		}
	}
	return opened
}

func (s *sensor) watch(g scalar, err error) {
	if s.err = err; err == nil {
		s.scalar = g
	}
}

func (all sensors) close(pool *brokerPool) {
	for _, s := range all {
		if s.brokers != nil {
			pool.release(s.brokers)
		}
		if s.scalar != nil {
			s.scalar.Close()
		}
	}
}

// read asks all brokers before it waits for any. A look is for brokers alone: it comes too often for the others.
func (all sensors) read(ctx context.Context, cause decide.Cause) []decide.Reading {
	readings, answers := make([]decide.Reading, len(all)), make([]<-chan offsets.Result, len(all))
	for i, s := range all {
		if readings[i].Err = s.err; s.brokers != nil {
			answers[i] = s.brokers.ask(s.query)
		}
	}
	for i, s := range all {
		switch {
		case s.scalar != nil:
			if cause != decide.Look {
				all[i].latest = s.scalar.Read(ctx)
			}
			readings[i] = all[i].latest
		case s.brokers != nil:
			select {
			case result := <-answers[i]:
				readings[i] = observe.Reading(result)
			case <-ctx.Done():
				readings[i].Err = ctx.Err()
			}
		}
	}
	return readings
}
