package cluster

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"

	"github.com/lagrig/lagrig/autoscaler/controller/install"
	"github.com/lagrig/lagrig/scenarios"
)

// Inject implements live.Workload.
func (w *workload) Inject(ctx context.Context, fault scenarios.Fault, t time.Duration) error {
	switch plan := w.session.Plan; fault.Kind() {
	case scenarios.Kill:
		return w.kill(ctx, workerName, fault.Kill)
	case scenarios.RestartAutoscaler:
		return w.kill(ctx, install.Name, 1)
	case scenarios.Quota:
		return w.limit(ctx, plan.QuotaAt(t))
	case scenarios.StopBroker:
		if plan.BrokerStoppedAt(t) {
			return w.broker.Stop(ctx)
		}
		return w.broker.Start(ctx)
	default:
		return errors.ErrUnsupported
	}
}

// kill ends the oldest running pods of a Deployment, as the loss of their node would. Deleting them would not do
// by itself: whatever the grace period, the kubelet sends SIGTERM first, and the pod would leave in good order.
func (w *workload) kill(ctx context.Context, name string, count int) error {
	pods := w.cluster.Clientset().CoreV1().Pods(w.namespace)
	list, err := pods.List(ctx, metav1.ListOptions{LabelSelector: nameLabel + "=" + name, FieldSelector: "status.phase=Running"})
	if err != nil {
		return err
	}
	victims := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	slices.SortStableFunc(victims, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for _, pod := range victims[:min(count, len(victims))] {
		w.watcher.expectDeath(pod.Name)
		if err := w.cluster.KillContainer(ctx, pod.Status.ContainerStatuses[0].ContainerID); err != nil {
			return err
		}
		if err := pods.Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0)); err != nil {
			return err
		}
	}
	return nil
}

// limit sets a ResourceQuota with room for this many workers.
func (w *workload) limit(ctx context.Context, room int) error {
	storage := resource.NewQuantity(int64(min(room, math.MaxInt32))*quotaUnit, resource.BinarySI)
	quota := corev1apply.ResourceQuota(workerName, w.namespace).WithSpec(
		corev1apply.ResourceQuotaSpec().WithHard(corev1.ResourceList{corev1.ResourceRequestsEphemeralStorage: *storage}))
	_, err := w.cluster.Clientset().CoreV1().ResourceQuotas(w.namespace).Apply(ctx, quota, metav1.ApplyOptions{FieldManager: "lagrig"})
	return err
}
