package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/live"
)

const (
	// runLabel holds a run's ID on its namespace.
	runLabel = "lagrig.io/run"
	// namespaceFact names the run's namespace in its record.
	namespaceFact = "Namespace"
	// clearUpLimit bounds each step in the removal of a run, which must also end after an interrupt.
	clearUpLimit = 2 * time.Minute
)

// namespace is one run's place in a cluster.
type namespace struct {
	*kube.Client
	name string
}

func namespaceFor(client *kube.Client, id string) namespace {
	return namespace{client, live.Prefix + id}
}

func (n namespace) create(ctx context.Context) error {
	// An interrupt must not leave it open whether the namespace exists.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	_, err := n.Clientset().CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name:   n.name,
		Labels: map[string]string{"app.kubernetes.io/managed-by": "lagrig", runLabel: strings.TrimPrefix(n.name, live.Prefix)},
	}}, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("creating namespace %s: %w", n.name, err)
	}
	return nil
}

// apply creates or updates objects, which must have their apiVersion and kind set.
func (n namespace) apply(ctx context.Context, objects ...runtime.Object) error {
	for _, object := range objects {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err == nil {
			delete(fields, "status")
			err = n.Apply(ctx, n.name, &unstructured.Unstructured{Object: fields})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// customObject converts a type of package api, which is free of Kubernetes' libraries.
func customObject[T api.ScaledObject | api.TriggerAuthentication](object *T) (runtime.Object, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	return &unstructured.Unstructured{Object: fields}, err
}

func (n namespace) remove(ctx context.Context) error {
	namespaces := n.Clientset().CoreV1().Namespaces()
	if err := namespaces.Delete(ctx, n.name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	return kube.Wait(ctx, "namespace "+n.name+" to go", func(ctx context.Context) error {
		if _, err := namespaces.Get(ctx, n.name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("it is still there"), err)
		}
		return nil
	})
}

// Keeper keeps the pod logs and events of the runs that do not pass, and reports what could not be cleared up.
type Keeper struct {
	// Logs, if set, gets a folder for each such run.
	Logs string
	// Progress, if set, is told of each step of the set-up, and of what is left behind.
	Progress io.Writer
}

// clearUp saves a run's logs, calls release, and removes the namespace. By now the run has its verdict, so whatever
// cannot be removed is named, but is no error.
func (k *Keeper) clearUp(ctx context.Context, n namespace, release func(context.Context) error) {
	// Each step has its own deadline, so that a slow one leaves the next its time.
	step := func(do func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), clearUpLimit)
		defer cancel()
		return do(ctx)
	}
	if k.Logs != "" {
		// A pod that ends meanwhile takes its log with it. The others are still worth having.
		_ = step(func(ctx context.Context) error { return n.CollectLogs(ctx, n.name, filepath.Join(k.Logs, n.name)) })
	}
	if err := errors.Join(step(release), step(n.remove)); err != nil && k.Progress != nil {
		fmt.Fprintf(k.Progress, "Not all of %s was removed, see 'lagrig clean': %v\n", n.name, err)
	}
}

// Review implements scenarios.Reviewer: it discards the logs of a run that passed.
func (k *Keeper) Review(run *record.Run) {
	if logs := k.LogsOf(run); logs != "" && run.Verdict == record.Passed {
		_ = os.RemoveAll(logs)
		_ = os.Remove(k.Logs) // Only if that leaves it empty.
	}
}

// LogsOf returns the folder of a run's pod logs and events, or "" if it has none.
func (k *Keeper) LogsOf(run *record.Run) string {
	if name := NamespaceOf(run); name != "" && k.Logs != "" {
		return filepath.Join(k.Logs, name)
	}
	return ""
}

// NamespaceOf returns the namespace that a run had, or "" if it was not on a cluster.
func NamespaceOf(run *record.Run) string { return run.Fact(namespaceFact) }
