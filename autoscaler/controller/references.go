package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/dynamic"

	"github.com/lagrig/lagrig/autoscaler/api"
)

var (
	secrets    = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}
	configMaps = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
)

// references fetches the objects that ScaledObjects refer to, by name and again when they are stale. A watch would
// need the right to list every Secret, and would hold them all in memory.
type references struct {
	client  dynamic.Interface
	options Options
	fetched *cache.Expiring // From reference to the object's JSON.
	maxAge  time.Duration
}

type reference struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

func newReferences(client dynamic.Interface, options Options, maxAge time.Duration) *references {
	return &references{client, options, cache.NewExpiring(), maxAge}
}

// get decodes an object into value, and reports whether it exists.
func (r *references) get(ctx context.Context, ref reference, value any) (bool, error) {
	if data, fresh := r.fetched.Get(ref); fresh {
		return true, json.Unmarshal(data.([]byte), value)
	}
	if ref.name == "" {
		return false, nil
	}
	object, err := r.client.Resource(ref.resource).Namespace(ref.namespace).Get(ctx, ref.name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return false, nil
	case apierrors.IsForbidden(err):
		return false, refuse(api.ReasonAuthentication, "%v", err)
	case err != nil:
		return false, fmt.Errorf("reading %s %s: %w", ref.resource.Resource, ref.name, err)
	}
	delete(object.Object, "metadata")
	data, err := object.MarshalJSON()
	if err != nil {
		return false, err
	}
	r.fetched.Set(ref, data, r.maxAge)
	return true, json.Unmarshal(data, value)
}
