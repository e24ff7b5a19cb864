// Package app turns the user's own Deployment or StatefulSet into one that a run can deploy: pointed at the run's
// broker, topics and group, and refused if its settings could still lead it anywhere that the scenario does not allow.
package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/scenarios"
)

// The kinds of workload that can be run.
const (
	Deployment  = "Deployment"
	StatefulSet = "StatefulSet"
)

// Workload is a pod template with the ConfigMaps and Secrets that it uses.
type Workload struct {
	Kind, Name string
	Template   corev1.PodTemplateSpec
	// PodManagement is a StatefulSet's. Its default starts one pod at a time, which a scale-up has to wait for.
	PodManagement string
	// Main is the index of the application's container.
	Main    int
	Sources []*Source
}

// Check says why the scenario's application cannot be run safely, if it cannot.
func Check(scenario *scenarios.Scenario) error {
	// These stand-ins do not look like addresses, so any that is found afterwards is the user's.
	standIn := func(string) string { return "run" }
	mapping, err := newMapping(scenario, Target{Brokers: []string{"run"}, Rename: standIn})
	if err != nil {
		return err
	}
	workload, err := rewrite(scenario, mapping)
	if err != nil {
		return err
	}
	return errors.Join(mapping.check(scenario), checkAddresses(scenario, workload))
}

// Rewrite returns the scenario's application as it is to run against target.
func Rewrite(scenario *scenarios.Scenario, target Target) (*Workload, error) {
	mapping, err := newMapping(scenario, target)
	if err != nil {
		return nil, err
	}
	return rewrite(scenario, mapping)
}

func rewrite(scenario *scenarios.Scenario, mapping *mapping) (*Workload, error) {
	written := scenario.Manifest.Workload
	w, err := decode(written)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(scenario.App.Container, scenario.Manifest.Value.Spec.ScaleTargetRef.EnvSourceContainerName)
	containers := w.Template.Spec.Containers
	if w.Main = slices.IndexFunc(containers, func(c corev1.Container) bool { return name == "" || c.Name == name }); w.Main < 0 {
		return nil, fmt.Errorf("app.container: %s %s has no container %q", w.Kind, w.Name, name)
	}
	if err := w.confine(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", written.File, written.Line(written.Template+".spec"), err)
	}
	w.setImage(scenario.App.Image)

	w.dropVariables(mapping.env)
	if w.Sources, err = collectSources(w, scenario.Manifests, written.Object, mapping.env); err != nil {
		return nil, err
	}
	if err := w.addDaprd(scenario.App.Daprd, scenario.Manifests); err != nil {
		return nil, err
	}
	w.eachSetting(mapping.apply)
	w.setVariables(mapping.env)
	return w, nil
}

func decode(written *manifest.Workload) (*Workload, error) {
	if written.Kind != Deployment && written.Kind != StatefulSet {
		return nil, fmt.Errorf("%s:%d: a %s cannot be run, only a Deployment or a StatefulSet", written.File, written.Line("kind"), written.Kind)
	}
	var object struct {
		Spec struct {
			Template             corev1.PodTemplateSpec         `json:"template"`
			PodManagementPolicy  string                         `json:"podManagementPolicy"`
			VolumeClaimTemplates []corev1.PersistentVolumeClaim `json:"volumeClaimTemplates"`
		} `json:"spec"`
	}
	text, err := yaml.Marshal(manifest.Clone(written.Root))
	if err == nil {
		err = k8syaml.Unmarshal(text, &object)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %s %s: %w", written.File, written.Line("spec"), written.Kind, written.Name, err)
	}
	w := &Workload{Kind: written.Kind, Name: written.Name, Template: object.Spec.Template, PodManagement: object.Spec.PodManagementPolicy}
	for _, claim := range object.Spec.VolumeClaimTemplates {
		w.Template.Spec.Volumes = slices.DeleteFunc(w.Template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
		w.Template.Spec.Volumes = append(w.Template.Spec.Volumes, corev1.Volume{
			Name: claim.Name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}},
		})
	}
	return w, nil
}

// confine takes away whatever ties the pod to its production surroundings: an identity, stored data, name overrides.
func (w *Workload) confine() error {
	spec := &w.Template.Spec
	if spec.HostNetwork {
		return errors.New("hostNetwork would put the application outside any NetworkPolicy")
	}
	spec.ServiceAccountName, spec.DeprecatedServiceAccount, spec.AutomountServiceAccountToken = "", "", new(false)
	spec.HostAliases, spec.DNSConfig, spec.DNSPolicy, spec.PriorityClassName = nil, nil, "", ""
	spec.EnableServiceLinks = new(false) // A Service called kafka would otherwise set KAFKA_PORT.
	for i, volume := range spec.Volumes {
		switch source := volume.VolumeSource; {
		case source.PersistentVolumeClaim != nil || source.Ephemeral != nil:
			spec.Volumes[i].VolumeSource = corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
		case source.EmptyDir == nil && source.ConfigMap == nil && source.Secret == nil && source.Projected == nil && source.DownwardAPI == nil:
			return fmt.Errorf("volume %s comes from outside the manifests, so a run cannot tell where it leads", volume.Name)
		}
	}
	return nil
}

// setImage replaces the application's image, also in the other containers that run it.
func (w *Workload) setImage(image string) {
	written := w.Template.Spec.Containers[w.Main].Image
	for _, container := range w.Containers() {
		if image != "" && container.Image == written {
			container.Image = image
		}
	}
}

// Containers returns all of the pod's containers, init containers first.
func (w *Workload) Containers() []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{w.Template.Spec.InitContainers, w.Template.Spec.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}
