package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lagrig/lagrig/internal/wait"
	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/scenarios"
)

// change is a fault that begins, or one that ends.
type change struct {
	at    time.Duration
	fault scenarios.Fault
}

// injectFaults lets the workers start, then begins and ends each fault at its time.
func (s *Session) injectFaults(ctx context.Context, start time.Time, workload Workload) error {
	if err := s.impose(ctx, 0); err != nil {
		return fmt.Errorf("starting the workers: %w", err)
	}
	var changes []change
	for _, fault := range s.Plan.Faults {
		changes = append(changes, change{fault.At, fault})
		if fault.Lasts() {
			changes = append(changes, change{fault.At + fault.For, fault})
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	for _, change := range changes {
		// An interrupt brings the end of an outage forward, so that the broker is there to close the accounts with.
		if err := wait.Until(ctx, start.Add(change.at)); err != nil {
			return errors.Join(err, s.endOutage(context.WithoutCancel(ctx), workload))
		}
		if err := s.apply(ctx, change, workload); err != nil {
			return fmt.Errorf("fault %s at %s: %w", change.fault.Kind(), change.at, err)
		}
	}
	return nil
}

func (s *Session) apply(ctx context.Context, change change, workload Workload) error {
	switch fault := change.fault; fault.Kind() {
	case scenarios.SlowConsumer, scenarios.BlockPartition:
		return s.impose(ctx, change.at)
	case scenarios.AddPartitions:
		added, err := s.admin.CreatePartitions(ctx, fault.AddPartitions, s.Rename(fault.Topic))
		return errors.Join(err, added.Error())
	default:
		return workload.Inject(ctx, fault, change.at)
	}
}

// impose tells the workers of the conditions at t.
func (s *Session) impose(ctx context.Context, t time.Duration) error {
	conditions := worker.Conditions{Slowdown: s.Plan.Slowdown(t)}
	for _, fault := range s.Plan.Faults {
		if fault.BlockPartition != nil && fault.HoldsAt(t) {
			conditions.Blocked = append(conditions.Blocked, worker.Partition{Topic: s.Rename(fault.Topic), ID: int32(*fault.BlockPartition)})
		}
	}
	return worker.Impose(ctx, s.client, s.harnessTopic(), conditions)
}

// outages adds up the time for which the scenario stops the broker.
func (s *Session) outages() time.Duration {
	var total time.Duration
	for _, fault := range s.Plan.Faults {
		if fault.StopBroker {
			total += fault.For
		}
	}
	return total
}

func (s *Session) endOutage(ctx context.Context, workload Workload) error {
	if s.outages() == 0 {
		return nil
	}
	return workload.Inject(ctx, scenarios.Fault{StopBroker: true}, s.Plan.Duration)
}
