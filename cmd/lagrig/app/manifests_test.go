package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/cmd/lagrig/app"
	"github.com/lagrig/lagrig/internal/cli"
	"github.com/lagrig/lagrig/internal/exit"
)

func TestCommandsThatReadManifests(t *testing.T) {
	const (
		object = `{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: orders}, spec: {scaleTargetRef: {name: worker},
  maxReplicaCount: 4, triggers: [{type: kafka, metadata: {bootstrapServers: "kafka.data:9092", consumerGroup: billing, topic: orders}}]}}`
		state = `{"replicas": 1, "partitions": [{"topic": "orders", "partition": 0, "start": 0, "end": 120, "committed": 100},
  {"topic": "orders", "partition": 1, "start": 0, "end": 0, "committed": 0}]}`
	)
	t.Chdir(t.TempDir())
	if err := os.WriteFile("object.yaml", []byte(object), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args, stdin string
		code        exit.Code
		prints      string
	}{
		{"check .", "", exit.Passed, "No errors or warnings"},
		{"check . --partitions orders=2 --fail-on warning --json", "", exit.Failed, `"rule": "max-above-partitions"`},
		{"check - --convert", strings.Replace(object, "keda.sh", "keda.k8s.io", 1), exit.Passed, "offsetResetPolicy: earliest"},
		{"check absent.yaml", "", exit.BadInput, "absent.yaml"},
		{"check . --keda-version 1.5", "", exit.BadInput, "such as 2.14"},
		{"explain object.yaml --state - --json --save-state saved.json", state, exit.Passed, `"desired": 2`},
		{"explain object.yaml --state saved.json --replicas 0", "", exit.Passed, "goes from 0 to 1 replica"},
		{"explain object.yaml", "", exit.BadInput, "--state"},
		{"explain object.yaml --brokers 127.0.0.1:1", "", exit.BadInput, "--replicas"},
		{"explain orders --context prod", "", exit.BadInput, "--brokers"},
		{"init object.yaml --partitions 6", "", exit.Passed, "(--work-time)"},
	} {
		var out strings.Builder
		code := cli.Run(t.Context(), app.New(), strings.Fields(c.args), cli.Streams{In: strings.NewReader(c.stdin), Out: &out, Err: &out})
		if code != c.code || !strings.Contains(out.String(), c.prints) {
			t.Errorf("lagrig %s: want code %d and %q, got %d:\n%s", c.args, c.code, c.prints, code, &out)
		}
	}
}

func TestStdinIsLeftForTheCommandInTheSandbox(t *testing.T) {
	t.Setenv("LAGRIG_SANDBOX", "neither") // Entering kind stops at this, before it starts anything.
	path := filepath.Join(t.TempDir(), "on-kind.yaml")
	if err := os.WriteFile(path, []byte("env: kind"), 0o600); err != nil {
		t.Fatal(err)
	}
	for args, enters := range map[string]bool{"run": true, "compare": true, "run --env sim": false} {
		var out strings.Builder
		stdin := strings.NewReader("{}")
		cli.Run(t.Context(), app.New(), append(strings.Fields(args), path, "--manifest", "-"), cli.Streams{In: stdin, Out: &out, Err: &out})
		if unread := stdin.Len() > 0; unread != enters || strings.Contains(out.String(), "LAGRIG_SANDBOX") != enters {
			t.Errorf("%s left %d bytes of stdin, and said: %s", args, stdin.Len(), &out)
		}
	}
}
