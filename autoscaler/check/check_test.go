package check_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/yamldoc"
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

func TestWhatIsInForceShowsNoCredential(t *testing.T) {
	text := story{metadata: "bootstrapServersFromEnv: BROKERS", replace: want("kafka.data", "me:hunter2@kafka.data")}.yaml()
	var out strings.Builder
	if err := run(text, check.Options{}).WriteText(&out, check.Note); err != nil {
		t.Fatal(err)
	}
	if got := out.String(); strings.Contains(got, "hunter2") || !strings.Contains(got, "in force  the bootstrapServers from <stdin>:") {
		t.Error(got)
	}
}

func TestAPasswordInAnyAddressIsACredential(t *testing.T) {
	for _, address := range []string{"me:hunter2@10.0.0.1", "me:hunter2@[fd00::1]", "tcp://:hunter2@kafka.data"} {
		var out strings.Builder
		if err := run(story{replace: want("kafka.data.svc", address)}.yaml(), check.Options{}).WriteText(&out, check.Note); err != nil {
			t.Fatal(err)
		}
		if got := out.String(); strings.Contains(got, "hunter2") || !strings.Contains(got, "[inline-credential]") {
			t.Error(got)
		}
	}
}

func converted(t *testing.T, text string) string {
	t.Helper()
	var out strings.Builder
	if err := check.WriteConverted(&out, manifest.Read(strings.NewReader(text), "-")); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestConversionRedactsOnlyTheCredentialsOfAJob(t *testing.T) {
	got := converted(t, `{apiVersion: keda.k8s.io/v1alpha1, kind: ScaledObject, spec: {jobTargetRef: {template: {spec: {containers: [{
  image: "app:1.0@sha256:abcd", args: [--password=hunter2, --token=$(TOKEN), --api-key, hunter2, --token, $(OTHER), orders, --password-file, /p], env: [{name: DB, value: "pg://app:$(PASS)@db"}]}]}}}}}`)
	if strings.Contains(got, "hunter2") || !containsAll(got, want("app:1.0@sha256:abcd", "--token=$(TOKEN)", "$(OTHER)", "orders", "/p]", "pg://app:$(PASS)@db")) {
		t.Error(got)
	}
}

func TestNothingToConvertGivesNothing(t *testing.T) {
	if got := converted(t, deployment("", "")); got != "" {
		t.Error(got)
	}
}

func TestConvertedManifestIsSound(t *testing.T) {
	legacy := story{
		trigger: useLogin, spec: "maxReplicaCount: 6 # one for each partition",
		others:  login("authMode", "sasl_ssl_plain", "username", "u", "password", "p"),
		replace: want("keda.sh", "keda.k8s.io", "{name: worker}", "{deploymentName: worker}", "bootstrapServers", "brokerList"),
	}
	got := converted(t, legacy.yaml())
	if err := run(got, check.Options{}).Verdict(check.Warning); err != nil || strings.Contains(got, "authMode") ||
		!containsAll(got, want("# one for each partition", "sasl: plaintext", "tls: enable", `unsafeSsl: "true"`, "key: password")) {
		t.Errorf("%v:\n%s", err, got)
	}
}

// TestAnyShapeIsReported puts values of the wrong shape anywhere in objects of every kind that check reads.
func TestAnyShapeIsReported(t *testing.T) {
	text := story{
		annotations: `autoscaling.keda.sh/paused-scale-in: "true"`, trigger: useLogin, metadata: `ensureEvenDistributionOfPartitions: "true"`,
		spec: "fallback: {failureThreshold: 1, replicas: 2}\nadvanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {policies: [{type: Pods, value: 1, periodSeconds: 9}]}}}}",
		others: deployment("dapr.io/app-id: a", "env: [{name: GROUP_ID, value: $(A)}], envFrom: [{secretRef: {name: vault}}], resources: {limits: {cpu: 1}}") +
			login("authMode", "sasl_plain") + component("{name: brokers, value: b}") + "{apiVersion: v1, kind: ResourceQuota, spec: {hard: {cpu: 2}}}",
	}.yaml()
	shapes := []string{"~", "''", "0", "-1", "true", "x", "'*'", "[]", "[~]", "{}", "{'': 1}", "{a.b: [1]}", "keda.k8s.io/v1alpha1", "ScaledJob", "cpu", "apache-kafka"}
	rapid.Check(t, func(t *rapid.T) {
		documents, _ := yamldoc.Parse("f", []byte(text))
		var nodes []*yaml.Node
		for _, document := range documents {
			nodes = append(nodes, document.Root)
		}
		for i := 0; i < len(nodes); i++ {
			nodes = append(nodes, nodes[i].Content...)
		}
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(nodes)-1), 1, 8).Draw(t, "places") {
			shape, _ := yamldoc.Parse("f", []byte("- "+rapid.SampledFrom(shapes).Draw(t, "shape")))
			*nodes[i] = *shape[0].Root.Content[0]
		}
		for _, finding := range check.All(manifest.New(documents...), check.Options{Partitions: check.Partitions{"": 12}}).Findings {
			if finding.Line < 1 || strings.Contains(finding.Message(), "%!") {
				t.Fatalf("no line, or garbled words, in %+v", finding)
			}
		}
	})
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
