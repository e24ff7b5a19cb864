package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/app"
	"github.com/lagrig/lagrig/scenarios/live"
)

// Watch records a workload that is already deployed. It only gets, lists and watches, and sends the broker no record.
type Watch struct {
	Client *kube.Client
	// Scaled is the ScaledObject as the cluster has it, with its workload.
	Scaled   *manifest.Scaled
	Broker   *offsets.Reader
	Duration time.Duration
	OnSample func(record.Sample)
}

// Run records until the duration is over or ctx ends, and returns a record that is yet to be judged. If the cluster
// or the broker fails, it returns the error with what was recorded until then, if anything was.
func (w Watch) Run(ctx context.Context) (*record.Run, error) {
	object := scenarios.Seal(w.Scaled)
	query, err := queryOf(w.Scaled, object)
	if err != nil {
		return nil, exit.BadInput.Errorf("ScaledObject %s: %w", w.Scaled.QualifiedName(), err)
	}
	s, err := w.subject(ctx)
	if err != nil {
		return nil, err
	}
	group, err := live.NewWatch(ctx, w.Broker, query, w.Duration, w.OnSample)
	if err != nil {
		return nil, fmt.Errorf("reading group %s: %w", query.Group, err)
	}
	watching, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	pods, err := watch(watching, group.Observer, s, fail)
	if err != nil {
		return nil, err
	}
	err = group.Run(watching)
	pods.close()
	if ctx.Err() == nil {
		err = errors.Join(err, context.Cause(watching))
	}

	run := &record.Run{
		FormatVersion: record.FormatVersion, Scenario: w.Scaled.Name, Env: scenarios.Cluster, Autoscaler: s.autoscaler,
		Evidence: group.Recorder.Evidence(),
	}
	if len(run.Timeline) == 0 {
		return nil, err
	}
	run.Setup = record.Setup{
		Seconds:  run.Seconds,
		Topics:   group.Topics,
		Consumer: record.Consumer{Own: true},
		Initial:  record.Initial{Replicas: run.Replicas.Desired.At(0), Backlog: group.Backlog, Committed: true},
		Scaling:  scenarios.ScalingOf(object, s.autoscaler),
	}
	run.Setup.Consumer.Adopt(*run.Calibration)
	if err != nil {
		run.CutShort = err.Error()
	}
	return run, err
}

func (w Watch) subject(ctx context.Context) (subject, error) {
	s := subject{
		namespace: namespace{w.Client, w.Scaled.Namespace}, scaledObject: w.Scaled.Name, autoscaler: scenarios.KEDA,
		kind: w.Scaled.Workload.Kind, name: w.Scaled.Workload.Name,
	}
	if w.Scaled.APIVersion == api.APIVersion {
		s.autoscaler = string(decide.PolicyOf(w.Scaled.Value))
	}
	apps := w.Client.Clientset().AppsV1()
	getScale := apps.Deployments(w.Scaled.Namespace).GetScale
	if s.kind == app.StatefulSet {
		getScale = apps.StatefulSets(w.Scaled.Namespace).GetScale
	} else if s.kind != app.Deployment {
		return s, exit.BadInput.Errorf("%s scales a %s, and only a Deployment or a StatefulSet can be watched", w.Scaled.Name, s.kind)
	}
	scale, err := getScale(ctx, s.name, metav1.GetOptions{})
	if err != nil {
		return s, err
	}
	s.pods, err = labels.Parse(scale.Status.Selector)
	return s, err
}

// queryOf asks for the group that the object's Kafka triggers watch, on all of their topics.
func queryOf(scaled *manifest.Scaled, object api.ScaledObject) (offsets.Query, error) {
	groups := scenarios.GroupsOf(object)
	if len(groups) != 1 {
		return offsets.Query{}, fmt.Errorf("its Kafka triggers watch %d groups, and a watch follows one", len(groups))
	}
	query := offsets.Query{Group: groups[0]}
	for i, trigger := range object.Spec.Triggers {
		if trigger.IsKafka() && (!scaled.Setting(i, "consumerGroup").Known || !scaled.Setting(i, "topic").Known) {
			return query, errors.New("its group or its topic comes from a Secret, and a watch reads none")
		}
		query.Topics = append(query.Topics, scenarios.TopicsOf(trigger)...)
		if namesNoTopic(trigger) {
			query.Scope = offsets.Committed
		}
	}
	slices.Sort(query.Topics)
	query.Topics = slices.Compact(query.Topics)
	return query, nil
}
