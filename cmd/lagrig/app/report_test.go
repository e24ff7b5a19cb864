package app

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/internal/cli"
	"github.com/lagrig/lagrig/internal/exit"
)

func TestReportAndBaseline(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(path string, text []byte) {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := func(line string, want exit.Code, says string) {
		t.Helper()
		var out bytes.Buffer
		got := cli.Run(t.Context(), New(), strings.Fields(line), cli.Streams{Out: &out, Err: &out})
		if got != want || !strings.Contains(out.String(), says) {
			t.Fatalf("lagrig %s: exit %d, want %d and %q:\n%s", line, got, want, says, &out)
		}
	}
	scenario := []byte(`{name: fixed, env: sim, topic: {partitions: 4}, load: {rate: "80:1m"}, consumer: {workTime: 10ms},
initial: {replicas: 2}, expect: [lost: {max: 0}]}`)
	write("fast.yaml", scenario)
	write("slow.yaml", bytes.Replace(scenario, []byte("10ms"), []byte("20ms"), 1))

	command("run fast.yaml --seed 7 --out main", exit.Passed, "PASSED")
	command("run fast.yaml --baseline main/result.json", exit.Passed, "seed 7")
	command("run slow.yaml --baseline main --out slow", exit.Failed, "each replica has become slower")
	command("run burst --env sim --baseline main", exit.BadInput, "another name")
	command("run fast.yaml --baseline main --env embedded", exit.BadInput, "the environment was sim")
	command("run fast.yaml --baseline main --seed 8", exit.BadInput, "the baseline's seed, 7")
	command("run fast.yaml --baseline main --out main", exit.BadInput, "could be overwritten")
	command("run fast.yaml --baseline=", exit.BadInput, "is empty")

	command("report main --out again", exit.Passed, "again/report.html")
	first, _ := os.ReadFile("main/result.json")
	if again, err := os.ReadFile("again/result.json"); err != nil || !bytes.Equal(first, again) {
		t.Errorf("judging again changed the result (%v)", err)
	}
	command("report main slow --out both", exit.Failed, "both/index.html") // A gated result keeps its gate.
	command("report main --baseline slow", exit.Passed, "baseline")

	write("cut.json", first[:len(first)-100])
	command("report cut.json", exit.BadInput, "cut.json: the file is truncated")
	write("toothless.json", bytes.ReplaceAll(first, []byte(`,"max":0`), nil))
	command("report toothless.json", exit.BadInput, "needs min, max or both")
}
