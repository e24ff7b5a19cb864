// Package cluster reads a deployed ScaledObject for package explain, with what Kubernetes says about it. It only gets
// and lists, and never reads a Secret.
package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/explain"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// Reader reads one namespace.
type Reader struct {
	Client    dynamic.Interface
	Namespace string
}

// Context returns the connection and the namespace that a context of the user's kubeconfig names.
func Context(name string) (config *rest.Config, namespace string, err error) {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(),
		&clientcmd.ConfigOverrides{CurrentContext: name})
	// Looking first keeps the loader from falling back to the cluster that this process may run in.
	if raw, err := loader.RawConfig(); err != nil || raw.Contexts[name] == nil {
		return nil, "", exit.BadInput.Wrap(cmp.Or(err, fmt.Errorf("the kubeconfig has no context %q", name)))
	}
	if config, err = loader.ClientConfig(); err == nil {
		namespace, _, err = loader.Namespace()
	}
	return config, namespace, exit.BadInput.Wrap(err)
}

// Open connects through a context of the user's kubeconfig. An empty namespace is the context's own.
func Open(kubeContext, namespace string) (Reader, error) {
	config, own, err := Context(kubeContext)
	if err != nil {
		return Reader{}, err
	}
	config.Timeout, config.QPS, config.Burst = 20*time.Second, 50, 50
	client, err := dynamic.NewForConfig(config)
	return Reader{client, cmp.Or(namespace, own)}, exit.BadInput.Wrap(err)
}

// Snapshot is a deployed ScaledObject.
type Snapshot struct {
	// Set holds it with its workload, that workload's ConfigMaps and the namespace's quotas. Their lines are those of
	// kubectl get -o yaml.
	Set    *manifest.Set
	Scaled *manifest.Scaled
	// State has the replicas, the last active time and the values of the other triggers. It has no offsets.
	State  explain.State
	Actual explain.Actual
}

// reading is one pass over the cluster.
type reading struct {
	Reader
	Snapshot
	documents []yamldoc.Document
}

// Read takes a snapshot of the ScaledObject with a name, from KEDA's API group or else the bundled autoscaler's.
func (r Reader) Read(ctx context.Context, name string) (*Snapshot, error) {
	pass := &reading{Reader: r}
	object, err := pass.scaledObject(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, read := range []func(context.Context, scaledObject) error{pass.workload, pass.quotas, pass.hpa} {
		if err := read(ctx, object); err != nil {
			return nil, exit.Environment.Wrap(err)
		}
	}
	pass.Set = manifest.New(pass.documents...)
	pass.Scaled, err = pass.Set.Select(name)
	return &pass.Snapshot, err
}

func (r *reading) resource(apiVersion, kind string) dynamic.ResourceInterface {
	plural, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(apiVersion, kind))
	return r.Client.Resource(plural).Namespace(r.Namespace)
}

// keep adds an object to the set.
func (r *reading) keep(object *unstructured.Unstructured) error {
	object.SetManagedFields(nil)
	text, err := yaml.Marshal(object.Object)
	if err != nil {
		return err
	}
	documents, err := yamldoc.Parse(object.GetKind()+"/"+object.GetName(), text)
	r.documents = append(r.documents, documents...)
	return err
}

// optional forgives the absence of something that only adds detail, and notes a refusal to show it.
func (r *reading) optional(what string, err error) error {
	switch {
	case apierrors.IsForbidden(err) && !slices.Contains(r.Actual.Unread, what):
		r.Actual.Unread = append(r.Actual.Unread, what)
	case err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err):
		return fmt.Errorf("reading %s: %w", what, err)
	}
	return nil
}

// scaledObject is what is read of one, with the status that KEDA gives it.
type scaledObject struct {
	Spec   api.ScaledObjectSpec
	Status struct {
		HPAName        string
		LastActiveTime time.Time
	}
}

func (r *reading) scaledObject(ctx context.Context, name string) (scaledObject, error) {
	var refusal error
	for _, apiVersion := range []string{api.KEDAAPIVersion, api.APIVersion} {
		object, err := r.resource(apiVersion, api.KindScaledObject).Get(ctx, name, metav1.GetOptions{})
		switch {
		case err == nil:
			found := as[scaledObject](object)
			r.State.LastActive, r.Actual.Active = found.Status.LastActiveTime, conditionOf(object, "Active").Status == "True"
			r.note(object, "Ready", "False", true)
			r.note(object, "Fallback", "True", true)
			return found, r.keep(object)
		case apierrors.IsForbidden(err) && apiVersion == api.KEDAAPIVersion:
			refusal = err
		case !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err):
			return scaledObject{}, exit.Environment.Errorf("reading ScaledObject %s: %w", name, err)
		}
	}
	if refusal != nil {
		return scaledObject{}, exit.Environment.Wrap(refusal)
	}
	return scaledObject{}, exit.BadInput.Errorf("namespace %s has no ScaledObject %s", r.Namespace, name)
}

// note passes on one of an object's conditions if it has the status.
func (r *reading) note(object *unstructured.Unstructured, conditionType, status string, fault bool) {
	if c := conditionOf(object, conditionType); c.Status == status {
		r.Actual.Conditions = append(r.Actual.Conditions, explain.Condition{Of: object.GetKind(), Reason: c.Reason, Message: c.Message, Fault: fault})
	}
}

// conditionOf returns the zero value if the object has no such condition.
func conditionOf(object *unstructured.Unstructured, conditionType string) api.Condition {
	type conditioned struct{ Status api.ScaledObjectStatus } // Every kind writes its conditions alike.
	condition, _ := as[conditioned](object).Status.Condition(conditionType)
	return condition
}

// as reads an object into a type. A custom workload may give a field another shape, and then that field stays zero.
func as[T any](object *unstructured.Unstructured) (typed T) {
	if data, err := object.MarshalJSON(); err == nil {
		_ = json.Unmarshal(data, &typed)
	}
	return typed
}
