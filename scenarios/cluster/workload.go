package cluster

import (
	"fmt"
	"maps"
	"math"
	"unicode/utf8"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/app"
	"github.com/lagrig/lagrig/scenarios/live"
)

const (
	// replicaLabel marks the pods that are scaled, whoever's they are.
	replicaLabel    = "lagrig.io/replica"
	replicaSelector = replicaLabel + "=true"
	workerName      = "worker"
	readyPort       = 8080
	// quotaUnit is what each replica requests of ephemeral storage under a quota fault. No other pod of a run requests
	// any, so a quota on it counts the replicas alone.
	quotaUnit = 1 << 20
	// connectionSecret holds the broker's settings for our own programs, which read them from kafkaconn.EnvName.
	connectionSecret = "lagrig-connection"
)

// workloadFor returns the replicas of a run: the user's application, or workers from that image.
func workloadFor(names live.Names, broker kafkaconn.Settings, workerImage string) (*app.Workload, error) {
	if names.Plan.Own() {
		return app.Rewrite(names.Plan.Scenario, app.Target{
			Brokers: broker.Brokers, Username: broker.SASL.Username, Password: string(broker.SASL.Password), Rename: names.Rename,
		})
	}
	config := names.Worker()
	config.Name = "$(POD_NAME)"
	container := programContainer(workerName, workerImage, broker, config.Args()...)
	container.Env = append(container.Env, corev1.EnvVar{
		Name: "POD_NAME", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}},
	})
	// A probe runs once a second at best, so it is left out where it could only add to the time measured.
	if config.Startup > 0 {
		container.Args = append(container.Args, fmt.Sprintf("--ready-address=:%d", readyPort))
		container.ReadinessProbe = &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(readyPort)}},
			PeriodSeconds: 1,
		}
	}
	return &app.Workload{Kind: app.Deployment, Name: workerName, Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		Containers:                    []corev1.Container{container},
		TerminationGracePeriodSeconds: new(int64(math.Ceil(names.Plan.Consumer.TerminationGrace.Seconds()))),
		AutomountServiceAccountToken:  new(false),
		EnableServiceLinks:            new(false),
	}}}, nil
}

// programContainer runs one of our programs, within the "restricted" Pod Security Standard.
func programContainer(name, image string, broker kafkaconn.Settings, args ...string) corev1.Container {
	connection := corev1.EnvVar{Name: kafkaconn.EnvName, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: connectionSecret}, Key: kafkaconn.EnvName,
	}}}
	// Fetching a Secret delays a pod's start, now and then by seconds, so an open broker's address goes without one.
	if !broker.TLS.Enabled && broker.SASL.Mechanism == "" {
		connection = corev1.EnvVar{Name: kafkaconn.EnvName, Value: kafkaconn.Settings{Brokers: broker.Brokers}.Encode()}
	}
	return corev1.Container{
		Name:            name,
		Image:           image,
		ImagePullPolicy: corev1.PullIfNotPresent, // The tag is a hash of the content.
		Args:            args,
		Env:             []corev1.EnvVar{connection},
		SecurityContext: &corev1.SecurityContext{
			RunAsNonRoot:             new(true),
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
}

// objectsOf returns what has to be applied to run a workload at the plan's initial count.
func objectsOf(w *app.Workload, plan *scenarios.Plan) []runtime.Object {
	var objects []runtime.Object
	for _, source := range w.Sources {
		objects = append(objects, sourceObject(source))
	}
	selector := map[string]string{replicaLabel: "true"}
	w.Template.Labels = maps.Collect(maps.All(w.Template.Labels)) // Never nil.
	maps.Copy(w.Template.Labels, selector)
	if plan.Has(scenarios.Quota) {
		countAgainstQuota(w)
	}
	typeMeta, objectMeta := metav1.TypeMeta{APIVersion: "apps/v1", Kind: w.Kind}, metav1.ObjectMeta{Name: w.Name, Labels: selector}
	replicas, labelSelector := new(int32(plan.Replicas)), &metav1.LabelSelector{MatchLabels: selector}
	if w.Kind == app.StatefulSet {
		return append(objects, &appsv1.StatefulSet{TypeMeta: typeMeta, ObjectMeta: objectMeta, Spec: appsv1.StatefulSetSpec{
			Replicas: replicas, Selector: labelSelector, Template: w.Template,
			ServiceName: w.Name, PodManagementPolicy: appsv1.PodManagementPolicyType(w.PodManagement),
		}})
	}
	return append(objects, &appsv1.Deployment{TypeMeta: typeMeta, ObjectMeta: objectMeta, Spec: appsv1.DeploymentSpec{
		Replicas: replicas, Selector: labelSelector, Template: w.Template,
	}})
}

// claimCPU keeps workers going on a node that shares its cores with other work. Pods without a request can stand still
// there for a minute. This one is so small that as many pods as a node takes still fit on two cores.
func claimCPU(w *app.Workload) {
	w.Template.Spec.Containers[w.Main].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("5m")}
}

func countAgainstQuota(w *app.Workload) {
	for _, container := range w.Containers() {
		delete(container.Resources.Requests, corev1.ResourceEphemeralStorage)
		delete(container.Resources.Limits, corev1.ResourceEphemeralStorage)
	}
	resources := &w.Template.Spec.Containers[w.Main].Resources
	resources.Requests = maps.Collect(maps.All(resources.Requests))
	resources.Requests[corev1.ResourceEphemeralStorage] = *resource.NewQuantity(quotaUnit, resource.BinarySI)
}

func sourceObject(source *app.Source) runtime.Object {
	if source.Kind == manifest.KindSecret {
		secret := newSecret(source.Name, source.Data)
		secret.Type = corev1.SecretType(source.Type)
		return secret
	}
	configMap := &corev1.ConfigMap{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: source.Kind}, ObjectMeta: metav1.ObjectMeta{Name: source.Name},
		Data: map[string]string{}, BinaryData: map[string][]byte{},
	}
	for key, value := range source.Data {
		if utf8.ValidString(value) {
			configMap.Data[key] = value
		} else {
			configMap.BinaryData[key] = []byte(value)
		}
	}
	return configMap
}

func newSecret(name string, data map[string]string) *corev1.Secret {
	secret := &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: manifest.KindSecret}, ObjectMeta: metav1.ObjectMeta{Name: name},
		Data: map[string][]byte{},
	}
	for key, value := range data {
		secret.Data[key] = []byte(value)
	}
	return secret
}
