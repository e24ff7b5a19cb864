// Package kube applies manifests to a cluster, waits for what they describe, and collects evidence when that goes
// wrong. It works on any cluster, not only on kind.
package kube

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// fieldOwner is our name in server-side apply.
const fieldOwner = "lagrig"

// Client is a connection to one cluster. It is safe for concurrent use.
type Client struct {
	config  *rest.Config
	objects client.Client
	typed   kubernetes.Interface
}

// New returns a client. It does not contact the cluster.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1 // The API server has flow control of its own, and client-side throttling would skew timings.
	config.WarningHandlerWithContext = rest.NoWarnings{}
	objects, err := client.New(config, client.Options{Log: logr.FromSlogHandler(slog.DiscardHandler)}) // Else it complains of no global logger.
	if err != nil {
		return nil, err
	}
	typed, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Client{config, objects, typed}, nil
}

// RESTConfig returns a copy of the connection settings, from which to make other clients.
func (c *Client) RESTConfig() *rest.Config { return rest.CopyConfig(c.config) }

// Clientset returns a typed client.
func (c *Client) Clientset() kubernetes.Interface { return c.typed }

// Decode reads a stream of YAML or JSON documents, and skips empty ones.
func Decode(manifests []byte) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(manifests))
	for document := 1; ; document++ {
		var object *unstructured.Unstructured
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, fmt.Errorf("manifest %d: %w", document, err)
		case object != nil:
			objects = append(objects, object)
		}
	}
}

// Apply creates or updates objects in order, by server-side apply. Unless namespace is empty, every namespaced object
// goes there, whichever namespace it names. A CustomResourceDefinition is served before the next object is applied.
// Each object is overwritten with what the cluster stored.
func (c *Client) Apply(ctx context.Context, namespace string, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		if err := c.apply(ctx, namespace, object); err != nil {
			return fmt.Errorf("apply %s: %w", describe(object), err)
		}
	}
	return nil
}

func (c *Client) apply(ctx context.Context, namespace string, object *unstructured.Unstructured) error {
	namespaced, err := c.objects.IsObjectNamespaced(object)
	if err != nil {
		return err
	}
	if namespaced && namespace != "" {
		object.SetNamespace(namespace)
	}
	object.SetManagedFields(nil) // An object that was read from a cluster has these, and apply refuses them.
	object.SetResourceVersion("")
	object.SetUID("")
	err = c.objects.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner(fieldOwner), client.ForceOwnership)
	if err != nil || object.GetKind() != "CustomResourceDefinition" {
		return err
	}
	return c.WaitReady(ctx, object)
}

// Install applies manifests as Apply does, and waits until they are ready.
func (c *Client) Install(ctx context.Context, namespace string, manifests []byte) error {
	objects, err := Decode(manifests)
	if err != nil {
		return err
	}
	if err := c.Apply(ctx, namespace, objects...); err != nil {
		return err
	}
	return c.WaitReady(ctx, objects...)
}

// Ref names an object for WaitReady.
func Ref(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

func describe(object *unstructured.Unstructured) string {
	if object.GetNamespace() == "" {
		return object.GetKind() + " " + object.GetName()
	}
	return object.GetKind() + " " + object.GetNamespace() + "/" + object.GetName()
}
