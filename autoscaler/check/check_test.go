package check_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
)

func TestText(t *testing.T) {
	var out strings.Builder
	report := run(story{metadata: `lagTreshold: "1000"`}.yaml(), check.Options{})
	if err := report.WriteText(&out, check.Warning); err != nil {
		t.Fatal(err)
	}
	const want = `<stdin>:13: error [misspelled-key]
    lagTreshold is not a key of the kafka trigger, so KEDA ignores it.
    in force  lagThreshold 10 (the default), not 1000
    fix       rename it to lagThreshold

1 error, 3 notes. Checked 1 object for KEDA 2.20.
Add --partitions [TOPIC=]N to compare the replica counts with the partitions.
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestVerdict(t *testing.T) {
	warned := story{metadata: `unsafeSsl: "true"`}.yaml()
	for _, c := range []struct {
		text   string
		failOn check.Severity
		want   exit.Code
	}{
		{warned, check.Error, exit.Passed},
		{warned, check.Warning, exit.Failed},
		{story{metadata: "direction: in"}.yaml(), check.Error, exit.Failed},
		{warned + "a: [", check.Error, exit.BadInput},
		{"{{- if .Values.on }}\n" + warned, check.Error, exit.BadInput},
		{"", check.Error, exit.BadInput},
	} {
		if err := run(c.text, check.Options{}).Verdict(c.failOn); exit.CodeOf(err) != c.want {
			t.Errorf("%q failing on %s: got %v, want code %d", c.text, c.failOn, err, c.want)
		}
	}
}

func TestNoSecretIsPrinted(t *testing.T) {
	const secret = "hunter2"
	text := story{
		trigger: useLogin,
		metadata: "password: hunter2\nsaslPassword: a<hunter2>b\nsasl.jaas.config: x password=hunter2\nkeyPassword: ${hunter2}x\n" +
			"pasword: hunter2",
		replace: want("kafka.data", "me:hunter2@kafka.data", "consumerGroup: billing", "consumerGroupFromEnv: GROUP"),
		others: login("sasl", secret, "tls", secret, "authMode", secret, "username", secret, "topic", secret) +
			deployment("", "env: [{name: GROUP, valueFrom: {secretKeyRef: {name: vault, key: sasl}}}, {name: TOPIC, valueFrom: {secretKeyRef: {name: vault, key: tls}}}]") +
			component("{name: saslPassword, value: hunter2}"),
	}.yaml()
	set := manifest.Read(strings.NewReader(text), "-")
	report := check.All(set, check.Options{})
	var out strings.Builder
	for _, err := range []error{report.WriteText(&out, check.Note), json.NewEncoder(&out).Encode(report), check.WriteConverted(&out, set)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if got := out.String(); strings.Contains(got, secret) || strings.Count(got, "[inline-credential]") != 7 {
		t.Errorf("want seven credentials reported and none shown, got:\n%s", got)
	}
}

func TestConvertedManifestIsSound(t *testing.T) {
	legacy := story{
		trigger: useLogin, spec: "maxReplicaCount: 6 # one for each partition",
		others:  login("authMode", "sasl_ssl_plain", "username", "u", "password", "p"),
		replace: want("keda.sh", "keda.k8s.io", "{name: worker}", "{deploymentName: worker}", "bootstrapServers", "brokerList"),
	}
	var out strings.Builder
	if err := check.WriteConverted(&out, manifest.Read(strings.NewReader(legacy.yaml()), "-")); err != nil {
		t.Fatal(err)
	}
	got := out.String()
	if err := run(got, check.Options{}).Verdict(check.Warning); err != nil || strings.Contains(got, "authMode") ||
		!containsAll(got, want("# one for each partition", "sasl: plaintext", "tls: enable", `unsafeSsl: "true"`, "key: password")) {
		t.Errorf("%v:\n%s", err, got)
	}
}

func FuzzAll(f *testing.F) {
	f.Add(story{trigger: useLogin, others: deployment("dapr.io/app-id: a", "env: [{name: A, value: $(A)}]") + login("tls", "enable") + component("")}.yaml())
	f.Add("{apiVersion: keda.k8s.io/v1alpha1, kind: ScaledObject, metadata: 1, spec: {scaleTargetRef: [], triggers: [null, 1, {type: kafka, metadata: []}]}}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, finding := range run(text, check.Options{Partitions: check.Partitions{"": 12}}).Findings {
			if finding.Line < 1 || finding.Problem == "" {
				t.Errorf("no line or no words in %+v", finding)
			}
		}
	})
}

func BenchmarkAll(b *testing.B) {
	for _, count := range []int{1_000, 10_000} {
		var text strings.Builder
		for i := range count {
			name := fmt.Sprint("-", i)
			text.WriteString(story{
				trigger: useLogin, others: deployment("", "env: [{name: GROUP_ID, value: billing}]") + login("tls", "enable"),
				replace: want("worker", "worker"+name, "orders", "orders"+name, "login", "login"+name, "vault", "vault"+name),
			}.yaml())
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				run(text.String(), check.Options{Partitions: check.Partitions{"": 24}})
			}
		})
	}
}
