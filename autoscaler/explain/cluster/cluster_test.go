package cluster_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/lagrig/lagrig/autoscaler/explain"
	"github.com/lagrig/lagrig/autoscaler/explain/cluster"
	"github.com/lagrig/lagrig/internal/exit"
)

// objects are by the last two parts of their path. They have the fields that KEDA 2.20 and Kubernetes 1.34 set.
var objects = map[string]string{
	"scaledobjects/orders": `
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: orders, namespace: shop, uid: a, finalizers: [finalizer.keda.sh]}
spec:
  scaleTargetRef: {name: worker}
  maxReplicaCount: 6
  triggers:
    - {type: redis, metadata: {listLength: "5"}}
    - {type: kafka, metadata: {bootstrapServersFromEnv: BROKERS, consumerGroupFromEnv: GROUP, topic: orders}}
    - {type: cpu, metricType: Utilization, metadata: {value: "80"}}
status:
  hpaName: keda-hpa-orders
  lastActiveTime: "2026-01-31T09:00:00Z"
  conditions: [{type: Ready, status: "True"}, {type: Active, status: "True"}]`,
	"deployments/worker": `
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: shop}
spec:
  template: {spec: {containers: [{name: app, envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}]}]}}
status: {readyReplicas: 2}`,
	"worker/scale":        `{apiVersion: autoscaling/v1, kind: Scale, spec: {replicas: 3}, status: {selector: app=worker}}`,
	"configmaps/settings": `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {GROUP: billing}}`,
	"shop/pods": `{apiVersion: v1, kind: PodList, items: [
  {status: {conditions: [{type: PodScheduled, status: "False", message: "0/1 nodes are available."}]}},
  {status: {containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]}}]}`,
	"shop/resourcequotas": `{apiVersion: v1, kind: ResourceQuotaList, items: [
  {metadata: {name: team, namespace: shop}, spec: {hard: {pods: "3"}}, status: {hard: {pods: "3"}, used: {pods: "3"}}}]}`,
	"horizontalpodautoscalers/keda-hpa-orders": `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
spec:
  metrics:
    - {type: External, external: {metric: {name: s0-redis-jobs}, target: {type: AverageValue, averageValue: "5"}}}
    - {type: External, external: {metric: {name: s1-kafka-orders}, target: {type: AverageValue, averageValue: "10"}}}
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
status:
  currentReplicas: 3
  desiredReplicas: 3
  currentMetrics:
    - {type: External, external: {current: {averageValue: 3334m}}}
    - {type: External, external: {current: {averageValue: 1667m}}}
    - {type: Resource, resource: {name: cpu, current: {averageUtilization: 40, averageValue: 200m}}}
  conditions: [{type: AbleToScale, status: "True", reason: ScaleDownStabilized, message: an earlier recommendation was higher}]`,
}

func serve(t *testing.T) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || strings.Contains(r.URL.Path, "secrets") {
			t.Errorf("%s %s was asked for", r.Method, r.URL.Path)
		}
		object, found := objects[path.Base(path.Dir(r.URL.Path))+"/"+path.Base(r.URL.Path)]
		body, err := yaml.YAMLToJSON([]byte(object))
		if !found || err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, "%s", body)
	}))
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "config")
	text := fmt.Sprintf("{clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: test, context: {cluster: c, namespace: shop}}]}", server.URL)
	if text, err := yaml.YAMLToJSON([]byte(text)); err != nil || os.WriteFile(kubeconfig, text, 0o600) != nil {
		t.Fatal("cannot write the kubeconfig")
	}
	t.Setenv("KUBECONFIG", kubeconfig)
}

func TestPredictedBesideActual(t *testing.T) {
	serve(t)
	reader, err := cluster.Open("test", "")
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := reader.Read(t.Context(), "orders")
	if err != nil {
		t.Fatal(err)
	}
	if got := snapshot.State.LastActive.Format(time.RFC3339); got != "2026-01-31T09:00:00Z" || !snapshot.Actual.Active {
		t.Errorf("active: %v, last at %s", snapshot.Actual.Active, got)
	}
	snapshot.State.Partitions = []explain.Partition{{Topic: "orders", End: 5, Committed: new(int64(0))}}
	e, err := explain.Explain(snapshot.Set, snapshot.Scaled, &snapshot.State, &snapshot.Actual)
	var out strings.Builder
	if err != nil || e.WriteText(&out) != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"group billing", "2 of 3 replicas ready", "redis 3334m/5 (avg) 3334m/5 (avg)", "kafka orders 1667m/10 (avg) 1667m/10 (avg)",
		"cpu 40%/80% 40%/80%", "Desired replicas 2 3", "ScaleDownStabilized", "1 pending pod of 3", "0/1 nodes are available", "pods is at 3 of 3", "admits only 3",
	} {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
			t.Errorf("%q is not in:\n%s", want, &out)
		}
	}
	if _, err := reader.Read(t.Context(), "absent"); exit.CodeOf(err) != exit.BadInput {
		t.Errorf("an absent object gave %v", err)
	}
	if _, err := cluster.Open("other", ""); exit.CodeOf(err) != exit.BadInput {
		t.Errorf("an absent context gave %v", err)
	}
}
