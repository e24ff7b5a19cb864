package cluster

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/controller/install"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/live"
)

const (
	scaledObjectName = "lagrig"
	// registrationLead lets the bundled controller take an object up before its clocks first tick.
	registrationLead = 500 * time.Millisecond
	scalerLimit      = time.Minute
)

// KEDAClocksFact names the fact of a run under real KEDA that gives its phases, as a duration from t = 0.
const KEDAClocksFact = "KEDA's clocks started at"

// apiVersionOf returns the API under which an autoscaler serves ScaledObjects.
func apiVersionOf(autoscaler string) string {
	if autoscaler == scenarios.KEDA {
		return api.KEDAAPIVersion
	}
	return api.APIVersion
}

// Begin implements live.Workload.
func (s *stage) Begin(ctx context.Context) (time.Time, error) {
	switch s.session.Plan.Autoscaler {
	case scenarios.None:
		return time.Now(), nil
	case scenarios.KEDA:
		return s.beginKEDA(ctx)
	default:
		return s.beginBundled(ctx)
	}
}

func (s *stage) beginBundled(ctx context.Context) (time.Time, error) {
	if s.controller != nil {
		if err := live.Await(ctx, "the autoscaler's lease", scalerLimit, func(ctx context.Context) error {
			_, err := s.Clientset().CoordinationV1().Leases(s.name).Get(ctx, install.Name, metav1.GetOptions{})
			return err
		}); err != nil {
			return time.Time{}, err
		}
	}
	start := time.Now().Add(registrationLead)
	poll, sync := s.session.Plan.Ticks(start)
	if err := s.applyObject(ctx, map[string]string{
		api.AnnotationPolicy: string(s.session.Plan.Policy()),
		api.AnnotationPollAt: poll.Format(time.RFC3339Nano),
		api.AnnotationSyncAt: sync.Format(time.RFC3339Nano),
	}); err != nil {
		return start, err
	}
	// The first status comes with the first decision, so the load cannot wait for it. But a cluster that has the
	// CRDs and no controller must not pass for one whose autoscaler is slow.
	s.expectTakenUp(ctx, s.session.Plan.Settings.PollingInterval+scalerLimit/4)
	return start, nil
}

func (s *stage) expectTakenUp(ctx context.Context, limit time.Duration) {
	timer := time.AfterFunc(limit, func() {
		if len(s.watcher.taken) == 0 {
			s.watcher.fail(fmt.Errorf("no lag-autoscaler took the ScaledObject up within %s: is one running in the cluster?", limit))
		}
	})
	context.AfterFunc(ctx, func() { timer.Stop() })
}

// beginKEDA hands the object to KEDA, whose two clocks start when it creates the HPA. They cannot be set, so the load
// is held back until the HPA's is at the seed's phase, unless the run has a starting state that would not keep.
func (s *stage) beginKEDA(ctx context.Context) (time.Time, error) {
	plan := s.session.Plan
	if err := s.applyObject(ctx, nil); err != nil || plan.Settings.Paused { // A paused object has no HPA.
		return time.Now(), err
	}
	var created time.Time
	select {
	case created = <-s.watcher.taken:
	case <-ctx.Done():
		return time.Time{}, ctx.Err()
	case <-time.After(scalerLimit):
		return time.Time{}, fmt.Errorf("KEDA made no HPA for the ScaledObject within %s: see the namespace's events", scalerLimit)
	}
	start := created
	if plan.AtRest() {
		_, firstSync := plan.Ticks(created)
		start = created.Add(decide.DefaultSyncPeriod - firstSync.Sub(created))
	}
	s.session.Recorder.Fact(KEDAClocksFact, fmt.Sprintf("%.3fs", created.Sub(start).Seconds()))
	return start, nil
}

// applyObject points the run's ScaledObject at its workload and its broker, and hands it to the plan's autoscaler.
func (s *stage) applyObject(ctx context.Context, annotations map[string]string) error {
	scaled := s.session.Object(strings.Join(s.broker.Brokers, ","))
	scaled.APIVersion, scaled.Metadata.Name = apiVersionOf(s.session.Plan.Autoscaler), scaledObjectName
	scaled.Spec.ScaleTargetRef = api.ScaleTarget{Kind: s.workload.Kind, Name: s.workload.Name}
	scaled.Metadata.Annotations = maps.Collect(maps.All(scaled.Metadata.Annotations)) // Never nil.
	maps.Copy(scaled.Metadata.Annotations, annotations)
	credentials, err := authenticate(&scaled, s.broker)
	if err != nil {
		return err
	}
	object, err := customObject(&scaled)
	if err != nil {
		return err
	}
	return s.apply(ctx, append(credentials, object)...)
}
