package app

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/cli"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/reports"
	"github.com/lagrig/lagrig/reports/record"
)

const longScenario = `{topic: {partitions: 2}, load: {rate: "100:10m"}, consumer: {workTime: 1ms}, initial: {replicas: 1}, expect: [lost: {max: 0}]}`

// onProgress collects stderr, and calls a function when the first sign of progress comes.
type onProgress struct {
	bytes.Buffer
	sign *regexp.Regexp
	call func()
}

func (w *onProgress) Write(text []byte) (int, error) {
	if w.call != nil && w.sign.Match(text) {
		w.call()
		w.call = nil
	}
	return w.Buffer.Write(text)
}

// runScenario runs a scenario's text with further arguments, and returns the exit code, stderr and the results' folder.
func runScenario(ctx context.Context, t *testing.T, text string, underWay func(), args ...string) (exit.Code, string, string) {
	t.Helper()
	dir := t.TempDir()
	path, out := filepath.Join(dir, "s.yaml"), filepath.Join(dir, "out")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	stderr := &onProgress{sign: regexp.MustCompile(" lag "), call: underWay}
	code := cli.Run(ctx, New(), append([]string{"run", path, "--out", out}, args...), cli.Streams{Out: io.Discard, Err: stderr})
	return code, stderr.String(), out
}

func startBroker(t *testing.T) *broker.Broker {
	t.Helper()
	server, err := broker.Start(broker.Config{Topics: []broker.Topic{{Name: "records", Partitions: 1}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

func TestRunRefusesBadInputBeforeAnythingStarts(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		`unknown environment "simm" (did you mean "sim"?)`: {"--env", "simm"},
		"none has a default":          {"--env", "cluster", "--brokers", "127.0.0.1:1"},
		"are for --env cluster":       {"--context", "prod"},
		"sim has a broker of its own": {"--env", "sim", "--brokers", "127.0.0.1:1"},
		"needs a ScaledObject":        {"--autoscaler", "rate"},
		`(did you mean "burst"?)`:     {"brust"},
		"unknown flag: --enviroment":  {"--enviroment", "sim"}, //nolint:misspell // That is the mistake.
	} {
		code, stderr, out := runScenario(t.Context(), t, longScenario, nil, args...)
		if _, err := os.Stat(out); code != exit.BadInput || !strings.Contains(stderr, want) || err == nil {
			t.Errorf("%q: exit %d, results written: %t, and\n%s\nwant %s", args, code, err == nil, stderr, want)
		}
	}
}

func TestRunWarnsOfAKeyThatKEDAIgnores(t *testing.T) {
	t.Parallel()
	text := strings.TrimSuffix(longScenario, "}") + `, scaledObject: {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: a},
spec: {scaleTargetRef: {name: a}, triggers: [{type: kafka, metadata: {bootstrapServers: "k:1", consumerGroup: g, topic: t, lagTreshold: "500"}}]}}}`
	if code, stderr, _ := runScenario(t.Context(), t, text, nil, "--env", "sim", "--seed", "1"); code != exit.Passed || !strings.Contains(stderr, "lagThreshold") {
		t.Errorf("exit %d, and\n%s", code, stderr)
	}
}

func TestInterruptedRunWritesItsReportAndLeavesTheBrokerAsItWas(t *testing.T) {
	t.Parallel()
	server := startBroker(t)
	ctx, interrupt := context.WithCancel(t.Context())
	code, stderr, out := runScenario(ctx, t, longScenario, interrupt, "--brokers", server.Addr())
	run, err := reports.Read(filepath.Join(out, "result.json"))
	if code != exit.Interrupted || err != nil || run.Verdict != record.Inconclusive {
		t.Fatalf("exit %d, reading the result: %v, and\n%s", code, err, stderr)
	}

	reader, err := offsets.Open(kafkaconn.Settings{Brokers: []string{server.Addr()}})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	topics, err := kadm.NewClient(reader.Client()).ListTopics(t.Context())
	if names := topics.Names(); err != nil || len(names) != 1 || names[0] != "records" {
		t.Errorf("the broker has the topics %q (%v), want only the user's own", names, err)
	}
}

func TestBrokerThatFailsLeavesNoVerdict(t *testing.T) {
	t.Parallel()
	t.Run("from the start", func(t *testing.T) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		listener.Close()
		code, stderr, _ := runScenario(t.Context(), t, longScenario, nil, "--brokers", listener.Addr().String())
		if code != exit.Environment || !strings.Contains(stderr, listener.Addr().String()) {
			t.Errorf("exit %d, and\n%s", code, stderr)
		}
	})
	t.Run("in the middle", func(t *testing.T) {
		server := startBroker(t)
		code, stderr, out := runScenario(t.Context(), t, longScenario, server.Close, "--brokers", server.Addr())
		run, err := reports.Read(filepath.Join(out, "result.json"))
		if code != exit.Environment || !strings.Contains(stderr, "the broker has failed") || err != nil || run.Verdict != record.Inconclusive {
			t.Errorf("exit %d, reading the result: %v, and\n%s", code, err, stderr)
		}
	})
}
