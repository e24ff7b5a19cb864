package cluster

import (
	"fmt"
	"math"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/lagrig/lagrig/scenarios/live"
)

const (
	// workerName is that of the Deployment, and of the ScaledObject that scales it.
	workerName     = "worker"
	nameLabel      = "app.kubernetes.io/name"
	workerSelector = nameLabel + "=" + workerName
	readyPort      = 8080
	// quotaUnit is what each worker requests of ephemeral storage. No other pod of a run requests any, so a quota on
	// it counts the workers alone.
	quotaUnit = 1 << 20
)

func workerDeployment(image, brokers string, session *live.Session) *appsv1.Deployment {
	config := session.Worker()
	config.Name = "$(POD_NAME)"
	container := corev1.Container{
		Name:            workerName,
		Image:           image,
		ImagePullPolicy: corev1.PullNever,
		Args:            append(config.Args(), "--brokers="+brokers),
		Env: []corev1.EnvVar{{
			Name:      "POD_NAME",
			ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}},
		}},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceEphemeralStorage: *resource.NewQuantity(quotaUnit, resource.BinarySI)},
		},
		SecurityContext: &corev1.SecurityContext{
			RunAsNonRoot:             new(true),
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
	// A probe runs once a second at best, so it is left out where it could only add to the time measured.
	if config.Startup > 0 {
		container.Args = append(container.Args, fmt.Sprintf("--ready-address=:%d", readyPort))
		container.ReadinessProbe = &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(readyPort)}},
			PeriodSeconds: 1,
		}
	}
	labels := map[string]string{nameLabel: workerName}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: workerName, Labels: labels},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(session.Plan.Replicas)),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec: corev1.PodSpec{
					Containers:                    []corev1.Container{container},
					TerminationGracePeriodSeconds: new(int64(math.Ceil(session.Plan.Consumer.TerminationGrace.Seconds()))),
					AutomountServiceAccountToken:  new(false),
					EnableServiceLinks:            new(false),
				},
			},
		},
	}
}
