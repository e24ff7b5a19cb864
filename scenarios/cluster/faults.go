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
	"github.com/lagrig/lagrig/kind"
	"github.com/lagrig/lagrig/kind/kafka"
	"github.com/lagrig/lagrig/scenarios"
)

// node is what only a kind cluster lets a run reach: its containers, and a broker that may be stopped.
type node struct {
	cluster *kind.Cluster
	broker  kafka.Broker
}

// Inject implements live.Workload.
func (s *stage) Inject(ctx context.Context, fault scenarios.Fault, t time.Duration) error {
	switch plan := s.session.Plan; fault.Kind() {
	case scenarios.Kill:
		return s.kill(ctx, replicaSelector, fault.Kill)
	case scenarios.RestartAutoscaler:
		return s.kill(ctx, "app.kubernetes.io/name="+install.Name, 1)
	case scenarios.Quota:
		return s.limit(ctx, plan.QuotaAt(t))
	case scenarios.StopBroker:
		if plan.BrokerStoppedAt(t) {
			return s.node.broker.Stop(ctx)
		}
		return s.node.broker.Start(ctx)
	default:
		return errors.ErrUnsupported
	}
}

// kill ends the oldest running pods that a selector matches, as the loss of their node would. Deleting them would not do
// by itself: whatever the grace period, the kubelet sends SIGTERM first, and the pod would leave in good order.
func (s *stage) kill(ctx context.Context, selector string, count int) error {
	pods := s.Clientset().CoreV1().Pods(s.name)
	list, err := pods.List(ctx, metav1.ListOptions{LabelSelector: selector, FieldSelector: "status.phase=Running"})
	if err != nil {
		return err
	}
	victims := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	slices.SortStableFunc(victims, byAge)
	for _, pod := range victims[:min(count, len(victims))] {
		s.watcher.expectDeath(pod.Name)
		for _, container := range pod.Status.ContainerStatuses {
			if container.State.Running == nil {
				continue
			}
			if err := s.node.cluster.KillContainer(ctx, container.ContainerID); err != nil {
				return err
			}
		}
		if err := pods.Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0)); err != nil {
			return err
		}
	}
	return nil
}

// limit sets a ResourceQuota with room for this many replicas.
func (s *stage) limit(ctx context.Context, room int) error {
	storage := resource.NewQuantity(int64(min(room, math.MaxInt32))*quotaUnit, resource.BinarySI)
	quota := corev1apply.ResourceQuota("lagrig", s.name).WithSpec(
		corev1apply.ResourceQuotaSpec().WithHard(corev1.ResourceList{corev1.ResourceRequestsEphemeralStorage: *storage}))
	_, err := s.Clientset().CoreV1().ResourceQuotas(s.name).Apply(ctx, quota, metav1.ApplyOptions{FieldManager: "lagrig"})
	return err
}
