package tune

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lagrig/lagrig/autoscaler/manifest"
)

var changes = []Change{
	{Path: "spec.pollingInterval", To: "5"},
	{Path: "spec.triggers[0].metadata.lagThreshold", To: `"400"`},
	{Path: behaviorPath + "scaleDown.stabilizationWindowSeconds", To: "60"},
	{Path: behaviorPath + "scaleUp.policies", To: "[{type: Pods, value: 8, periodSeconds: 15}]"},
}

func rewrite(t *testing.T, text string) (Rewritten, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "app.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := manifest.Load(nil, path)
	if err != nil {
		t.Fatal(err)
	}
	scaled, err := set.Select("")
	if err != nil {
		t.Fatal(err)
	}
	tuned, err := Rewrite(scaled.Object, changes)
	if err != nil {
		t.Fatal(err)
	}
	return tuned, path
}

const head = "apiVersion: keda.sh/v1alpha1\nkind: ScaledObject\nmetadata: {name: orders}\n"

// In these cases a line with - is only in the file, and one with + only in the result.
var inPlace = map[string]string{
	"block": `# Orders
apiVersion: v1
kind: Service
metadata: {name: orders}
---
` + head + `spec:
    scaleTargetRef:
        name: orders

    maxReplicaCount: 12   # the budget
+    pollingInterval: 5
+    advanced:
+      horizontalPodAutoscalerConfig:
+        behavior:
+          scaleDown:
+            stabilizationWindowSeconds: 60
+          scaleUp:
+            policies:
+              - {type: Pods, value: 8, periodSeconds: 15}
    # Lag only
    triggers:
    - type: kafka
      metadata:
-        lagThreshold: '10'   # a guess
+        lagThreshold: '400'   # a guess
`,
	"flow and empty values": head + `spec:
  scaleTargetRef: {name: orders}
-  pollingInterval: 30
+  pollingInterval: 5
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
-        scaleDown: {}
+        scaleDown: {stabilizationWindowSeconds: 60}
-        scaleUp: # fast
+        scaleUp: {policies: [{type: Pods, value: 8, periodSeconds: 15}]} # fast
-  triggers: [{name: größe, type: kafka, metadata: {topic: orders}}]
+  triggers: [{name: größe, type: kafka, metadata: {lagThreshold: "400", topic: orders}}]
`,
	"JSON": `{"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "metadata": {"name": "orders"}, "spec": {
-  "pollingInterval": 30,
+  "pollingInterval": 5,
-  "advanced": {"horizontalPodAutoscalerConfig": {"behavior": {"scaleUp": {"policies": []}}}},
+  "advanced": {"horizontalPodAutoscalerConfig": {"behavior": {"scaleDown":{"stabilizationWindowSeconds":60}, ` +
		`"scaleUp": {"policies": [{"periodSeconds":15,"type":"Pods","value":8}]}}}},
-  "triggers": [{"type": "kafka", "metadata": {"lagThreshold": "10"}}]}}
+  "triggers": [{"type": "kafka", "metadata": {"lagThreshold": "400"}}]}}
`,
}

func side(text, keep, drop string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, drop+" ") {
			if strings.HasPrefix(line, keep+" ") {
				line = line[1:]
			}
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func TestRewriteChangesNothingElse(t *testing.T) {
	for name, text := range inPlace {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			text := strings.ReplaceAll(text, "\n", lineEnd)
			tuned, _ := rewrite(t, side(text, "-", "+"))
			if diff := cmp.Diff(side(text, "+", "-"), string(tuned.Text)); diff != "" || !tuned.Whole {
				t.Errorf("%s with %q: %s", name, lineEnd, diff)
			}
		}
	}
}

func TestRewriteGivesTheObjectAlone(t *testing.T) {
	const triggers = "  triggers: [{type: kafka, metadata: {topic: orders}}] # kept\n"
	for name, c := range map[string]struct{ text, want string }{
		"beside a Secret": {
			"apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {password: hunter2}\n---\n" + head + "spec:\n" + triggers,
			"pollingInterval: 5",
		},
		"with a shared value": {head + "spec:\n  cooldownPeriod: &period 30\n  pollingInterval: *period\n" + triggers, "cooldownPeriod: 30"},
		"for KEDA 1": {
			strings.Replace(head, "keda.sh", "keda.k8s.io", 1) + "spec:\n  scaleTargetRef: {deploymentName: orders}\n" + triggers,
			"keda.sh/v1alpha1",
		},
	} {
		tuned, _ := rewrite(t, c.text)
		text := string(tuned.Text)
		for _, want := range []string{c.want, "# kept", `lagThreshold: "400"`} {
			if tuned.Whole || !strings.Contains(text, want) || strings.Contains(text, "hunter2") {
				t.Errorf("%s: want %q in:\n%s", name, want, text)
			}
		}
	}
}

func TestTheInputIsNeverReplaced(t *testing.T) {
	tuned, input := rewrite(t, side(inPlace["block"], "-", "+"))
	if path := tuned.PathIn(filepath.Dir(input), input); path == input {
		t.Errorf("it would be written to %s", path)
	}
}
