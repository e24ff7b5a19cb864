package cluster

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

func (w *watcher) expectDeath(pod string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.doomed[pod] = true
}

func (w *watcher) onPod(pod *corev1.Pod, deleted bool) {
	replica := w.pods.Matches(labels.Set(pod.Labels))
	if w.ours && !w.doomed[pod.Name] && pod.DeletionTimestamp == nil {
		if err := cannotStart(pod); err != nil {
			w.fail(err)
		} else if err := crashed(pod); err != nil && (!replica || !w.mayCrash) {
			w.fail(err) // That is the harness's own fault, and must not be read as a verdict.
		}
	}
	if !replica || w.gone[string(pod.UID)] {
		return
	}
	state := stateOf(pod)
	if deleted {
		state = recorder.Gone
	}
	w.gone[string(pod.UID)] = state == recorder.Gone
	w.Recorder.Pod(w.Now(), pod.Name, state)
	if pod.Status.Phase == corev1.PodRunning && state < recorder.Stopping {
		w.Launched(pod.Name, pod.Status.PodIP)
	}
	for _, condition := range pod.Status.Conditions {
		if state == recorder.Pending && condition.Reason == corev1.PodReasonUnschedulable {
			w.Recorder.Unschedulable(w.Now(), pod.Name, condition.Message)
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

// cannotStart says why waiting for a pod is of no use, if it is not.
func cannotStart(pod *corev1.Pod) error {
	hopeless := []string{"ErrImageNeverPull", "ImagePullBackOff", "InvalidImageName", "CreateContainerConfigError"}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		// The kubelet gives the same reason when its cache of a Secret or a ConfigMap is only slow to fill.
		if waiting := container.State.Waiting; waiting != nil && slices.Contains(hopeless, waiting.Reason) && !strings.Contains(waiting.Message, "failed to sync") {
			return fmt.Errorf("pod %s cannot start: %s: %s", pod.Name, waiting.Reason, waiting.Message)
		}
	}
	return nil
}

func crashed(pod *corev1.Pod) error {
	for _, container := range pod.Status.ContainerStatuses {
		if ended := container.LastTerminationState.Terminated; ended != nil {
			return fmt.Errorf("pod %s crashed: %s, exit code %d", pod.Name, ended.Reason, ended.ExitCode)
		}
	}
	return nil
}

func (w *watcher) onStatefulSet(set *appsv1.StatefulSet, _ bool) {
	if set.Name == w.name {
		w.recordDesired(int(*set.Spec.Replicas))
	}
}

func (w *watcher) onDeployment(deployment *appsv1.Deployment, _ bool) {
	if deployment.Name == w.name {
		w.recordDesired(int(*deployment.Spec.Replicas))
		w.recordRefused(deployment)
	}
}

func (w *watcher) recordDesired(desired int) {
	w.Recorder.Desired(w.Now(), desired)
	if was := w.desired; w.autoscaler == scenarios.KEDA && was != nil && *was != desired && min(*was, desired) == 0 {
		w.Decided(operatorDecision(record.Decision{T: w.Now(), From: *was, To: desired}))
	}
	w.desired = &desired
}

// recordRefused shows the replicas that a quota keeps from being created as pending, although they have no pods.
func (w *watcher) recordRefused(deployment *appsv1.Deployment) {
	refused, reason := 0, ""
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			refused, reason = max(*w.desired-int(deployment.Status.Replicas), 0), condition.Message
		}
	}
	name := func() string { return fmt.Sprintf("(refused replica %d)", w.refused+1) }
	for ; w.refused < refused; w.refused++ {
		w.Recorder.Unschedulable(w.Now(), name(), reason)
	}
	for w.refused > refused {
		w.refused--
		w.Recorder.Pod(w.Now(), name(), recorder.Gone)
	}
}
