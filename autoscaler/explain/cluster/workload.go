package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/explain"
	"github.com/lagrig/lagrig/autoscaler/manifest"
)

func (r *reading) workload(ctx context.Context, scaledObject *unstructured.Unstructured) error {
	ref := func(key string) string { return text(scaledObject.Object, "spec", "scaleTargetRef", key) }
	kind := manifest.TargetKind(ref("kind"))
	client := r.resource(cmp.Or(ref("apiVersion"), api.DefaultTargetAPIVersion), kind)
	workload, err := client.Get(ctx, ref("name"), metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("reading the target, %s %s: %w", kind, ref("name"), err)
	}
	scale, err := client.Get(ctx, ref("name"), metav1.GetOptions{}, "scale")
	if err != nil {
		return fmt.Errorf("reading the scale of %s %s: %w", kind, ref("name"), err)
	}
	replicas, ready := integer(scale.Object, "spec", "replicas"), integer(workload.Object, "status", "readyReplicas")
	r.Actual.Replicas, r.Actual.Desired, r.Actual.Ready = replicas, replicas, ready
	r.State.Replicas, r.State.ReadyReplicas = &replicas, &ready
	r.note(workload, "ReplicaFailure", "True", true)
	return cmp.Or(r.keep(workload), r.configMaps(ctx, workload), r.pendingPods(ctx, text(scale.Object, "status", "selector")))
}

// configMaps reads those that the workload's variables come from.
func (r *reading) configMaps(ctx context.Context, workload *unstructured.Unstructured) error {
	names := map[string]bool{}
	for _, container := range items(workload.Object, "spec", "template", "spec", "containers") {
		for _, source := range items(container, "envFrom") {
			names[text(source, "configMapRef", "name")] = true
		}
		for _, variable := range items(container, "env") {
			names[text(variable, "valueFrom", "configMapKeyRef", "name")] = true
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
		reason := text(condition(&pod, "PodScheduled"), "message")
		for _, status := range items(pod.Object, "status", "containerStatuses") {
			reason = cmp.Or(reason, text(status, "state", "waiting", "reason"))
		}
		if pod.GetDeletionTimestamp() == nil && reason != "" && reason != "ContainerCreating" && reason != "PodInitializing" {
			r.State.PendingPods++
			r.Actual.PendingReason = strings.TrimSuffix(reason, ".")
		}
	}
	return nil
}

// quotas keeps the namespace's quotas for check, and notes the resources for pods that are used up.
func (r *reading) quotas(ctx context.Context, _ *unstructured.Unstructured) error {
	quotas, err := r.resource("v1", "ResourceQuota").List(ctx, metav1.ListOptions{})
	if err != nil {
		return r.optional("ResourceQuotas", err)
	}
	for _, quota := range quotas.Items {
		hard, _, _ := unstructured.NestedStringMap(quota.Object, "status", "hard")
		for _, name := range slices.Sorted(maps.Keys(hard)) {
			limit, limitErr := resource.ParseQuantity(hard[name])
			used, usedErr := resource.ParseQuantity(text(quota.Object, "status", "used", name))
			forPods := strings.HasSuffix(name, "pods") || strings.HasSuffix(name, "cpu") || strings.HasSuffix(name, "memory")
			if forPods && limitErr == nil && usedErr == nil && used.Cmp(limit) >= 0 {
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
