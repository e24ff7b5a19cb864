package command_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/cli"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkatest"
	"github.com/lagrig/lagrig/internal/testcerts"
	"github.com/lagrig/lagrig/loadgen"
	"github.com/lagrig/lagrig/loadgen/command"
	"github.com/lagrig/lagrig/loadgen/grouplag"
	"github.com/lagrig/lagrig/loadgen/latency"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

type outcome struct {
	code           exit.Code
	stdout, stderr string
}

func execute(ctx context.Context, stdin, line string) outcome {
	var stdout, stderr strings.Builder
	code := cli.Run(ctx, command.New(func(loadgen.Spec) {}), strings.Fields(line), cli.Streams{In: strings.NewReader(stdin), Out: &stdout, Err: &stderr})
	return outcome{code, stdout.String(), stderr.String()}
}

func run(t *testing.T, format string, args ...any) outcome {
	return execute(t.Context(), "", fmt.Sprintf(format, args...))
}

type result struct {
	loadgen.Summary
	Group grouplag.Status
}

func (o outcome) result(t *testing.T, want exit.Code) (r result) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &r); err != nil || o.code != want {
		t.Fatalf("got %+v (%v), want exit %d", o, err, want)
	}
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDryRun(t *testing.T) {
	for flags, want := range map[string]string{
		"--rate 0:5s,800:30s,0:20s --size 1KiB --json": `{"scheduled":24000,"seconds":55,"peakRate":800,"bytes":24576000}`,
		"--rate 100 --count 1k --shard 0/3 --json":     `{"scheduled":334,"seconds":10,`,
		"--rate max --duration 1m --json":              `{"scheduled":null,"seconds":60,"peakRate":null,"bytes":null}`,
		"--rate 0:5s":                                  "0 records (0 B) in 5s",
		"--rate 0:1h,9:1s,0:1h":                        "█",
		"--rate 100..2000:1m":                          "63,000 records (6.3 MB) in 1m, peak 2,000/s",
	} {
		if got := run(t, "--dry-run %s", flags); got.code != exit.Passed || !strings.Contains(got.stdout, want) {
			t.Errorf("%s: got %+v, want %s", flags, got, want)
		}
	}
}

func TestBadInputIsRefusedBeforeConnecting(t *testing.T) {
	const where = "--brokers 127.0.0.1:1 --topic t "
	for line, want := range map[string]string{
		"":                                    "--rate: no rate is given",
		"--rate 5:1s":                         "no brokers",
		"--rate 5 --dry-run":                  "has no end",
		"--brokers 127.0.0.1:1 --rate 5":      "no topic",
		where + "--rate 5 --duration 10":      "with its unit",
		where + "--rate 5 --count 0":          "above zero",
		where + "--rate 5 --shard 3/3":        "0/3, 1/3 and 2/3",
		where + "--rate 5 --payload-order x":  "--payload-order: needs a payload file",
		where + "--rate 5 --drain 1m":         "needs --group",
		where + "--rate 5 --start-at 1000000": "choose a later time",
		where + "--rate 5 -X acks=2":          "acks: it must be all, 1 or 0",
		"merge -":                             "holds no result",
	} {
		if got := run(t, "%s", line); got.code != exit.BadInput || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v, want %q", line, got, want)
		}
	}
	// The context has ended, so that nothing is dialled even if the refusal were to break.
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	cmd := command.New(func(loadgen.Spec) { t.Fatal("an endless load for another machine was accepted") })
	cmd.SetArgs(strings.Fields("--brokers kafka.invalid:9092 --topic t --rate 5"))
	cmd.SetOut(io.Discard)
	cmd.SetErr(io.Discard)
	if err := cmd.ExecuteContext(ended); exit.CodeOf(err) != exit.BadInput {
		t.Errorf("got %v", err)
	}
}

func TestABrokenEnvironmentExits3WithTheCause(t *testing.T) {
	t.Parallel()
	guarded := must(broker.Start(broker.Config{Extra: []kfake.Opt{kfake.EnableSASL(), kfake.Superuser("PLAIN", "app", "right")}}))
	t.Cleanup(guarded.Close)
	silent, dead := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { silent.Close() })
	dead.Close()
	var all sync.WaitGroup
	for flags, want := range map[string]string{
		dead.Addr().String():     "connection refused",
		silent.Addr().String():   "no answer within 10s",
		kafkatest.Shared(t).Addr: "--create-topic",
		guarded.Addr():           "SASL",
		guarded.Addr() + " -X security.protocol=SASL_PLAINTEXT -X sasl.mechanism=PLAIN -X sasl.username=app -X sasl.password=wr0ng": "SASL",
	} {
		all.Go(func() {
			got := run(t, "--topic absent --rate 5:1s --brokers %s", flags)
			if got.code != exit.Environment || !strings.Contains(got.stderr, want) || strings.Contains(got.stderr, "wr0ng") {
				t.Errorf("%s: got %+v, want %q", flags, got, want)
			}
		})
	}
	all.Wait()
}

func TestLargeWritesSurviveTLS(t *testing.T) {
	t.Parallel()
	certs := testcerts.New(t)
	b := must(broker.Start(broker.Config{Discard: true, Extra: []kfake.Opt{kfake.TLS(certs.ServerConfig(tls.NoClientCert))}}))
	defer b.Close()
	config := writeFile(t, fmt.Sprintf("bootstrap.servers=%s\nsecurity.protocol=ssl\nssl.ca.location=%s\nacks=1\n", b.Addr(), writeFile(t, certs.CA.CertPEM)))
	// The broker checks each batch's checksum.
	if r := run(t, "--config %s --topic t --create-topic 2 --rate max --count 30 --size 600KiB --json", config).result(t, exit.Passed); r.Bytes != 30*600<<10 {
		t.Errorf("got %+v", r.Figures)
	}
}

func TestMergeAddsUpShards(t *testing.T) {
	t.Parallel()
	b := kafkatest.Shared(t)
	topic := b.Topic(t, 2)
	var logs []string
	for index := range 3 {
		got := run(t, "--brokers %s --topic %s --rate 1k:200ms --shard %d/3 --json --interval 50ms --max-behind 0", b.Addr, topic, index)
		logs = append(logs, got.stderr+got.stdout)
	}
	merged := execute(t.Context(), "\ufeff"+strings.Join(logs, ""), "merge --json -").result(t, exit.Passed)
	if merged.Scheduled != 200 || merged.Acknowledged != 200 || merged.Histogram.Count() != 200 || merged.Latency.Max <= 0 {
		t.Errorf("got %+v", merged.Figures)
	}
	for text, want := range map[string]string{logs[0] + logs[2]: "shard 1/3 is missing", logs[0] + logs[0]: "given twice", "\n{}": ":2: not a result"} {
		if got := run(t, "merge %s", writeFile(t, text)); got.code != exit.BadInput || !strings.Contains(got.stderr, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestDrainWaitsForTheGroup(t *testing.T) {
	t.Parallel()
	b := kafkatest.Shared(t)
	topic, group := b.Topic(t, 2), kafkatest.Name(t)
	const line = "--brokers %s --topic %s --rate 500:100ms --max-behind 0 --group %s --drain %s --json"
	if r := run(t, line, b.Addr, topic, group, "300ms").result(t, exit.Failed); *r.Group.Lag != 50 || r.Group.DrainSeconds != nil {
		t.Errorf("with no consumer, got %+v", r.Group)
	}
	consumer := b.Client(t, kgo.ConsumeTopics(topic), kgo.ConsumerGroup(group), kgo.GreedyAutoCommit(), kgo.AutoCommitInterval(100*time.Millisecond))
	go func() {
		for t.Context().Err() == nil {
			consumer.PollFetches(t.Context())
		}
	}()
	if r := run(t, line, b.Addr, topic, group, "1m").result(t, exit.Passed); *r.Group.Lag != 0 || r.Group.DrainSeconds == nil || r.Group.Members != 1 {
		t.Errorf("with a consumer, got %+v", r.Group)
	}
}

func TestMetricsAreServedUntilInterrupted(t *testing.T) {
	t.Parallel()
	b := kafkatest.Shared(t)
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	free.Close()
	topic := b.Topic(t, 1)
	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	done := make(chan outcome)
	go func() {
		done <- execute(ctx, "", fmt.Sprintf("--brokers %s --topic %s --rate 70:100ms,0 --json --metrics %s", b.Addr, topic, free.Addr()))
	}()
	var page string
	for want := fmt.Sprintf("loadgen_records_acknowledged_total{topic=%q} 7\n", topic); !strings.Contains(page, want) && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if resp, err := http.Get("http://" + free.Addr().String() + "/metrics"); err == nil {
			page = string(must(io.ReadAll(resp.Body)))
			resp.Body.Close()
		}
	}
	timedOut := ctx.Err() != nil
	interrupt()
	if r := (<-done).result(t, exit.Interrupted); timedOut || r.Acknowledged != 7 || !strings.Contains(page, `loadgen_latency_seconds{quantile="0.99"`) {
		t.Errorf("got %+v and\n%s", r.Figures, page)
	}
}

func FuzzMerge(f *testing.F) {
	latencies := latency.New()
	latencies.Add(time.Millisecond, 3)
	encoded, err := latencies.MarshalText()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(fmt.Sprintf("t=1.0s\n"+`{"scheduled":3,"sent":3,"acknowledged":3,"seconds":1,"shard":{"count":1},"latencyHistogram":%q}`, encoded))
	f.Fuzz(func(t *testing.T, log string) {
		if got := execute(t.Context(), log, "merge -"); got.code > exit.BadInput {
			t.Errorf("exit %d: %s", got.code, got.stderr)
		}
	})
}
