//go:build integration && setups

package setups

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/controller"
	"github.com/lagrig/lagrig/autoscaler/controller/install"
	"github.com/lagrig/lagrig/kind/kube"
)

// cluster is a real API server with the bundled controller. A run is sealed off from a manifest's addresses and
// credentials, so this is where those are put to use. It has no kubelet, and so no pods.
type cluster struct{ *kube.Client }

func startCluster(t *testing.T) cluster {
	g := expecting(t)
	log.SetLogger(logr.Discard())
	plane := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: patience, ControlPlaneStopTimeout: patience}
	// Left to itself, the server looks for its address on the default route, which a sealed network lacks.
	plane.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	config, err := plane.Start()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(plane.Stop()).To(Succeed()) })
	client, err := kube.New(config)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(client.Install(t.Context(), "", install.CRDs())).To(Succeed())

	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := controller.Run(t.Context(), config, controller.Options{Namespace: "default"}); t.Context().Err() == nil {
			t.Error("the controller stopped:", err)
		}
	})
	return cluster{client}
}

// deployment is one that a spec has applied, in a namespace of its own.
type deployment struct {
	*WithT
	t               *testing.T
	cluster         cluster
	namespace, name string
	// counts are the distinct replica counts that it has been seen with, in order.
	counts []int
}

// deploy applies manifests that hold a Deployment of that name. The KEDA objects go to the controller, under KEDA's rules.
func (c cluster) deploy(t *testing.T, name string, manifests ...string) *deployment {
	d := &deployment{WithT: expecting(t), t: t, cluster: c, name: name, namespace: strings.ToLower(filepath.Base(t.Name()))}
	namespace := "{apiVersion: v1, kind: Namespace, metadata: {name: " + d.namespace + "}}"
	objects, err := kube.Decode([]byte(strings.Join(append([]string{namespace}, manifests...), "\n---\n")))
	d.Expect(err).NotTo(HaveOccurred())
	for _, object := range objects {
		if object.GetAPIVersion() == api.KEDAAPIVersion {
			object.SetAPIVersion(api.APIVersion)
			object.SetAnnotations(map[string]string{api.AnnotationPolicy: "lag"})
		}
	}
	d.Expect(c.Apply(t.Context(), d.namespace, objects...)).To(Succeed())
	return d
}

// replicas returns the count that is asked for. It reports that many ready, in the kubelet's place.
func (d *deployment) replicas() (int, error) {
	deployments := d.cluster.Clientset().AppsV1().Deployments(d.namespace)
	scale, err := deployments.GetScale(d.t.Context(), d.name, metav1.GetOptions{})
	if err != nil {
		return 0, err
	}
	count := int(scale.Spec.Replicas)
	d.counts = slices.Compact(append(d.counts, count))
	if scale.Status.Replicas != scale.Spec.Replicas {
		status := fmt.Appendf(nil, `{"status": {"replicas": %d, "readyReplicas": %[1]d}}`, count)
		_, err = deployments.Patch(d.t.Context(), d.name, types.MergePatchType, status, metav1.PatchOptions{}, "status")
	}
	return count, err
}
