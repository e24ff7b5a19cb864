//go:build integration

package controller_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/testr"
	"github.com/onsi/gomega"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/controller"
	"github.com/lagrig/lagrig/autoscaler/controller/install"
	"github.com/lagrig/lagrig/internal/broker"
)

// These tests run against a real API server and etcd, from the folder that KUBEBUILDER_ASSETS names. There is no
// kubelet, so no pod runs. The controller acts as its own ServiceAccount, and so has only the rights that it installs.
var (
	plane *envtest.Environment
	admin client.Client
)

const patience = time.Minute

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	plane = &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * patience}
	code, err := 1, startPlane()
	if err == nil {
		code = m.Run()
	}
	if err = errors.Join(err, plane.Stop()); err != nil {
		fmt.Fprintln(os.Stderr, "envtest, with etcd and kube-apiserver from KUBEBUILDER_ASSETS:", err)
		code = 1
	}
	os.Exit(code)
}

func startPlane() error {
	crds, err := os.CreateTemp("", "crds-*.yaml")
	if err != nil {
		return err
	}
	defer os.Remove(crds.Name())
	if _, err := crds.Write(install.CRDs()); errors.Join(err, crds.Close()) != nil {
		return fmt.Errorf("writing %s", crds.Name())
	}
	plane.CRDInstallOptions = envtest.CRDInstallOptions{Paths: []string{crds.Name()}, MaxTime: patience}
	// Left to itself, the server looks for its address on the default route, which a sealed network lacks.
	plane.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	if _, err := plane.Start(); err != nil {
		return err
	}
	admin, err = client.New(plane.Config, client.Options{})
	return err
}

// world is one test's namespace, in which the controller is installed.
type world struct {
	testing.TB
	*gomega.WithT
	namespace string
	options   controller.Options
}

func newWorld(t testing.TB, confined bool) *world {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	w := &world{TB: t, WithT: gomega.NewWithT(t)}
	w.SetDefaultEventuallyTimeout(patience)
	w.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	w.SetDefaultConsistentlyDuration(3 * time.Second)
	w.SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	w.must(admin.Create(t.Context(), namespace))
	w.namespace = namespace.Name
	w.options = controller.Options{Namespace: w.namespace, Confined: confined, Refresh: time.Second}
	manifests, err := install.Controller(install.Options{Image: "lag-autoscaler:test", Namespace: w.namespace, Confined: confined})
	w.must(err)
	w.apply("%s", manifests)
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) tryApply(format string, args ...any) error {
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(fmt.Appendf(nil, format, args...)))
	for {
		var object unstructured.Unstructured
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if object.GetNamespace() == "" {
			object.SetNamespace(w.namespace)
		}
		err := admin.Apply(w.Context(), client.ApplyConfigurationFromUnstructured(&object), client.FieldOwner("test"), client.ForceOwnership)
		if err != nil {
			return err
		}
	}
}

func (w *world) apply(format string, args ...any) {
	w.Helper()
	w.must(w.tryApply(format, args...))
}

func (w *world) serviceAccount() string {
	return "system:serviceaccount:" + w.namespace + ":" + install.Name
}

// start runs a controller until the test ends or stop is called.
func (w *world) start() (stop func()) {
	cluster := rest.CopyConfig(plane.Config)
	cluster.Impersonate.UserName = w.serviceAccount()
	options := w.options
	options.Logger = testr.NewWithInterface(quiet{w.TB}, testr.Options{})
	ctx, cancel := context.WithCancel(w.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := controller.Run(ctx, cluster, options); err != nil && ctx.Err() == nil {
			w.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	w.Cleanup(stop)
	return stop
}

// quiet drops what client-go's goroutines log once the test is over, which would otherwise panic.
type quiet struct{ testing.TB }

func (q quiet) Log(args ...any) {
	if q.Context().Err() == nil {
		q.TB.Log(args...)
	}
}

const workloadObject = `
apiVersion: apps/v1
kind: %[1]s
metadata: {name: %[2]s}
spec:
  replicas: %[3]d
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec: {containers: [{name: app, image: none, %[4]s}]}`

func (w *world) workload(kind, name string, replicas int, container string) {
	w.apply(workloadObject, kind, name, replicas, container)
}

// scaledObject makes one of policy lag whose clocks both tick every second. spec holds its further lines.
func (w *world) scaledObject(name string, spec ...string) {
	w.Helper()
	w.apply(`
apiVersion: lagrig.io/v1alpha1
kind: ScaledObject
metadata:
  name: %s
  annotations: {lagrig.io/policy: lag, lagrig.io/sync-period: 1s}
spec:
  pollingInterval: 1
  %s`, name, strings.Join(spec, "\n  "))
}

func scales(name string) string { return "scaleTargetRef: {name: " + name + "}" }

func kafkaTrigger(address string) string {
	return fmt.Sprintf(`triggers: [{type: kafka, metadata: {bootstrapServers: %q, consumerGroup: workers, topic: orders}}]`, address)
}

const noWindow = "advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 0}}}}"

func (w *world) get(apiVersion, kind, name string) *unstructured.Unstructured {
	w.Helper()
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
	w.must(admin.Get(w.Context(), client.ObjectKey{Namespace: w.namespace, Name: name}, object))
	return object
}

func (w *world) replicasOf(kind, name string) func() int {
	return func() int {
		count, _, _ := unstructured.NestedInt64(w.get("apps/v1", kind, name).Object, "spec", "replicas")
		return int(count)
	}
}

func (w *world) replicas(name string) func() int { return w.replicasOf("Deployment", name) }

func (w *world) status(name string) (status api.ScaledObjectStatus) {
	data, err := json.Marshal(w.get(api.APIVersion, api.KindScaledObject, name).Object["status"])
	w.must(errors.Join(err, json.Unmarshal(data, &status)))
	return status
}

// ready gives the Ready condition as "reason: message".
func (w *world) ready(name string) func() string {
	return func() string {
		condition, _ := w.status(name).Condition(api.ConditionReady)
		return condition.Reason + ": " + condition.Message
	}
}

// topic is "orders" on a broker of its own, consumed by the group "workers".
type topic struct {
	*broker.Broker
	w      *world
	client *kgo.Client
}

func (w *world) newTopic(config broker.Config, options ...kgo.Opt) *topic {
	config.Topics = []broker.Topic{{Name: "orders", Partitions: 12}}
	b, err := broker.Start(config)
	w.must(err)
	w.Cleanup(b.Close)
	c, err := kgo.NewClient(append(options, kgo.SeedBrokers(b.Addr()))...)
	w.must(err)
	w.Cleanup(c.Close)
	t := &topic{b, w, c}
	t.drain()
	return t
}

func (t *topic) produce(n int) {
	records := make([]*kgo.Record, n)
	for i := range records {
		records[i] = &kgo.Record{Topic: "orders"}
	}
	t.w.must(t.client.ProduceSync(t.w.Context(), records...).FirstErr())
}

func (t *topic) drain() {
	ends, err := kadm.NewClient(t.client).ListEndOffsets(t.w.Context(), "orders")
	t.w.must(err)
	t.w.must(kadm.NewClient(t.client).CommitAllOffsets(t.w.Context(), "workers", ends.Offsets()))
}
