package cluster

import (
	"context"
	"fmt"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/controller/install"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/live"
)

const (
	// registrationLead lets the bundled controller take an object up before its clocks first tick.
	registrationLead = 500 * time.Millisecond
	scalerLimit      = time.Minute
)

// KEDAClocksFact names the fact of a run under real KEDA that gives its phases, as a duration from t = 0.
const KEDAClocksFact = "KEDA's clocks started at"

// Begin implements live.Workload.
func (w *workload) Begin(ctx context.Context) (time.Time, error) {
	switch w.session.Plan.Autoscaler {
	case scenarios.None:
		return time.Now(), nil
	case scenarios.KEDA:
		return w.beginKEDA(ctx)
	default:
		return w.beginBundled(ctx)
	}
}

func (w *workload) beginBundled(ctx context.Context) (time.Time, error) {
	err := live.Await(ctx, "the autoscaler's lease", scalerLimit, func(ctx context.Context) error {
		_, err := w.cluster.Clientset().CoordinationV1().Leases(w.namespace).Get(ctx, install.Name, metav1.GetOptions{})
		return err
	})
	if err != nil {
		return time.Time{}, err
	}
	start := time.Now().Add(registrationLead)
	poll, sync := w.session.Plan.Ticks(start)
	return start, w.applyObject(ctx, api.APIVersion, map[string]string{
		api.AnnotationPolicy: string(w.session.Plan.Policy()),
		api.AnnotationPollAt: poll.Format(time.RFC3339Nano),
		api.AnnotationSyncAt: sync.Format(time.RFC3339Nano),
	})
}

// beginKEDA hands the object to KEDA, whose two clocks start when it creates the HPA. They cannot be set, so the load
// is held back until the HPA's is at the seed's phase, unless the run has a starting state that would not keep.
func (w *workload) beginKEDA(ctx context.Context) (time.Time, error) {
	if err := w.applyObject(ctx, api.KEDAAPIVersion, nil); err != nil {
		return time.Time{}, err
	}
	plan := w.session.Plan
	if plan.Settings.Paused { // A paused object has no HPA.
		return time.Now(), nil
	}
	var created time.Time
	select {
	case created = <-w.watcher.hpaCreated:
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
	w.session.Recorder.Fact(KEDAClocksFact, fmt.Sprintf("%.3fs", created.Sub(start).Seconds()))
	return start, nil
}

// applyObject points the run's ScaledObject at the workers, and hands it to whoever serves apiVersion.
func (w *workload) applyObject(ctx context.Context, apiVersion string, annotations map[string]string) error {
	object := w.session.Object(w.broker.ClusterAddr())
	object.APIVersion, object.Metadata.Name = apiVersion, workerName
	object.Spec.ScaleTargetRef = api.ScaleTarget{Name: workerName}
	if object.Metadata.Annotations == nil {
		object.Metadata.Annotations = map[string]string{}
	}
	maps.Copy(object.Metadata.Annotations, annotations)

	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&object)
	if err == nil {
		err = w.cluster.Apply(ctx, w.namespace, &unstructured.Unstructured{Object: fields})
	}
	if err != nil {
		return fmt.Errorf("applying the ScaledObject: %w", err)
	}
	return nil
}
