package app

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// collector copies out of the manifests what a pod refers to. A key that nothing reads is left behind, and with it
// the production address that a variable of app.env used to come from.
type collector struct {
	set      *manifest.Set
	from     *manifest.Object
	sources  []*Source
	problems []error
}

func collectSources(w *Workload, set *manifest.Set, from *manifest.Object, mapped map[string]string) ([]*Source, error) {
	c := collector{set: set, from: from}
	for _, container := range w.Containers() {
		c.collectEnv(container, mapped)
	}
	for _, volume := range w.Template.Spec.Volumes {
		c.collectVolume(volume.VolumeSource)
	}
	for _, secret := range w.Template.Spec.ImagePullSecrets {
		c.takeKeys(manifest.KindSecret, secret.Name, new(true), nil)
	}
	return c.sources, errors.Join(c.problems...)
}

func (c *collector) collectEnv(container *corev1.Container, mapped map[string]string) {
	for _, from := range container.EnvFrom {
		unmapped := func(key string) bool {
			_, found := mapped[from.Prefix+key]
			return !found
		}
		if ref := from.ConfigMapRef; ref != nil {
			c.take(manifest.KindConfigMap, ref.Name, ref.Optional, unmapped)
		}
		if ref := from.SecretRef; ref != nil {
			c.take(manifest.KindSecret, ref.Name, ref.Optional, unmapped)
		}
	}
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.ConfigMapKeyRef != nil {
			c.takeKeys(manifest.KindConfigMap, from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Optional, []string{from.ConfigMapKeyRef.Key})
		} else if from != nil && from.SecretKeyRef != nil {
			c.takeKeys(manifest.KindSecret, from.SecretKeyRef.Name, from.SecretKeyRef.Optional, []string{from.SecretKeyRef.Key})
		}
	}
}

func (c *collector) collectVolume(volume corev1.VolumeSource) {
	if ref := volume.ConfigMap; ref != nil {
		c.takeFiles(ref.Name, ref.Optional, items(ref.Items))
	}
	if ref := volume.Secret; ref != nil {
		c.takeKeys(manifest.KindSecret, ref.SecretName, ref.Optional, items(ref.Items))
	}
	if volume.Projected == nil {
		return
	}
	for _, source := range volume.Projected.Sources {
		if ref := source.ConfigMap; ref != nil {
			c.takeFiles(ref.Name, ref.Optional, items(ref.Items))
		}
		if ref := source.Secret; ref != nil {
			c.takeKeys(manifest.KindSecret, ref.Name, ref.Optional, items(ref.Items))
		}
	}
}

// only wants the given keys or, if none is given, all.
func only(keys []string) func(string) bool {
	return func(key string) bool { return len(keys) == 0 || slices.Contains(keys, key) }
}

func items(projected []corev1.KeyToPath) []string {
	keys := make([]string, len(projected))
	for i, item := range projected {
		keys[i] = item.Key
	}
	return keys
}

// take copies the wanted keys, and returns the object and its copy, or nil if it is not in the manifests.
func (c *collector) take(kind, name string, optional *bool, wanted func(key string) bool) (*manifest.Object, *Source) {
	object := c.set.Referent(c.from, kind, name)
	if object == nil {
		if required(optional) {
			c.problems = append(c.problems, fmt.Errorf(
				"%s: %s %s uses %s %s, which is not in the manifests: add one with values for a test", c.from.File, c.from.Kind, c.from.Name, kind, name))
		}
		return nil, nil
	}
	i := slices.IndexFunc(c.sources, func(s *Source) bool { return s.Kind == kind && s.Name == name })
	if i < 0 {
		i, c.sources = len(c.sources), append(c.sources, &Source{Kind: kind, Name: name, Type: object.Text("type"), Data: map[string]string{}})
	}
	for _, key := range object.Keys() {
		if value, _ := object.Data(key); wanted(key) && value.Known {
			c.sources[i].Data[key] = value.Text
		} else if wanted(key) {
			c.problems = append(c.problems, fmt.Errorf("%s: key %s of %s %s cannot be decoded", value.Place(), key, kind, name))
		}
	}
	return object, c.sources[i]
}

func required(optional *bool) bool { return optional == nil || !*optional }

// takeKeys takes the given keys or, if none is given, all.
func (c *collector) takeKeys(kind, name string, optional *bool, keys []string) {
	if object, source := c.take(kind, name, optional, only(keys)); object != nil && required(optional) {
		c.require(object, source, keys)
	}
}

// require reports the keys for whose lack the kubelet would never start the pod.
func (c *collector) require(object *manifest.Object, source *Source, keys []string) {
	for _, key := range keys {
		if _, taken := source.Data[key]; !taken && !slices.Contains(object.Keys(), key) {
			c.problems = append(c.problems, fmt.Errorf("%s:%d: %s %s has no key %s, which %s %s uses",
				object.File, object.Line("metadata"), source.Kind, source.Name, key, c.from.Kind, c.from.Name))
		}
	}
}

// takeFiles takes a ConfigMap for a volume, which unlike a variable also gets its binaryData.
func (c *collector) takeFiles(name string, optional *bool, keys []string) {
	wanted := only(keys)
	object, source := c.take(manifest.KindConfigMap, name, optional, wanted)
	if object == nil {
		return
	}
	for _, entry := range yamldoc.Entries(object.Find("binaryData")) {
		key := entry.Key.Value
		if !wanted(key) {
			continue
		}
		content, err := base64.StdEncoding.DecodeString(yamldoc.Resolve(entry.Value).Value)
		if err != nil {
			c.problems = append(c.problems, fmt.Errorf("%s:%d: key %s of ConfigMap %s cannot be decoded", object.File, entry.Key.Line, key, name))
		}
		source.Data[key] = string(content)
	}
	if required(optional) {
		c.require(object, source, keys)
	}
}
