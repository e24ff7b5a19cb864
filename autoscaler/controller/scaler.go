package controller

import (
	"context"
	"errors"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/internal/wait"
)

// scaler is one object's loop, and what outlives a change of plan. While the loop runs, it alone changes these fields.
type scaler struct {
	client  client.Client
	log     logr.Logger
	report  *report
	metrics *objectMetrics
	// halt stops the loop, if it runs, and waits for it.
	halt func()

	plan    *plan // Nil while the object is refused.
	state   *decide.State
	written written
	// failure is the last write's error, which stands until a decision of the same cause needs no write.
	failure      error
	failureCause decide.Cause
}

// adopt switches to a plan, keeping whatever history there is.
func (s *scaler) adopt(object *scaledObject, p *plan) {
	now := time.Now()
	if s.plan != nil && targetOf(s.plan.object) != targetOf(p.object) {
		s.plan, s.written = nil, written{}
		s.report.forgetTarget()
	}
	if s.plan != nil {
		s.state.Resume(p.settings, now)
	} else if stored, wasActive := s.report.storedState(); stored != nil {
		s.state = stored
		s.state.Recover(p.settings, now, wasActive)
	} else {
		s.state = decide.NewState(p.settings, now)
		s.state.Created = object.CreationTimestamp.Time
	}
	s.plan, s.failure = p, nil
	s.report.adopted(object.Generation, p.settings.Policy)
}

func (s *scaler) run(ctx context.Context, sensors sensors) {
	t := targetOf(s.plan.object)
	for wait.Until(ctx, s.state.Next.At) == nil {
		tick := s.state.Next
		readings := sensors.read(ctx, tick.Cause)
		w, err := t.get(ctx, s.client)
		if ctx.Err() != nil {
			return
		}
		now := time.Now()
		if err != nil { // The target has gone, and a reconcile is on its way.
			_ = wait.Until(ctx, now.Add(time.Second))
			continue
		}
		w = s.written.overlay(w, now)
		seen := decide.Observation{Time: now, Cause: tick.Cause, Replicas: w.replicas, Triggers: readings}
		d := decide.Step(s.plan.settings, s.state, &seen)
		if s.apply(ctx, t, w, &d); errors.Is(s.failure, context.Canceled) {
			return // The loop was halted before the write began.
		}
		problem := s.problem(readings, &d)
		s.metrics.looked(&d, now.Sub(tick.At), problem)
		s.report.decided(&d, s.state, problem)
	}
}

// apply writes a decision's count. If that fails, it turns the decision into one that changed nothing.
func (s *scaler) apply(ctx context.Context, t target, w workload, d *decide.Decision) {
	if d.Replicas == d.From {
		if d.Cause == s.failureCause {
			s.failure = nil
		}
		return
	}
	if s.failure, s.failureCause = t.scale(ctx, s.client, d.Replicas), d.Cause; s.failure != nil {
		d.Replicas, d.Notable = d.From, false
		return
	}
	s.written = written{d.Replicas, w.generation + 1, time.Now().Add(2 * writeTimeout)}
	s.log.Info("Scaled", "target", t.String(), "from", d.From, "to", d.Replicas, "rule", d.Rule, "reasons", d.Words())
}

// problem is why the object is not ready, or zero.
func (s *scaler) problem(readings []decide.Reading, d *decide.Decision) refusal {
	if why, refused := errors.AsType[refusal](s.failure); refused {
		return why
	}
	if s.failure != nil {
		return refusal{api.ReasonScaleFailed, s.failure.Error()}
	}
	for i, reading := range readings {
		if reading.Err != nil {
			return refusal{api.ReasonReadFailed, s.plan.settings.Triggers[i].Label + ": " + reading.Err.Error()}
		}
	}
	for _, reason := range d.Reasons {
		if reason.Rule == decide.RuleReadFailed {
			return refusal{api.ReasonReadFailed, reason.String()}
		}
	}
	return refusal{}
}

// restore carries out restoreToOriginalReplicaCount, after the loop has stopped.
func (s *scaler) restore(ctx context.Context) error {
	original := s.report.original()
	if s.plan == nil || original == nil || s.plan.object.Spec.Advanced == nil || !s.plan.object.Spec.Advanced.RestoreToOriginalReplicaCount {
		return nil
	}
	err := targetOf(s.plan.object).scale(ctx, s.client, int(*original))
	if _, handedOver := errors.AsType[refusal](err); handedOver {
		return nil
	}
	return client.IgnoreNotFound(err)
}
