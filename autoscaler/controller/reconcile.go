package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// refusal is why an object is not served. It goes in the status, where a retry would not help.
type refusal struct {
	reason, message string
}

func (r refusal) Error() string { return r.message }

func refuse(reason, format string, args ...any) error {
	return refusal{reason, fmt.Sprintf(format, args...)}
}

// reconciler keeps the registry in step with the cluster's ScaledObjects.
type reconciler struct {
	client     client.Client
	references *references
	registry   *registry
	refresh    time.Duration
}

// Reconcile registers an object, or the reason why it cannot be served. An error from the API server leaves whatever
// is registered running.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var object scaledObject
	if err := r.client.Get(ctx, request.NamespacedName, &object); apierrors.IsNotFound(err) {
		return reconcile.Result{}, r.registry.remove(ctx, request.NamespacedName)
	} else if err != nil {
		return reconcile.Result{}, err
	}
	resolver := &resolver{references: r.references, namespace: object.Namespace}
	p, err := r.plan(ctx, &object, resolver)
	if why, refused := errors.AsType[refusal](err); refused {
		r.registry.refuse(&object, why)
	} else if err != nil {
		return reconcile.Result{}, err
	} else {
		r.registry.serve(&object, p)
	}
	switch {
	case !resolver.used:
		return reconcile.Result{}, nil
	case err != nil: // What is missing is often being applied at this moment.
		return reconcile.Result{RequeueAfter: r.refresh / 10}, nil
	default:
		return reconcile.Result{RequeueAfter: r.refresh}, nil
	}
}

func (r *reconciler) plan(ctx context.Context, cached *scaledObject, resolver *resolver) (*plan, error) {
	object, err := cached.decode()
	if err != nil {
		return nil, refuse(api.ReasonInvalidSpec, "spec: %v", err)
	}
	t, ref := targetOf(object), object.Spec.ScaleTargetRef
	if ref.APIVersion != api.DefaultTargetAPIVersion || t.kind != kindDeployment && t.kind != kindStatefulSet {
		return nil, refuse(api.ReasonInvalidSpec, "spec.scaleTargetRef: only an apps/v1 Deployment or StatefulSet can be scaled, not %s %s", ref.APIVersion, ref.Kind)
	}
	w, err := t.get(ctx, r.client)
	if apierrors.IsNotFound(err) {
		return nil, refuse(api.ReasonTargetNotFound, "there is no %s in namespace %s", t, t.Namespace)
	}
	if err := cmp.Or(err, t.checkNoHPA(ctx, r.client), r.checkOldest(ctx, cached, t)); err != nil {
		return nil, err
	}
	resolver.containers = w.containers
	return newPlan(ctx, object, resolver)
}

// checkOldest gives a target that several ScaledObjects name to the oldest of them.
func (r *reconciler) checkOldest(ctx context.Context, object *scaledObject, t target) error {
	rivals, err := r.objectsFor(ctx, t)
	if err != nil || len(rivals) == 0 {
		return err
	}
	oldest := slices.MinFunc(rivals, func(a, b scaledObject) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	if oldest.Name != object.Name {
		return refuse(api.ReasonOtherScaler, "the older ScaledObject %s scales %s; put all triggers in one", oldest.Name, t)
	}
	return nil
}

func (r *reconciler) objectsFor(ctx context.Context, t target) ([]scaledObject, error) {
	var list scaledObjectList
	err := r.client.List(ctx, &list, client.InNamespace(t.Namespace), client.MatchingFields{byTarget: t.String()})
	return list.Items, err
}

// watch reconciles an object when it changes, or when its target, a rival or an HPA for that target does.
func (r *reconciler) watch(ctx context.Context, mgr manager.Manager) error {
	hpa := &autoscalingv2.HorizontalPodAutoscaler{}
	for _, scaler := range []client.Object{&scaledObject{}, hpa} {
		err := mgr.GetFieldIndexer().IndexField(ctx, scaler, byTarget, func(o client.Object) []string {
			return []string{concerned(o).String()}
		})
		if err != nil {
			return err
		}
	}
	sameTarget := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) (requests []reconcile.Request) {
		objects, _ := r.objectsFor(ctx, concerned(o)) // A synced cache with this index cannot fail.
		for i := range objects {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&objects[i])})
		}
		return requests
	})
	matters := builder.WithPredicates(predicate.Funcs{UpdateFunc: changed})
	return builder.ControllerManagedBy(mgr).Named("scaledobject").
		For(&scaledObject{}, matters).
		Watches(&scaledObject{}, sameTarget, matters).
		Watches(hpa, sameTarget, matters).
		Watches(&appsv1.Deployment{}, sameTarget, matters).
		Watches(&appsv1.StatefulSet{}, sameTarget, matters).
		Complete(r)
}

// concerned returns the target that a watched object is, or scales.
func concerned(object client.Object) target {
	key := client.ObjectKeyFromObject(object)
	switch o := object.(type) {
	case *scaledObject:
		decoded, _ := o.decode() // Reconcile reports a spec that does not decode.
		return targetOf(decoded)
	case *autoscalingv2.HorizontalPodAutoscaler:
		key.Name = o.Spec.ScaleTargetRef.Name
		return target{o.Spec.ScaleTargetRef.Kind, key}
	case *appsv1.StatefulSet:
		return target{kindStatefulSet, key}
	default:
		return target{kindDeployment, key}
	}
}

// changed ignores the updates that scaling itself causes: counts and statuses.
func changed(update event.UpdateEvent) bool {
	before, after := update.ObjectOld, update.ObjectNew
	if _, ours := after.(*scaledObject); ours {
		return before.GetUID() != after.GetUID() || before.GetGeneration() != after.GetGeneration() ||
			!reflect.DeepEqual(before.GetAnnotations(), after.GetAnnotations())
	}
	return concerned(before) != concerned(after) || !reflect.DeepEqual(workloadOf(before).containers, workloadOf(after).containers)
}
