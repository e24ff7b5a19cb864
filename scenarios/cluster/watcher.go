package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/live"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// watcher records what the Kubernetes API shows of a run. An event is timed by its arrival, a few milliseconds after
// the fact, because the API's own timestamps have whole seconds only.
type watcher struct {
	session *live.Session
	fail    func(error)
	close   func()
	// hpaCreated gets the moment at which KEDA made its HPA.
	hpaCreated chan time.Time

	mu sync.Mutex
	// gone are pods whose processes have ended, which the API may go on showing. doomed are those that a fault kills.
	gone, doomed map[string]bool
	desired      int
	// refused is the number of replicas that the cluster would not create.
	refused int
	// lastDecision is the sequence number of the bundled autoscaler's latest decision.
	lastDecision int64
	// lastRescale is when the HPA last changed the count.
	lastRescale time.Time
}

// watch starts the watches. fail is called if a pod crashes or the autoscaler refuses its object.
func watch(ctx context.Context, load *workload, fail func(error)) (*watcher, error) {
	client, err := dynamic.NewForConfig(load.cluster.RESTConfig())
	if err != nil {
		return nil, err
	}
	plan := load.session.Plan
	w := &watcher{
		session: load.session, fail: fail, desired: plan.Replicas,
		hpaCreated: make(chan time.Time, 1), gone: map[string]bool{}, doomed: map[string]bool{},
	}
	typed := informers.NewSharedInformerFactoryWithOptions(load.cluster.Clientset(), 0, informers.WithNamespace(load.namespace))
	custom := dynamicinformer.NewFilteredDynamicSharedInformerFactory(client, 0, load.namespace, nil)
	err = errors.Join(
		follow(w, typed.Core().V1().Pods().Informer(), w.onPod),
		follow(w, typed.Apps().V1().Deployments().Informer(), w.onDeployment))
	if plan.Bundled() {
		err = errors.Join(err, follow(w, custom.ForResource(scaledObjects).Informer(), w.onScaledObject))
	} else if plan.Autoscaler == scenarios.KEDA {
		err = errors.Join(err, follow(w, typed.Autoscaling().V2().HorizontalPodAutoscalers().Informer(), w.onHPA))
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
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(event any) { deliver(event, false) },
		UpdateFunc: func(_, event any) { deliver(event, false) },
		DeleteFunc: func(event any) { deliver(event, true) },
	})
	return err
}

func (w *watcher) expectDeath(pod string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.doomed[pod] = true
}

func (w *watcher) onPod(pod *corev1.Pod, deleted bool) {
	if err := crash(pod); err != nil && !w.doomed[pod.Name] && pod.DeletionTimestamp == nil {
		w.fail(err)
	}
	if pod.Labels[nameLabel] != workerName || w.gone[pod.Name] {
		return
	}
	state := stateOf(pod)
	if deleted {
		state = recorder.Gone
	}
	w.gone[pod.Name] = state == recorder.Gone
	w.session.Recorder.Pod(w.session.Now(), pod.Name, state)
	for _, condition := range pod.Status.Conditions {
		if state == recorder.Pending && condition.Reason == corev1.PodReasonUnschedulable {
			w.session.Recorder.Unschedulable(w.session.Now(), pod.Name, condition.Message)
		}
	}
}

func stateOf(pod *corev1.Pod) recorder.PodState {
	switch {
	case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed:
		return recorder.Gone
	case pod.DeletionTimestamp != nil:
		return recorder.Stopping
	case pod.Spec.NodeName == "":
		return recorder.Pending
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			return recorder.Ready
		}
	}
	return recorder.Starting
}

// crash says how a pod of ours failed, if it did. That is the harness's fault, and must not be read as a verdict.
func crash(pod *corev1.Pod) error {
	for _, container := range pod.Status.ContainerStatuses {
		if ended := container.LastTerminationState.Terminated; ended != nil {
			return fmt.Errorf("pod %s crashed: %s, exit code %d", pod.Name, ended.Reason, ended.ExitCode)
		}
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason == "ErrImageNeverPull" {
			return fmt.Errorf("pod %s cannot start: %s", pod.Name, waiting.Message)
		}
	}
	return nil
}

func (w *watcher) onDeployment(deployment *appsv1.Deployment, _ bool) {
	if deployment.Name != workerName {
		return
	}
	now, desired := w.session.Now(), int(*deployment.Spec.Replicas)
	w.session.Recorder.Desired(now, desired)
	if w.session.Plan.Autoscaler == scenarios.KEDA && desired != w.desired && min(desired, w.desired) == 0 {
		w.session.Decided(operatorDecision(record.Decision{T: now, From: w.desired, To: desired}))
	}
	w.desired = desired
	w.recordRefused(now, deployment)
}

// recordRefused shows the replicas that a quota keeps from being created as pending, although they have no pods.
func (w *watcher) recordRefused(now float64, deployment *appsv1.Deployment) {
	refused, reason := 0, ""
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			refused, reason = max(w.desired-int(deployment.Status.Replicas), 0), condition.Message
		}
	}
	name := func() string { return fmt.Sprintf("(refused replica %d)", w.refused+1) }
	for ; w.refused < refused; w.refused++ {
		w.session.Recorder.Unschedulable(now, name(), reason)
	}
	for w.refused > refused {
		w.refused--
		w.session.Recorder.Pod(now, name(), recorder.Gone)
	}
}
