package app

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/lagrig/lagrig/autoscaler/manifest"
)

const (
	daprGroup = "dapr.io"
	// daprResources names the ConfigMap, the volume and the folder from which the sidecar reads Dapr's objects.
	daprResources = "lagrig-dapr"
)

// daprFlags are those of daprd that an annotation of the same name sets.
var daprFlags = []string{"app-port", "app-protocol", "app-max-concurrency", "log-level"}

// daprSettings lists, in lower case, what is kept of a Component's metadata. Anything else may be a credential.
var daprSettings = []string{
	"brokers", "consumergroup", "consumerid", "initialoffset", "version", "maxmessagebytes", "channelbuffersize",
	"consumeretryenabled", "consumeretryinterval", "heartbeatinterval", "sessiontimeout",
	"consumerfetchmin", "consumerfetchdefault", "consumergrouprebalancestrategy",
}

// addDaprd does what Dapr's injector and operator would, which a run's cluster lacks: it adds the sidecar, and hands
// it the Kafka Components and the Subscriptions of the manifests.
func (w *Workload) addDaprd(image string, set *manifest.Set) error {
	annotation := func(name string) string { return w.Template.Annotations[daprGroup+"/"+name] }
	switch uses := annotation("enabled") == "true" && slices.ContainsFunc(set.Objects, (*manifest.Object).IsDaprKafka); {
	case uses && image == "":
		return errors.New("app.daprd: the application consumes through Dapr, so give the sidecar's image, such as daprio/daprd:1.14.0")
	case !uses && image != "":
		return errors.New(`app.daprd: needs the pod annotation dapr.io/enabled: "true", and a pubsub.kafka Component in the manifests`)
	case !uses:
		return nil
	}
	resources, err := daprObjects(set)
	if err != nil {
		return err
	}
	args := []string{"--app-id=" + cmp.Or(annotation("app-id"), w.Name), "--resources-path=/" + daprResources}
	for _, flag := range daprFlags {
		if value := annotation(flag); value != "" {
			args = append(args, "--"+flag+"="+value)
		}
	}
	maps.DeleteFunc(w.Template.Annotations, func(name, _ string) bool { return strings.HasPrefix(name, daprGroup+"/") })

	spec := &w.Template.Spec
	spec.Containers[w.Main].Env = append(spec.Containers[w.Main].Env,
		corev1.EnvVar{Name: "DAPR_HTTP_PORT", Value: "3500"}, corev1.EnvVar{Name: "DAPR_GRPC_PORT", Value: "50001"})
	spec.Containers = append(spec.Containers, corev1.Container{
		Name: "daprd", Image: image, Command: []string{"/daprd"}, Args: args,
		// Without this, daprd looks for its own address on the route to a public one.
		Env:          []corev1.EnvVar{{Name: "DAPR_HOST_IP", Value: "127.0.0.1"}},
		VolumeMounts: []corev1.VolumeMount{{Name: daprResources, MountPath: "/" + daprResources}},
	})
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: daprResources, VolumeSource: corev1.VolumeSource{
		ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: daprResources}},
	}})
	w.Sources = append(w.Sources, &Source{Kind: manifest.KindConfigMap, Name: daprResources, Data: map[string]string{"resources.yaml": resources}})
	return nil
}

// daprObject is what daprd reads of an object.
type daprObject[Spec any] struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct{ Name string }
	Scopes     []string `yaml:",omitempty"`
	Spec       Spec
}

type componentSpec struct {
	Type, Version string
	Metadata      []componentSetting
}

type componentSetting struct {
	Name, Value  string
	SecretKeyRef struct{ Name string } `yaml:"secretKeyRef,omitempty"`
	EnvRef       string                `yaml:"envRef,omitempty"`
}

// checkInline refuses the settings that only Dapr's operator could fill in.
func (c *componentSpec) checkInline() error {
	for _, s := range c.Metadata {
		if s.SecretKeyRef.Name != "" || s.EnvRef != "" {
			return fmt.Errorf("%s is given by a reference, which a run does not follow: give it a value in the test's manifests", s.Name)
		}
	}
	return nil
}

func daprObjects(set *manifest.Set) (string, error) {
	var text strings.Builder
	var problems []error
	encoder := yaml.NewEncoder(&text)
	for _, o := range set.Objects {
		switch {
		case o.IsDaprKafka():
			var component daprObject[componentSpec]
			err := manifest.Clone(o.Root).Decode(&component)
			component.Spec.Metadata = append(slices.DeleteFunc(component.Spec.Metadata, func(s componentSetting) bool {
				return !slices.Contains(daprSettings, strings.ToLower(s.Name))
			}), componentSetting{Name: "authType", Value: "none"})
			problems = append(problems, located(o, cmp.Or(err, component.Spec.checkInline())), encoder.Encode(component))
		case o.Group() == daprGroup && o.Kind == "Subscription":
			var subscription daprObject[yaml.Node]
			problems = append(problems, located(o, manifest.Clone(o.Root).Decode(&subscription)), encoder.Encode(subscription))
		}
	}
	problems = append(problems, encoder.Close())
	return text.String(), errors.Join(problems...)
}

func located(o *manifest.Object, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s %s: %w", o.File, o.Kind, o.Name, err)
}
