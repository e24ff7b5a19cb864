package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/manifest"
)

// story is a ScaledObject that differs from a sound one by a few lines, and what check must say about it.
type story struct {
	annotations string // Flow-style entries.
	spec        string // Lines of spec, in place of a maximum of 6.
	trigger     string // Lines of the trigger, beside its type.
	metadata    string // Lines of the trigger's metadata.
	others      string // Further documents.
	replace     []string
	partitions  int
	version     string

	// want is the severity and rule of a finding, and then words of its message. With none, no finding may be more than
	// a note.
	want []string
	// spared is a rule that must not be raised, even as a note.
	spared string
}

func indent(lines string, by int) string {
	if lines == "" {
		return ""
	}
	margin := strings.Repeat(" ", by)
	return margin + strings.ReplaceAll(lines, "\n", "\n"+margin) + "\n"
}

func (s story) yaml() string {
	if s.spec == "" {
		s.spec = "maxReplicaCount: 6"
	}
	return strings.NewReplacer(s.replace...).Replace(`apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: orders, namespace: shop, annotations: {` + s.annotations + `}}
spec:
  scaleTargetRef: {name: worker}
` + indent(s.spec, 2) + `  triggers:
    - type: kafka
` + indent(s.trigger, 6) + `      metadata:
        bootstrapServers: kafka.data.svc:9092
        consumerGroup: billing
        topic: invoices
` + indent(s.metadata, 8) + "---\n" + s.others)
}

func run(text string, options check.Options) *check.Report {
	return check.All(manifest.Read(strings.NewReader(text), "-"), options)
}

func tell(t *testing.T, stories map[string]story) {
	t.Helper()
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			options := check.Options{Partitions: check.Partitions{"": s.partitions}}
			if s.version != "" {
				if err := options.Version.Set(s.version); err != nil {
					t.Fatal(err)
				}
			}
			report, said := run(s.yaml(), options), ""
			for _, f := range report.Findings {
				line := fmt.Sprintf("%s %s (line %d): %s\n", f.Severity, f.Rule, f.Line, f.Message())
				if s.want != nil && containsAll(line, s.want) {
					return
				}
				said += line
			}
			if s.want != nil || report.Verdict(check.Warning) != nil || s.spared != "" && strings.Contains(said, " "+s.spared+" (") {
				t.Errorf("want %q, got:\n%s", s.want, said)
			}
		})
	}
}

func containsAll(text string, parts []string) bool {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return false
		}
	}
	return true
}

func deployment(annotations, container string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: worker, namespace: shop},
  spec: {template: {metadata: {annotations: {` + annotations + `}}, spec: {containers: [{name: app, ` + container + `}]}}}}
---
`
}

// login is a TriggerAuthentication that takes each key of a Secret as the parameter of that name.
func login(pairs ...string) string {
	var refs, data []string
	for i := 0; i < len(pairs); i += 2 {
		refs = append(refs, fmt.Sprintf("{parameter: %s, name: vault, key: %[1]s}", pairs[i]))
		data = append(data, fmt.Sprintf("%s: %q", pairs[i], pairs[i+1]))
	}
	return `{apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, metadata: {name: login, namespace: shop},
  spec: {secretTargetRef: [` + strings.Join(refs, ", ") + `]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: vault, namespace: shop}, stringData: {` + strings.Join(data, ", ") + "}}\n---\n"
}

const useLogin = "authenticationRef: {name: login}"

func component(settings string) string {
	return `{apiVersion: dapr.io/v1alpha1, kind: Component, metadata: {name: bus}, spec: {type: pubsub.kafka, metadata: [` + settings + "]}}\n---\n"
}

func want(parts ...string) []string { return parts }
