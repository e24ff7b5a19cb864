package live

import (
	"context"
	"errors"
	"time"

	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// arrivalWindow is the time over which the rate of a load that is not ours is averaged.
const arrivalWindow = 2 * time.Second

// Watch records a group that others feed and run. It only reads.
type Watch struct {
	*Observer
	// Topics and Backlog are as they were found.
	Topics  []record.Topic
	Backlog int64

	sampler *sampler
	meter   *commitMeter
	// produced holds the running total at each recent sample.
	produced []arrival
}

// NewWatch takes a first reading of a query's group and topics.
func NewWatch(ctx context.Context, reader *offsets.Reader, query offsets.Query, duration time.Duration, onSample func(record.Sample)) (*Watch, error) {
	patient, cancel := context.WithTimeout(ctx, brokerPatience)
	defer cancel()
	first, err := read(patient, reader, query)
	if err != nil {
		return nil, err
	}
	if len(first.Partitions) == 0 {
		return nil, errors.New("the trigger names no topic, and its group has committed on none")
	}

	w := &Watch{sampler: &sampler{reader: reader, query: query, duration: duration, stopped: func(time.Duration) bool { return false }}}
	options := recorder.Options{Seconds: duration.Seconds(), Offered: w.arrivalRate, OnSample: onSample}
	var tracks []track
	for _, p := range first.Partitions {
		if p.ID == 0 {
			w.Topics = append(w.Topics, record.Topic{Name: p.Topic})
		}
		w.Topics[len(w.Topics)-1].Partitions++
		lag := record.Offsets{Start: p.Start, End: p.End, Committed: p.Committed}.Lag()
		// What was consumed before the watch is no part of its record.
		past := p.End - lag
		w.Backlog, options.Past, tracks = w.Backlog+lag, options.Past+past, append(tracks, track{next: past, end: past})
		options.Partitions = append(options.Partitions, record.Partition{Topic: p.Topic, Partition: int(p.ID)})
		w.sampler.add(worker.Partition{Topic: p.Topic, ID: p.ID})
	}
	w.Observer = newObserver(recorder.New(options), func(text string) string { return text })
	w.meter = newCommitMeter(w.Observer)
	w.meter.tracks, w.sampler.Observer, w.sampler.meter = tracks, w.Observer, w.meter
	return w, nil
}

// Run records until the duration is over or ctx ends. The record is complete either way.
func (w *Watch) Run(ctx context.Context) error {
	start := time.Now()
	w.begin(start)
	err := w.sampler.run(ctx, start)
	if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, w.sampler.close(context.WithoutCancel(ctx), record.Delivery{}))
}

// arrivalRate stands in for a profile. The recorder calls it for each sample, from the sampler's goroutine.
func (w *Watch) arrivalRate(t float64) float64 {
	for len(w.produced) > 1 && t-w.produced[1].t >= arrivalWindow.Seconds() {
		w.produced = w.produced[1:]
	}
	w.produced = append(w.produced, arrival{w.meter.ledger.Produced, t})
	if oldest := w.produced[0]; t > oldest.t {
		return float64(w.meter.ledger.Produced-oldest.before) / (t - oldest.t)
	}
	return 0
}
