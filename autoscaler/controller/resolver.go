package controller

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lagrig/lagrig/autoscaler/api"
)

// resolver looks up one ScaledObject's variables and auth parameters. It reads only the objects that a value in use
// comes from, and keeps its first error for the caller to check.
type resolver struct {
	*references
	namespace  string
	containers []corev1.Container

	used    bool    // Something was fetched that no watch covers.
	missing []error // What was not found; as in KEDA, that is a fault only if the value is needed.
	err     error
}

func (r *resolver) fetch(ctx context.Context, ref reference, value any) bool {
	found, err := r.get(ctx, ref, value)
	r.used, r.err = true, cmp.Or(r.err, err)
	return found
}

func (r *resolver) fail(format string, args ...any) {
	r.err = cmp.Or(r.err, refuse(api.ReasonAuthentication, format, args...))
}

// authentication returns the parameters and the pod identity that a trigger's reference, which may be nil, yields.
func (r *resolver) authentication(ctx context.Context, ref *api.AuthenticationRef) (map[string]string, *api.PodIdentity) {
	params := map[string]string{}
	if ref == nil {
		return params, nil
	}
	spec, namespace := r.findAuthentication(ctx, *ref)
	if external := slices.DeleteFunc(spec.ExternalSources(), func(name string) bool {
		return name == "podIdentity" && spec.PodIdentity.Provider == "aws"
	}); len(external) > 0 {
		r.fail("%s uses %s; only Secrets, ConfigMaps, env and podIdentity aws are supported", ref.Name, strings.Join(external, " and "))
	}
	for _, env := range spec.Env {
		params[env.Parameter] = r.variable(ctx, env.ContainerName, env.Name)
	}
	for _, key := range spec.ConfigMapTargetRef {
		params[key.Parameter] = r.value(ctx, reference{configMaps, namespace, key.Name}, key.Key)
	}
	for _, key := range spec.SecretTargetRef {
		params[key.Parameter] = r.value(ctx, reference{secrets, namespace, key.Name}, key.Key)
	}
	return params, spec.PodIdentity
}

// findAuthentication also returns the namespace of the object's Secrets. It falls back on KEDA's object of the same
// name, so that switching a ScaledObject over is a change of one line.
func (r *resolver) findAuthentication(ctx context.Context, ref api.AuthenticationRef) (api.TriggerAuthenticationSpec, string) {
	kind, home, secretsHome := cmp.Or(ref.Kind, api.KindTriggerAuthentication), r.namespace, r.namespace
	var object api.TriggerAuthentication
	switch {
	case kind == api.KindClusterTriggerAuthentication && !r.options.Confined:
		home, secretsHome = "", r.options.Namespace
	case kind != api.KindTriggerAuthentication:
		r.fail("authenticationRef.kind %s is not served by this controller", kind)
		return object.Spec, ""
	}
	for _, group := range []string{api.Group, api.KEDAGroup} {
		resource := schema.GroupVersionResource{Group: group, Version: api.Version, Resource: strings.ToLower(kind) + "s"}
		if r.fetch(ctx, reference{resource, home, ref.Name}, &object) {
			return object.Spec, secretsHome
		}
	}
	r.fail("there is no %s named %q", kind, ref.Name)
	return object.Spec, ""
}

// value reads one key of a Secret or ConfigMap, and notes if it is not there.
func (r *resolver) value(ctx context.Context, ref reference, key string) string {
	value, found := r.lookup(ctx, ref, key)
	if !found {
		r.missing = append(r.missing, fmt.Errorf("%s/%s with key %s is not in namespace %s", ref.resource.Resource, ref.name, key, ref.namespace))
	}
	return value
}

func (r *resolver) lookup(ctx context.Context, ref reference, key string) (string, bool) {
	if ref.resource == secrets {
		var secret corev1.Secret
		r.fetch(ctx, ref, &secret)
		value, found := secret.Data[key]
		return string(value), found
	}
	var configMap corev1.ConfigMap
	r.fetch(ctx, ref, &configMap)
	value, found := configMap.Data[key]
	return value, found
}

// variable gives a variable of the target's container of that name, or of its first.
func (r *resolver) variable(ctx context.Context, container, name string) string {
	i := slices.IndexFunc(r.containers, func(c corev1.Container) bool { return container == "" || c.Name == container })
	if i < 0 {
		r.err = cmp.Or(r.err, refuse(api.ReasonInvalidSpec, "the target has no container named %q", container))
		return ""
	}
	e := environment{resolver: r, container: &r.containers[i], known: map[int]string{}}
	value, _ := e.before(ctx, len(e.container.Env), name)
	return value
}

// environment works out a container's variables as the kubelet does.
type environment struct {
	*resolver
	container *corev1.Container
	known     map[int]string // The values of container.Env so far, by index.
}

var expansion = regexp.MustCompile(`\$\$|\$\([^)]+\)`)

// maxValue stops variables that each repeat the one before from growing without bound.
const maxValue = 1 << 20

// before gives a variable as the first n entries of env and all of envFrom define it. The last definition wins.
func (e environment) before(ctx context.Context, n int, name string) (string, bool) {
	for i, entry := range slices.Backward(e.container.Env[:n]) {
		if entry.Name == name {
			if _, done := e.known[i]; !done {
				e.known[i] = e.entry(ctx, i)
			}
			return e.known[i], true
		}
	}
	for _, from := range slices.Backward(e.container.EnvFrom) {
		key, prefixed := strings.CutPrefix(name, from.Prefix)
		ref := reference{resource: secrets, namespace: e.namespace}
		if from.SecretRef != nil {
			ref.name = from.SecretRef.Name
		} else if from.ConfigMapRef != nil {
			ref.resource, ref.name = configMaps, from.ConfigMapRef.Name
		}
		if !prefixed {
			continue
		}
		if value, found := e.lookup(ctx, ref, key); found {
			return value, true
		}
	}
	return "", false
}

func (e environment) entry(ctx context.Context, i int) string {
	entry := e.container.Env[i]
	switch from := entry.ValueFrom; {
	case from != nil && from.SecretKeyRef != nil:
		return e.value(ctx, reference{secrets, e.namespace, from.SecretKeyRef.Name}, from.SecretKeyRef.Key)
	case from != nil && from.ConfigMapKeyRef != nil:
		return e.value(ctx, reference{configMaps, e.namespace, from.ConfigMapKeyRef.Name}, from.ConfigMapKeyRef.Key)
	}
	size := 0
	return expansion.ReplaceAllStringFunc(entry.Value, func(match string) string {
		if match == "$$" {
			return "$"
		}
		value, found := e.before(ctx, i, match[2:len(match)-1])
		if size += len(value); size > maxValue {
			e.fail("variable %s expands to more than 1 MiB", entry.Name)
			return ""
		}
		if !found {
			return match
		}
		return value
	})
}
