//go:build conformance

package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// The cases scale a custom resource that has a scale subresource and makes no pods, so that all can run at once on a
// small machine. Its status follows its spec, as a Deployment's does. The definition is left in the cluster, since the
// HPA takes up to 30 s to learn of a new one.
const targetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: counters.conformance.lagrig.io}
spec:
  group: conformance.lagrig.io
  scope: Namespaced
  names: {kind: Counter, plural: counters}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      subresources:
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
`

var counters = schema.GroupVersionResource{Group: "conformance.lagrig.io", Version: "v1", Resource: "counters"}

func targetRef(name string) api.ScaleTarget {
	return api.ScaleTarget{APIVersion: counters.GroupVersion().String(), Kind: "Counter", Name: name}
}

func (l *lab) createTarget(namespace string, e *experiment) error {
	container := corev1.Container{Name: "app"}
	for name, value := range e.Env {
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: value})
	}
	var target unstructured.Unstructured
	err := convert(map[string]any{
		"apiVersion": counters.GroupVersion().String(), "kind": "Counter", "metadata": api.Metadata{Name: e.Name},
		"spec":   map[string]any{"replicas": e.Replicas, "template": corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}},
		"status": map[string]any{"replicas": e.Replicas, "selector": "case=" + e.Name},
	}, &target)
	if err == nil {
		_, err = l.dynamic.Resource(counters).Namespace(namespace).Create(l.Context(), &target, metav1.CreateOptions{})
	}
	return err
}

// createPods gives a case that counts ready pods some that say they are, and one that does not. None is ever scheduled.
func (l *lab) createPods(namespace string, e *experiment) error {
	if !slices.ContainsFunc(e.Object.Spec.Triggers, func(t api.Trigger) bool { return t.MetricType == api.Value }) {
		return nil
	}
	pods := l.Clientset().CoreV1().Pods(namespace)
	for i := range e.Ready + 1 {
		pod, err := pods.Create(l.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(e.Name, "-", i), Labels: map[string]string{"case": e.Name}},
			Spec:       corev1.PodSpec{SchedulerName: "nobody", Containers: []corev1.Container{{Name: "app", Image: "none", ImagePullPolicy: corev1.PullNever}}},
		}, metav1.CreateOptions{})
		if err == nil && i > 0 {
			pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
			_, err = pods.UpdateStatus(l.Context(), pod, metav1.UpdateOptions{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// watch calls seen with each version of each object of a resource, one call at a time, until the test ends.
func (l *lab) watch(resource schema.GroupVersionResource, namespace string, seen func(*unstructured.Unstructured)) {
	informer := dynamicinformer.NewFilteredDynamicInformer(l.dynamic, resource, namespace, 0, nil, nil).Informer()
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { seen(object.(*unstructured.Unstructured)) },
		UpdateFunc: func(_, object any) { seen(object.(*unstructured.Unstructured)) },
	})
	l.must(err)
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(l.Context()) })
	l.Cleanup(running.Wait)
	cache.WaitForCacheSync(l.Context().Done(), informer.HasSynced)
}

// countLog collects the counts that the targets are set to.
type countLog struct {
	mu     sync.Mutex
	counts map[string][]int
}

func (l *lab) followTargets(namespace string) *countLog {
	log := &countLog{counts: map[string][]int{}}
	last := map[string]int64{}
	l.watch(counters, namespace, func(target *unstructured.Unstructured) {
		count, _, _ := unstructured.NestedInt64(target.Object, "spec", "replicas")
		before, known := last[target.GetName()]
		if last[target.GetName()] = count; !known || count == before {
			return
		}
		log.mu.Lock()
		log.counts[target.GetName()] = append(log.counts[target.GetName()], int(count))
		log.mu.Unlock()
		_, err := l.dynamic.Resource(counters).Namespace(namespace).Patch(l.Context(), target.GetName(), types.MergePatchType,
			fmt.Appendf(nil, `{"status": {"replicas": %d}}`, count), metav1.PatchOptions{})
		if err != nil && !errors.Is(err, context.Canceled) {
			l.Error(err)
		}
	})
	return log
}

// take returns a target's counts since the last call.
func (log *countLog) take(name string) []int {
	log.mu.Lock()
	defer log.mu.Unlock()
	counts := log.counts[name]
	delete(log.counts, name)
	return counts
}
