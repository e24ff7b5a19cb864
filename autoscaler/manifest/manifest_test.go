package manifest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
)

func scaledObject(name string) string {
	return `apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: ` + name + `, namespace: shop, uid: abc}
spec:
  scaleTargetRef: {name: worker, kind: deployment}
  triggers:
    - type: kafka
      metadata: {bootstrapServersFromEnv: BROKERS, consumerGroupFromEnv: GROUP, topic: orders}
`
}

func load(t *testing.T, text string) *manifest.Set {
	t.Helper()
	set, err := manifest.Load(strings.NewReader(text), "-")
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func choose(t *testing.T, text string) *manifest.Scaled {
	t.Helper()
	scaled, err := load(t, text).Select("")
	if err != nil {
		t.Fatal(err)
	}
	return scaled
}

func write(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestEveryFormGivesTheSameObject(t *testing.T) {
	clean := scaledObject("a")
	want := choose(t, clean)
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"---\n---\nreplicas: 3\n---\n" + clean + "---\n",
		"apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(clean, "\n", "\n  "),
	} {
		if got := choose(t, text); !cmp.Equal(want.Value, got.Value) || got.Problems != nil {
			t.Errorf("%q: %s%v", text, cmp.Diff(want.Value, got.Value), got.Problems)
		}
	}
}

func TestSelect(t *testing.T) {
	set := load(t, scaledObject("orders")+"---\n"+scaledObject("payments"))
	for name, want := range map[string]string{"": "shop/payments (<stdin>:10)", "order": `did you mean "orders"`} {
		if _, err := set.Select(name); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("Select(%q) = %v, want bad input with %q", name, err, want)
		}
	}
	scaled, err := set.Select("shop/payments")
	if err != nil {
		t.Fatal(err)
	}
	err = scaled.Locate(api.FieldErrors{{Field: "spec.triggers[0].metadata.lagThreshold", Message: "is wrong"}})
	if want := "<stdin>:17: spec.triggers[0].metadata.lagThreshold: is wrong"; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
}

func TestVariablesFollowTheirReferences(t *testing.T) {
	scaled := choose(t, scaledObject("a")+`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  template:
    spec:
      containers:
        - envFrom: [{configMapRef: {name: settings}, prefix: APP_}]
          env:
            - {name: GROUP, value: $(APP_TEAM)-workers}
            - {name: BROKERS, valueFrom: {secretKeyRef: {name: kafka, key: brokers}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {TEAM: shop}}
---
{apiVersion: v1, kind: Secret, metadata: {name: kafka}, data: {brokers: YjoxMg==}}
`)
	got := fmt.Sprint(scaled.Env("BROKERS"), " ", scaled.Setting(0, "bootstrapServers"), scaled.Setting(0, "consumerGroup"), scaled.Setting(0, "tls"))
	if want := `b:12 a value from a Secret "shop-workers" "disable"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestExpansionIsBounded(t *testing.T) {
	set := manifest.Read(strings.NewReader(`{kind: ScaledJob, spec: {jobTargetRef: {template: {spec: {containers: [{env: [
  {name: A, value: `+strings.Repeat("a", 2000)+`}, {name: B, value: `+strings.Repeat("$(A)", 500)+`}]}]}}}}}`), "-")
	if value := set.Scaled(set.Objects[0]).Container().Variable("B"); value.Known || len(value.Text) > 4096 {
		t.Errorf("B is known: %v, with %d bytes", value.Known, len(value.Text))
	}
}

func TestLegacyObjectsAreConverted(t *testing.T) {
	for mode, want := range map[string]string{
		"sasl_plain": "plaintext enable 1", "sasl_plaintext": "plaintext enable 0", "sasl_ssl": " enable 0",
		"sasl_scram_sha512": "scram_sha512  0", "other": "  1",
	} {
		scaled := choose(t, `apiVersion: keda.k8s.io/v1alpha1
kind: ScaledObject
metadata: {name: old, labels: {deploymentName: worker}}
spec:
  scaleTargetRef: {deploymentName: worker}
  triggers:
    - {type: kafka, metadata: {brokerList: b.kafka:9092}, authenticationRef: {name: login}}
---
apiVersion: keda.k8s.io/v1alpha1
kind: TriggerAuthentication
metadata: {name: login}
spec: {secretTargetRef: [{parameter: authMode, name: login, key: mode}]}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {mode: `+mode+`}}`)
		metadata := scaled.Value.Spec.Triggers[0].Metadata
		if got := fmt.Sprintf("%s %s %d", metadata["sasl"], metadata["tls"], len(scaled.Doubts)); got != want {
			t.Errorf("%s: sasl, tls and doubts are %q, want %q", mode, got, want)
		}
		if scaled.Value.APIVersion != api.KEDAAPIVersion || scaled.Value.Spec.ScaleTargetRef.Name != "worker" ||
			metadata["bootstrapServers"] != "b.kafka:9092" || metadata["offsetResetPolicy"] != "earliest" {
			t.Errorf("converted to %+v", scaled.Value)
		}
	}
}

func TestFolders(t *testing.T) {
	root := write(t, map[string]string{
		"base/a.YML":                scaledObject("a"),
		"prod/kustomization.yaml":   "patches: [{path: more.yaml}]",
		"prod/more.yaml":            scaledObject("patch"),
		".git/b.yaml":               scaledObject("hidden"),
		"tsconfig.json":             "{ // not YAML: [",
		"alerts.yaml":               "apiVersion: v1\nkind: ConfigMap\ndata:\n  text: |\n    {{ $labels.pod }}",
		"chart/Chart.yaml":          "name: shop",
		"chart/templates/if.yaml":   "{{- if .Values.on }}\n" + scaledObject("b") + "{{- end }}",
		"chart/templates/name.yaml": scaledObject("{{ .Release.Name }}"),
	})
	set := manifest.Read(nil, root, filepath.Join(root, "base/a.YML"))
	if len(set.Objects) != 2 || set.Objects[1].Name != "a" || set.Unreadable != nil || len(set.Templates) != 2 {
		t.Fatalf("got %d objects, unreadable %v, templates %v", len(set.Objects), set.Unreadable, set.Templates)
	}
	if _, err := manifest.Load(nil, root); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), "helm template "+root+"/chart") {
		t.Errorf("got %v, want the command that renders the chart", err)
	}
}

func TestAMistypedKindIsPointedOut(t *testing.T) {
	set := manifest.Read(strings.NewReader("apiVersion: keda.sh/v1alpha1\nkind: Scaledobject"), "-")
	if _, err := set.Select(""); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), `the kind at <stdin>:2 is "Scaledobject"`) {
		t.Errorf("got %v", err)
	}
}
