package controller

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lagrig/lagrig/autoscaler/api"
)

var groupVersion = schema.GroupVersion{Group: api.Group, Version: api.Version}

// scaledObject is api.ScaledObject as the cache holds it. Spec and status stay JSON, which is compact, and keeps
// package api free of Kubernetes' types.
type scaledObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              json.RawMessage `json:"spec,omitempty"`
	Status            json.RawMessage `json:"status,omitempty"`
}

type scaledObjectList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []scaledObject `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (o *scaledObject) DeepCopyObject() runtime.Object {
	return &scaledObject{o.TypeMeta, *o.DeepCopy(), slices.Clone(o.Spec), slices.Clone(o.Status)}
}

// DeepCopyObject implements runtime.Object.
func (l *scaledObjectList) DeepCopyObject() runtime.Object {
	list := &scaledObjectList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		list.Items = append(list.Items, *l.Items[i].DeepCopyObject().(*scaledObject))
	}
	return list
}

// decode also applies the defaults of the target's reference.
func (o *scaledObject) decode() (api.ScaledObject, error) {
	object := api.ScaledObject{
		APIVersion: api.APIVersion, Kind: api.KindScaledObject,
		Metadata: api.Metadata{Name: o.Name, Namespace: o.Namespace, Annotations: o.Annotations},
	}
	err := json.Unmarshal(o.Spec, &object.Spec)
	ref := &object.Spec.ScaleTargetRef
	ref.APIVersion, ref.Kind = cmp.Or(ref.APIVersion, api.DefaultTargetAPIVersion), cmp.Or(ref.Kind, api.DefaultTargetKind)
	return object, err
}

func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(groupVersion.WithKind(api.KindScaledObject), &scaledObject{})
	scheme.AddKnownTypeWithName(groupVersion.WithKind(api.KindScaledObject+"List"), &scaledObjectList{})
	metav1.AddToGroupVersion(scheme, groupVersion)
	return scheme, errors.Join(
		appsv1.AddToScheme(scheme), autoscalingv1.AddToScheme(scheme), autoscalingv2.AddToScheme(scheme), corev1.AddToScheme(scheme))
}

// trim drops what the controller never reads before an object is cached, since the cache holds every workload in
// the cluster.
func trim(cached any) (any, error) {
	switch o := cached.(type) {
	case *scaledObject:
		o.ManagedFields = nil
		delete(o.Annotations, corev1.LastAppliedConfigAnnotation)
	case *appsv1.Deployment:
		o.ObjectMeta, o.Status.Conditions = identity(o.ObjectMeta), nil
		o.Spec = appsv1.DeploymentSpec{Replicas: o.Spec.Replicas, Template: environments(o.Spec.Template)}
	case *appsv1.StatefulSet:
		o.ObjectMeta, o.Status.Conditions = identity(o.ObjectMeta), nil
		o.Spec = appsv1.StatefulSetSpec{Replicas: o.Spec.Replicas, Template: environments(o.Spec.Template)}
	case *autoscalingv2.HorizontalPodAutoscaler:
		o.ObjectMeta, o.Status = identity(o.ObjectMeta), autoscalingv2.HorizontalPodAutoscalerStatus{}
		o.Spec = autoscalingv2.HorizontalPodAutoscalerSpec{ScaleTargetRef: o.Spec.ScaleTargetRef}
	}
	return cached, nil
}

func identity(m metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: m.Name, Namespace: m.Namespace, UID: m.UID, ResourceVersion: m.ResourceVersion, Generation: m.Generation}
}

func environments(template corev1.PodTemplateSpec) (trimmed corev1.PodTemplateSpec) {
	for _, c := range template.Spec.Containers {
		trimmed.Spec.Containers = append(trimmed.Spec.Containers, corev1.Container{Name: c.Name, Env: c.Env, EnvFrom: c.EnvFrom})
	}
	return trimmed
}
