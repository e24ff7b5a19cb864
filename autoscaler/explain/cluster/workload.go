package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/explain"
	"github.com/lagrig/lagrig/autoscaler/manifest"
)

// workload is what Deployments, StatefulSets and their like have in common.
type workload struct {
	Spec   struct{ Template corev1.PodTemplateSpec }
	Status struct{ ReadyReplicas int }
}

func (r *reading) workload(ctx context.Context, scaled scaledObject) error {
	ref := scaled.Spec.ScaleTargetRef
	kind := manifest.TargetKind(ref.Kind)
	client := r.resource(cmp.Or(ref.APIVersion, api.DefaultTargetAPIVersion), kind)
	object, err := client.Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("reading the target, %s %s: %w", kind, ref.Name, err)
	}
	subresource, err := client.Get(ctx, ref.Name, metav1.GetOptions{}, "scale")
	if err != nil {
		return fmt.Errorf("reading the scale of %s %s: %w", kind, ref.Name, err)
	}
	target, scale := as[workload](object), as[autoscalingv1.Scale](subresource)
	replicas, ready := int(scale.Spec.Replicas), target.Status.ReadyReplicas
	r.Actual.Replicas, r.Actual.Desired, r.Actual.Ready = replicas, replicas, ready
	r.State.Replicas, r.State.ReadyReplicas = &replicas, &ready
	r.note(object, "ReplicaFailure", "True", true)
	return cmp.Or(r.keep(object), r.configMaps(ctx, target.Spec.Template.Spec.Containers), r.pendingPods(ctx, scale.Status.Selector))
}

// configMaps reads those that the containers' variables come from.
func (r *reading) configMaps(ctx context.Context, containers []corev1.Container) error {
	names := map[string]bool{}
	for _, container := range containers {
		for _, source := range container.EnvFrom {
			if source.ConfigMapRef != nil {
				names[source.ConfigMapRef.Name] = true
			}
		}
		for _, variable := range container.Env {
			if source := variable.ValueFrom; source != nil && source.ConfigMapKeyRef != nil {
				names[source.ConfigMapKeyRef.Name] = true
			}
		}
	}
	delete(names, "")
	for name := range names {
		configMap, err := r.resource("v1", manifest.KindConfigMap).Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			err = r.keep(configMap)
		}
		if err = r.optional("ConfigMaps", err); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) pendingPods(ctx context.Context, selector string) error {
	if selector == "" {
		return nil
	}
	pods, err := r.resource("v1", "Pod").List(ctx, metav1.ListOptions{LabelSelector: selector, FieldSelector: "status.phase=Pending"})
	if err != nil {
		return r.optional("pods", err)
	}
	for _, pod := range pods.Items {
		reason := conditionOf(&pod, "PodScheduled").Message
		for _, container := range as[corev1.Pod](&pod).Status.ContainerStatuses {
			if waiting := container.State.Waiting; waiting != nil {
				reason = cmp.Or(reason, waiting.Reason)
			}
		}
		if pod.GetDeletionTimestamp() == nil && reason != "" && reason != "ContainerCreating" && reason != "PodInitializing" {
			r.State.PendingPods++
			r.Actual.PendingReason = strings.TrimSuffix(reason, ".")
		}
	}
	return nil
}

// quotas keeps the namespace's quotas for check, and notes the resources for pods that are used up.
func (r *reading) quotas(ctx context.Context, _ scaledObject) error {
	quotas, err := r.resource("v1", "ResourceQuota").List(ctx, metav1.ListOptions{})
	if err != nil {
		return r.optional("ResourceQuotas", err)
	}
	for _, quota := range quotas.Items {
		status := as[corev1.ResourceQuota](&quota).Status
		for _, name := range slices.Sorted(maps.Keys(status.Hard)) {
			limit := status.Hard[name]
			if used, counted := status.Used[name]; counted && takenByPods(string(name)) && used.Cmp(limit) >= 0 {
				r.Actual.Conditions = append(r.Actual.Conditions, explain.Condition{
					Of: "ResourceQuota " + quota.GetName(), Reason: "it is used up", Fault: true,
					Message: fmt.Sprintf("%s is at %s of %s, so no further pod can be created.", name, &used, &limit),
				})
			}
		}
		if err := r.keep(&quota); err != nil {
			return err
		}
	}
	return nil
}

func takenByPods(resource string) bool {
	return strings.HasSuffix(resource, "pods") || strings.HasSuffix(resource, "cpu") || strings.HasSuffix(resource, "memory")
}
