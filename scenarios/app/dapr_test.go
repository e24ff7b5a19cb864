package app_test

import (
	"slices"
	"strings"
	"testing"
)

// withDapr turns the test's application into one that consumes through Dapr.
var withDapr = []string{
	"  template:\n", "  template:\n    metadata: {annotations: {dapr.io/enabled: 'true', dapr.io/app-port: '8080'}}\n",
	"---\napiVersion: apps/v1", `---
apiVersion: dapr.io/v1alpha1
kind: Component
metadata: {name: kafka, namespace: production}
spec:
  type: pubsub.kafka
  metadata:
    - {name: brokers, value: "b1.prod.example:9092"}
    - {name: authType, value: password}
    - {name: saslPassword, value: hunter3}
---
apiVersion: dapr.io/v2alpha1
kind: Subscription
metadata: {name: all}
spec: {pubsubname: kafka, topic: orders}
---
apiVersion: apps/v1`,
}

func TestDaprdIsAddedWithoutProductionsBrokerOrLogin(t *testing.T) {
	encoded := rewritten(t, append(withDapr, "  image: billing:dev", "  daprd: daprd:1\n  replace: {'b1.prod.example:9092': $brokers, orders: $topic}")...)
	for text, wanted := range map[string]bool{
		"prod": false, "hunter3": false, "dapr.io/enabled": false,
		"daprd:1": true, "--app-id=billing": true, "--app-port=8080": true, "value: test:9092": true, "topic: orders-x": true,
	} {
		if strings.Contains(encoded, text) != wanted {
			t.Errorf("want %s: %t, in %s", text, wanted, encoded)
		}
	}
}

func TestDaprRefusals(t *testing.T) {
	byReference := slices.Clone(withDapr)
	byReference[3] = strings.Replace(withDapr[3], `value: "b1.prod.example:9092"`, "secretKeyRef: {name: kafka, key: brokers}", 1)
	for want, edit := range map[string][]string{
		"give the sidecar's image":             withDapr,
		"needs the pod annotation":             {"  image: billing:dev", "  daprd: daprd:1"},
		"brokers is given by a reference":      append(byReference, "  image: billing:dev", "  daprd: daprd:1"),
		"resources.yaml still holds b1.prod.e": append(withDapr, "  image: billing:dev", "  daprd: daprd:1"),
	} {
		if err := check(t, edit...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}
