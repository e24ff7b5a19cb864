package app

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/internal/cli"
	"github.com/lagrig/lagrig/internal/exit"
)

func TestRunsCompareAndTune(t *testing.T) {
	t.Chdir(t.TempDir())
	const scenario = `{env: sim, topic: {partitions: 2}, load: {rate: "150:20s,0:20s"}, consumer: {workTime: 10ms, commitInterval: 1s},
manifests: [app.yaml], expect: [waitP99Seconds: {max: 16}]}`
	const manifest = `apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: orders}
spec:
  scaleTargetRef: {name: orders}
  maxReplicaCount: 2 # Mine.
  triggers: [{type: kafka, metadata: {bootstrapServers: b, consumerGroup: g, topic: orders}}]
`
	for name, text := range map[string]string{"app.yaml": manifest, "s.yaml": scenario, "hard.yaml": strings.Replace(scenario, "16", "1", 1)} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		line string
		want exit.Code
		says string
	}{
		{"run s.yaml", exit.Failed, "over 20 seeds"},
		{"run s.yaml --seed 4 --runs 9", exit.Failed, "over 9 seeds"},
		{"run s.yaml --runs 0", exit.BadInput, "--runs"},
		{"tune s.yaml --out .", exit.Passed, "tuned-app.yaml (a copy of app.yaml)"},
		{"run s.yaml --manifest tuned-app.yaml --seed 1000 --runs 30", exit.Passed, "30 of 30 passed"},
		{"compare s.yaml --manifest tuned-app.yaml", exit.Failed, "missed by: as written\n"},
		{"compare s.yaml", exit.BadInput, "nothing to compare"},
		{"compare s.yaml --autoscaler lag,lga", exit.BadInput, "unknown autoscaler"},
		{"tune hard.yaml", exit.Failed, "cannot come soon enough"},
	} {
		var out bytes.Buffer
		got := cli.Run(t.Context(), New(), strings.Fields(c.line), cli.Streams{Out: &out, Err: &out})
		if got != c.want || !strings.Contains(out.String(), c.says) {
			t.Errorf("lagrig %s: exit %d, want %d and %q:\n%s", c.line, got, c.want, c.says, &out)
		}
	}
	if tuned, _ := os.ReadFile("tuned-app.yaml"); !bytes.Contains(tuned, []byte("maxReplicaCount: 2 # Mine.")) {
		t.Errorf("the tuned manifest is:\n%s", tuned)
	}
}
