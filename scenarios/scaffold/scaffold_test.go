package scaffold_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/scaffold"
)

func kafka(metadata string) string {
	return "{type: kafka, metadata: {bootstrapServers: 'kafka.data:9092', consumerGroup: billing, " + metadata + "}}"
}

// scaffolded writes a scenario for an object with the triggers, and tries to load it.
func scaffolded(t *testing.T, triggers string, facts scaffold.Facts) (text string, missing []string, s *scenarios.Scenario, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a: #b.yaml")
	object := "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: orders, namespace: shop}, " +
		"spec: {scaleTargetRef: {name: worker}, maxReplicaCount: 8, triggers: [" + triggers + "]}}"
	if err := os.WriteFile(path, []byte(object), 0o600); err != nil {
		t.Fatal(err)
	}
	scaled, err := manifest.Read(nil, path).Select("")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	facts.Paths = []string{path}
	if missing, err = scaffold.Write(&out, scaled, facts); err != nil {
		t.Fatal(err)
	}
	s, err = scenarios.Parse("first.yaml", []byte(out.String()), nil)
	return out.String(), missing, s, err
}

func TestItLoadsAsAScenario(t *testing.T) {
	facts := scaffold.Facts{Partitions: check.Partitions{"": 12}, WorkTime: 20 * time.Millisecond}
	for _, triggers := range []string{
		kafka("topic: orders"), kafka(""), kafka("topicFromEnv: TOPIC"), kafka("topic: a") + ", " + kafka("topic: '007'"),
	} {
		text, missing, s, err := scaffolded(t, triggers, facts)
		if err != nil || missing != nil {
			t.Fatalf("missing %v, error %v:\n%s", missing, err, text)
		}
		// 8 replicas do 400 records a second.
		if s.Offered(time.Minute) != 200 || s.Topics[0].Partitions != 12 || len(s.Expect) != 3 ||
			!strings.Contains(text, "waitP99Seconds: {max: 120}") || !strings.Contains(text, "drained: {by: 450s}") {
			t.Errorf("offered %v in:\n%s", s.Offered(time.Minute), text)
		}
	}
}

func TestItInventsNoFact(t *testing.T) {
	text, missing, _, err := scaffolded(t, kafka("topic: orders")+", {type: redis, metadata: {}}", scaffold.Facts{})
	for _, want := range []string{"--partitions", "--work-time", "--rate", "redis"} {
		if !strings.Contains(strings.Join(missing, "\n"), want) {
			t.Errorf("%q is not among the missing: %q", want, missing)
		}
	}
	if err == nil || !strings.Contains(err.Error(), "partitions") || !strings.Contains(err.Error(), "workTime") {
		t.Errorf("loading gave %v, want the empty values refused:\n%s", err, text)
	}
}

func TestAQueueGetsTheLoadAndNeedsNoPartitions(t *testing.T) {
	const queue = "{type: aws-sqs-queue, metadata: {queueURL: 'https://sqs.example/1/q', awsRegion: eu-west-1}}"
	text, missing, s, err := scaffolded(t, queue, scaffold.Facts{WorkTime: 20 * time.Millisecond})
	if err != nil || missing != nil || s.Offered(time.Minute) != 200 || strings.Contains(text, "topics:") {
		t.Fatalf("missing %v, error %v:\n%s", missing, err, text)
	}
}
