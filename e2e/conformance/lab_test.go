//go:build conformance

package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/kind"
)

var (
	seed      = flag.Uint64("seed", 1, "seed of the generated cases")
	generated = flag.Int("cases", 60, "how many cases to generate")
	store     = flag.Bool("store", false, "keep KEDA's answers in testdata")
)

var scaledObjects = schema.GroupVersionResource{Group: api.KEDAGroup, Version: api.Version, Resource: "scaledobjects"}

// lab is the kind cluster with KEDA in it.
type lab struct {
	*testing.T
	*kind.Cluster
	dynamic dynamic.Interface
}

func openLab(t *testing.T) *lab {
	l := &lab{T: t}
	var err error
	l.Cluster, err = kind.Up(t.Context(), kind.Options{Progress: os.Stderr})
	l.must(err)
	l.must(l.InstallKEDA(t.Context()))
	config := l.RESTConfig()
	config.QPS = -1
	l.dynamic, err = dynamic.NewForConfig(config)
	l.must(err)
	return l
}

func (l *lab) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

// atEnd runs a clean-up, for which the test's own context has already ended.
func (l *lab) atEnd(cleanUp func(context.Context) error) {
	l.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
		defer cancel()
		if err := cleanUp(ctx); err != nil {
			l.Error("cleaning up:", err)
		}
	})
}

func (l *lab) newNamespace() string {
	namespaces := l.Clientset().CoreV1().Namespaces()
	namespace, err := namespaces.Create(l.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "conformance-"}}, metav1.CreateOptions{})
	l.must(err)
	l.atEnd(func(ctx context.Context) error { return namespaces.Delete(ctx, namespace.Name, metav1.DeleteOptions{}) })
	return namespace.Name
}

// each works through the items a few at a time.
func each[T any](l *lab, items []T, do func(T) error) {
	l.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	l.must(group.Wait())
}

// convert copies between two types that have the same JSON form.
func convert[From, To any](from From, to *To) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

// save writes a recording with one item to a line, if the flag asks for it.
func save[T any](l *lab, file string, items []T) {
	if !*store {
		return
	}
	lines := make([][]byte, len(items))
	for i, item := range items {
		var err error
		lines[i], err = json.Marshal(item)
		l.must(err)
	}
	l.must(os.WriteFile(file, fmt.Appendf(nil, "{\"keda\": %q, \"kubernetes\": %q, \"kafka\": %q, \"items\": [\n%s\n]}\n",
		kind.KEDAVersion, l.Info.Kubernetes, l.Info.Kafka, bytes.Join(lines, []byte(",\n"))), 0o600))
}
