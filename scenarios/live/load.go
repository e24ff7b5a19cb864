package live

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

// load is a generator for each topic.
type load struct {
	generators []*loadgen.Generator
}

// prepareLoad sends the initial backlog, and connects the generators that will send the profiles.
func (s *Session) prepareLoad(ctx context.Context) (*load, error) {
	l := &load{}
	for i, topic := range s.Plan.Topics {
		config := loadgen.Config{
			Client:   s.Client,
			Topic:    s.Rename(topic.Name),
			Seed:     s.Plan.Seed + uint64(i),
			Duration: s.Plan.Duration,
			// A record outlasts any outage that the scenario holds.
			Producer: loadgen.Producer{DeliveryTimeout: loadgen.DefaultDeliveryTimeout + s.outages()},
		}
		if err := l.add(ctx, topic, config); err != nil {
			l.close()
			return nil, fmt.Errorf("sending to %s: %w", config.Topic, err)
		}
	}
	return l, nil
}

func (l *load) add(ctx context.Context, topic scenarios.Topic, config loadgen.Config) error {
	if err := sendBacklog(ctx, topic, config); err != nil {
		return err
	}
	generator, err := loadgen.Connect(ctx, topic.Load, config)
	if err == nil {
		l.generators = append(l.generators, generator)
	}
	return err
}

func sendBacklog(ctx context.Context, topic scenarios.Topic, config loadgen.Config) error {
	if topic.Backlog == 0 {
		return nil
	}
	unpaced := *topic.Load
	unpaced.Poisson = false
	if err := unpaced.Profile.UnmarshalText([]byte("max")); err != nil {
		return err
	}
	config.Duration, config.Count = 0, topic.Backlog
	generator, err := loadgen.Connect(ctx, &unpaced, config)
	if err != nil {
		return err
	}
	_, err = generator.Run(ctx, time.Time{})
	return err
}

// run sends the profiles. A generator that falls behind or loses records is no error here: the record shows it, and
// the verdict is then inconclusive.
func (l *load) run(ctx context.Context, start time.Time) error {
	senders, ctx := errgroup.WithContext(ctx)
	for _, generator := range l.generators {
		senders.Go(func() error {
			if _, err := generator.Run(ctx, start); exit.CodeOf(err) != exit.Failed {
				return err
			}
			return nil
		})
	}
	return senders.Wait()
}

func (l *load) delivery() record.Delivery {
	var delivery record.Delivery
	for _, generator := range l.generators {
		figures := generator.Figures()
		delivery.Scheduled += figures.Scheduled
		delivery.Acknowledged += figures.Acknowledged
		delivery.Failed += figures.Failed
		delivery.MaxBehindSeconds = max(delivery.MaxBehindSeconds, figures.MaxBehindSeconds)
	}
	return delivery
}

func (l *load) close() {
	for _, generator := range l.generators {
		generator.Close()
	}
}
