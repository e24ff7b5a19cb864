package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"

	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/app"
	"github.com/lagrig/lagrig/scenarios/live"
)

// subject is a workload to be watched, and what scales it.
type subject struct {
	namespace
	kind, name string
	pods       labels.Selector
	// autoscaler is one of scenarios.Autoscalers, and serves the object called scaledObject.
	autoscaler, scaledObject string
	// ours says that the namespace is a run's, in which a pod that fails, or a second scaler, leaves no verdict.
	ours bool
	// mayCrash says that the replicas are the user's, whose crashes are part of what is tested.
	mayCrash bool
}

// watcher records what the Kubernetes API shows of a workload. An event is timed by its arrival, a few milliseconds
// after the fact, because the API's own timestamps have whole seconds only.
type watcher struct {
	*live.Observer
	subject
	fail  func(error)
	close func()
	// taken gets the moment at which the autoscaler took its object up.
	taken  chan time.Time
	synced []cache.InformerSynced

	mu sync.Mutex
	// gone holds, by UID, the pods whose processes have ended, which the API may go on showing.
	gone map[string]bool
	// doomed holds the names of the pods that a fault kills.
	doomed  map[string]bool
	desired *int
	// refused is the number of replicas that the cluster would not create.
	refused int
	// A decision is new if it is later than since and, for the bundled autoscaler, numbered above sequence.
	since    time.Time
	sequence int64
}

// watch returns once the present state is recorded. fail is called if the watch, or the run, cannot go on.
func watch(ctx context.Context, observer *live.Observer, s subject, fail func(error)) (*watcher, error) {
	client, err := dynamic.NewForConfig(s.RESTConfig())
	if err != nil {
		return nil, err
	}
	w := &watcher{
		Observer: observer, subject: s, fail: fail,
		taken: make(chan time.Time, 1), gone: map[string]bool{}, doomed: map[string]bool{},
	}
	if !s.ours {
		w.since = time.Now()
	}
	typed := informers.NewSharedInformerFactoryWithOptions(s.Clientset(), 0, informers.WithNamespace(s.namespace.name))
	custom := dynamicinformer.NewFilteredDynamicSharedInformerFactory(client, 0, s.namespace.name, nil)
	err = errors.Join(
		follow(w, typed.Core().V1().Pods().Informer(), w.onPod),
		follow(w, typed.Autoscaling().V2().HorizontalPodAutoscalers().Informer(), w.onHPA))
	if s.kind == app.StatefulSet {
		err = errors.Join(err, follow(w, typed.Apps().V1().StatefulSets().Informer(), w.onStatefulSet))
	} else {
		err = errors.Join(err, follow(w, typed.Apps().V1().Deployments().Informer(), w.onDeployment))
	}
	if s.autoscaler == scenarios.Lag || s.autoscaler == scenarios.Rate {
		err = errors.Join(err, follow(w, custom.ForResource(scaledObjects).Informer(), w.onScaledObject))
	}
	if err != nil {
		return nil, err
	}

	// The watches outlive an interrupt, until the accounts are closed.
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	w.close = func() {
		stop()
		typed.Shutdown()
		custom.Shutdown()
	}
	typed.Start(watching.Done())
	custom.Start(watching.Done())
	patient, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if !cache.WaitForCacheSync(patient.Done(), w.synced...) {
		w.close()
		return nil, fmt.Errorf("watching namespace %s: %w", s.namespace.name, context.Cause(patient))
	}
	return w, nil
}

// follow calls handle, under the watcher's lock, with each version of the informer's objects.
func follow[T any](w *watcher, informer cache.SharedInformer, handle func(object T, deleted bool)) error {
	deliver := func(event any, deleted bool) {
		if missed, ok := event.(cache.DeletedFinalStateUnknown); ok {
			event = missed.Obj
		}
		if object, ok := event.(T); ok {
			w.mu.Lock()
			defer w.mu.Unlock()
			handle(object, deleted)
		}
	}
	registration, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(event any) { deliver(event, false) },
		UpdateFunc: func(_, event any) { deliver(event, false) },
		DeleteFunc: func(event any) { deliver(event, true) },
	})
	if err != nil {
		return err
	}
	w.synced = append(w.synced, registration.HasSynced)

	// An informer retries for ever, while the record would go on showing the last state as if it held.
	var failingSince, lastFailure time.Time
	return informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) {
		if time.Since(lastFailure) > time.Minute {
			failingSince = time.Now()
		}
		if lastFailure = time.Now(); apierrors.IsForbidden(err) || time.Since(failingSince) > 15*time.Second {
			w.fail(fmt.Errorf("watching the cluster: %w", err))
		}
	})
}
