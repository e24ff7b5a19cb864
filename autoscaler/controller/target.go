package controller

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
)

const (
	kindDeployment  = "Deployment"
	kindStatefulSet = "StatefulSet"

	// byTarget indexes ScaledObjects and HPAs by target.String.
	byTarget = "target"

	writeTimeout = 5 * time.Second
)

// target names a Deployment or a StatefulSet.
type target struct {
	kind string
	client.ObjectKey
}

func targetOf(object api.ScaledObject) target {
	ref := object.Spec.ScaleTargetRef
	return target{ref.Kind, client.ObjectKey{Namespace: object.Metadata.Namespace, Name: ref.Name}}
}

func (t target) String() string { return t.kind + "/" + t.Name }

func (t target) stub() client.Object {
	name := metav1.ObjectMeta{Namespace: t.Namespace, Name: t.Name}
	if t.kind == kindStatefulSet {
		return &appsv1.StatefulSet{ObjectMeta: name}
	}
	return &appsv1.Deployment{ObjectMeta: name}
}

// workload is what the controller reads of a target.
type workload struct {
	generation int64
	replicas   decide.Replicas
	containers []corev1.Container
}

func workloadOf(object client.Object) workload {
	w := workload{generation: object.GetGeneration()}
	switch o := object.(type) {
	case *appsv1.Deployment:
		w.replicas = decide.Replicas{Desired: int(*o.Spec.Replicas), Current: int(o.Status.Replicas), Ready: int(o.Status.ReadyReplicas)}
		w.containers = o.Spec.Template.Spec.Containers
	case *appsv1.StatefulSet:
		w.replicas = decide.Replicas{Desired: int(*o.Spec.Replicas), Current: int(o.Status.Replicas), Ready: int(o.Status.ReadyReplicas)}
		w.containers = o.Spec.Template.Spec.Containers
	}
	return w
}

// get reads the target from the cache.
func (t target) get(ctx context.Context, c client.Client) (workload, error) {
	object := t.stub()
	if err := c.Get(ctx, t.ObjectKey, object); err != nil {
		return workload{}, err
	}
	return workloadOf(object), nil
}

// checkNoHPA refuses a target that an HPA scales, whether KEDA's or anyone's.
func (t target) checkNoHPA(ctx context.Context, c client.Client) error {
	var hpas autoscalingv2.HorizontalPodAutoscalerList
	if err := c.List(ctx, &hpas, client.InNamespace(t.Namespace), client.MatchingFields{byTarget: t.String()}); err != nil {
		return err
	}
	if len(hpas.Items) > 0 {
		return refuse(api.ReasonOtherScaler, "HorizontalPodAutoscaler %s scales %s, which is therefore left alone; delete it, "+
			"or the KEDA ScaledObject that owns it, to hand over", hpas.Items[0].Name, t)
	}
	return nil
}

// scaleSlots bounds the writes in flight. When a thousand targets wake at once, the API server would otherwise queue
// the renewal of the lease behind them all.
var scaleSlots = semaphore.NewWeighted(8)

// scale sets the count. Once begun it finishes even if ctx ends, so that the caller always learns what happened.
func (t target) scale(ctx context.Context, c client.Client, replicas int) error {
	if err := scaleSlots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer scaleSlots.Release(1)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	if err := t.checkNoHPA(ctx, c); err != nil {
		return err
	}
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas))
	return c.SubResource("scale").Patch(ctx, t.stub(), patch, client.WithSubResourceBody(&autoscalingv1.Scale{}))
}

// written is a count that was set but that the cache may not show yet. Deciding from the older count would repeat a
// step, or undo it.
type written struct {
	replicas   int
	generation int64 // The target's generation once the cache has caught up.
	expires    time.Time
}

func (w written) overlay(cached workload, now time.Time) workload {
	if cached.generation < w.generation && now.Before(w.expires) {
		cached.generation, cached.replicas.Desired = w.generation, w.replicas
	}
	return cached
}
