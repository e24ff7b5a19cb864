package live

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/internal/wait"
	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/scenarios"
)

// Workload is what an environment adds to a session: the replicas, and the autoscaler that sizes them. It has asked
// for the plan's initial replicas before Play is called, and tells the session's recorder of every change.
type Workload interface {
	// Begin switches the autoscaler on, and returns the moment, now or soon, at which the profile is to start.
	Begin(ctx context.Context) (time.Time, error)
	// Inject is called at the time t when a fault that acts on the workload or the broker begins, and when it ends.
	// Faults may overlap, so the plan says what holds from then on.
	Inject(ctx context.Context, fault scenarios.Fault, t time.Duration) error
}

// Play runs the plan from start to end. ctx may be cancelled with a cause, which Play then returns.
func (s *Session) Play(ctx context.Context, workload Workload) error {
	err := s.play(ctx, workload)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (s *Session) play(ctx context.Context, workload Workload) error {
	if err := s.awaitInitialReplicas(ctx); err != nil {
		return err
	}
	load, err := s.prepareLoad(ctx)
	if err != nil {
		return err
	}
	defer load.close()
	sampler, release, err := s.newSampler()
	if err != nil {
		return err
	}
	defer release()

	start, err := workload.Begin(ctx)
	if err != nil {
		return err
	}
	s.begin(start)
	if err := wait.Until(ctx, start); err != nil {
		return err
	}

	tasks, running := errgroup.WithContext(ctx)
	tasks.Go(func() error { return load.run(running, start) })
	tasks.Go(func() error { return s.injectFaults(running, start, workload) })
	tasks.Go(func() error { return sampler.run(running, start) })
	played := tasks.Wait()

	// However the run ended, what there is of it is accounted for, unless it is the broker that is gone.
	closed := sampler.close(context.WithoutCancel(ctx), load.delivery())
	if played != nil {
		return played
	}
	return closed
}

// newSampler returns a sampler with the meter that suits the consumer, and a function that releases it.
func (s *Session) newSampler() (_ *sampler, release func(), err error) {
	sampler := &sampler{
		Observer: s.Observer, reader: s.Reader, query: s.query(), duration: s.Plan.Duration,
		stopped: s.Plan.BrokerStoppedAt, retention: s.newRetention(),
	}
	for _, partition := range s.Plan.Partitions() {
		sampler.add(worker.Partition{Topic: s.Rename(partition.Topic), ID: int32(partition.Partition)})
	}
	if s.Plan.Own() {
		meter := newCommitMeter(s.Observer)
		if sampler.meter = meter; s.Plan.Output() != nil {
			meter.audit = s.auditOutput
		}
		return sampler, func() {}, nil
	}
	meter, err := newReportMeter(s)
	sampler.meter = meter
	return sampler, meter.stop, err
}

// awaitInitialReplicas waits until the replicas that the run starts with hold their partitions.
func (s *Session) awaitInitialReplicas(ctx context.Context) error {
	want := s.Plan.Replicas * s.Plan.Consumer.Threads
	if want == 0 {
		return nil
	}
	return Await(ctx, "the initial replicas", 2*time.Minute+s.Plan.Consumer.Startup, func(ctx context.Context) error {
		reading, err := read(ctx, s.Reader, s.query())
		if err != nil {
			return err
		}
		held := 0
		for _, member := range reading.Group.Members {
			for _, assigned := range member.Assigned {
				held += len(assigned.Partitions)
			}
		}
		if len(reading.Group.Members) < want || reading.Group.State != offsets.Stable || held != len(reading.Partitions) {
			return fmt.Errorf("the group is %s, and %d of %d members hold %d of %d partitions",
				reading.Group.State, len(reading.Group.Members), want, held, len(reading.Partitions))
		}
		return nil
	})
}
