//go:build bench && linux

package bench

import (
	"crypto/tls"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/testcerts"
)

// contender is a way to send records. All use acks=all, idempotence and no compression.
type contender struct {
	name    string
	broker  target
	command func(count int) func(addr, topic string) []string
}

func flood(flags ...any) func(int) func(addr, topic string) []string {
	return func(count int) func(addr, topic string) []string {
		return loadgen(append([]any{"--rate", "max", "--count", count}, flags...)...)
	}
}

func rdkafka(size int, flags ...any) func(int) func(addr, topic string) []string {
	return func(count int) func(addr, topic string) []string {
		return func(addr, topic string) []string {
			common := []any{"-P", "-q", "-b", addr, "-t", topic, "-s", size, "-c", count, "-a", -1, "-X", "enable.idempotence=true"}
			return words(program("rdkafka_performance"), append(common, flags...)...)
		}
	}
}

// perfTest gets its cheapest settings: a ready-made value, and batches as large as loadgen's.
func perfTest(t *testing.T, size int) func(int) func(addr, topic string) []string {
	value := writeFile(t, strings.Repeat("x", size))
	return func(count int) func(addr, topic string) []string {
		return func(addr, topic string) []string {
			return words("java", "-Xmx512M", "-cp", os.Getenv("LAGRIG_KAFKA_JARS")+"/*", "org.apache.kafka.tools.ProducerPerformance",
				"--topic", topic, "--num-records", count, "--throughput", -1, "--payload-file", value, "--producer-props",
				"bootstrap.servers="+addr, "acks=all", "enable.idempotence=true", "linger.ms=5", "batch.size=262144")
		}
	}
}

func pooled(size int) func(int) func(addr, topic string) []string {
	return func(count int) func(addr, topic string) []string {
		return func(addr, topic string) []string {
			return words(program("pooled"), "-brokers", addr, "-topic", topic, "-size", size, "-count", count)
		}
	}
}

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// race lets the contenders take turns, and returns each one's median of million records per CPU-second. What it
// costs one to start and send a single record is taken off, which matters for the JVM.
func race(t *testing.T, title string, count int, contenders ...contender) []float64 {
	startUp, results := make([]time.Duration, len(contenders)), make([][]float64, len(contenders))
	for i, c := range contenders {
		startUp[i] = c.broker.send(t, 1, c.command(1)).cpu
	}
	for range rounds {
		for i, c := range contenders {
			results[i] = append(results[i], float64(count)/1e6/(c.broker.send(t, count, c.command(count)).cpu-startUp[i]).Seconds())
		}
	}
	medians := make([]float64, len(contenders))
	for i, c := range contenders {
		medians[i] = median(results[i])
		t.Logf("%s, %-24s %.2f M records per CPU-second (%.2f-%.2f)", title, c.name, medians[i], slices.Min(results[i]), slices.Max(results[i]))
	}
	return medians
}

func TestPeers(t *testing.T) {
	onBothBrokers(t, func(t *testing.T, b target) {
		against := func(size, count int) (ours, librdkafka, java float64) {
			rates := race(t, fmt.Sprint(size, " B"), count,
				contender{"loadgen", b, flood("--size", size)},
				contender{"rdkafka_performance", b, rdkafka(size)},
				contender{"kafka-producer-perf-test", b, perfTest(t, size)},
				contender{"franz-go, pooled", b, pooled(size)})
			return rates[0], rates[1], rates[2]
		}
		ours, librdkafka, java := against(100, 5_000_000)
		report(t, ours >= 2*librdkafka, "100 B: %.2fx rdkafka_performance, target 2x", ours/librdkafka)
		report(t, ours >= 3*java, "100 B: %.2fx kafka-producer-perf-test, target 3x", ours/java)
		ours, librdkafka, java = against(1024, 1_000_000)
		report(t, ours >= 1.4*max(librdkafka, java), "1 KiB: %.2fx the better peer, target 1.4x", ours/max(librdkafka, java))
	})
}

func TestPaced(t *testing.T) {
	onBothBrokers(t, func(t *testing.T, b target) {
		const count = 500_000
		ours := b.send(t, count, loadgen("--rate", "100k", "--count", count))
		peer := b.send(t, count, rdkafka(100, "-r", 100_000)(count))
		report(t, 5*ours.cpu <= peer.cpu, "100,000/s for 5 s: %.2f CPU-seconds, %.1f%% of rdkafka_performance's %.2f, target 20%%",
			ours.cpu.Seconds(), 100*ours.cpu.Seconds()/peer.cpu.Seconds(), peer.cpu.Seconds())
		slow := b.send(t, 100, loadgen("--rate", "10:10s"))
		report(t, 100*slow.cpu < slow.wall, "10/s for 10 s: %.2f%% of a core with start-up, target 1%%", 100*slow.cpu.Seconds()/slow.wall.Seconds())
	})
}

// secured returns a discarding broker behind TLS, and loadgen's flags for it.
func secured(t *testing.T) (target, []any) {
	certs := testcerts.New(t)
	b := must(broker.Start(broker.Config{Discard: true, Extra: []kfake.Opt{kfake.TLS(certs.ServerConfig(tls.NoClientCert))}}))
	t.Cleanup(b.Close)
	opts := must(kafkaconn.Settings{Brokers: []string{b.Addr()}, TLS: kafkaconn.TLS{Enabled: true, CA: certs.CA.CertPEM}}.Options())
	return newTarget(t, b.Addr(), opts...), []any{"-X", "security.protocol=SSL", "-X", "ssl.ca.location=" + writeFile(t, certs.CA.CertPEM)}
}

func TestFeatures(t *testing.T) {
	// The template gives 100 bytes before its text field, and an envelope takes 165, both to within 3 bytes.
	const template, envelope = `{"id":{{seq}},"at":"{{time}}","user":"{{uuid}}","n":{{int:1..9}}%s}`, 165
	plain := discarding(t)
	secure, tlsFlags := secured(t)
	for _, size := range []int{100, 256, 1024} {
		text := ""
		if size > 100 {
			text = fmt.Sprintf(`,"t":"{{text:%d}}"`, size-107)
		}
		contenders := []contender{
			{"plain", plain, flood("--size", size)},
			{"keys", plain, flood("--size", size, "--keys", "zipf:100k")},
			{"template", plain, flood("--template", fmt.Sprintf(template, text))},
			{"TLS", secure, flood(append(tlsFlags, "--size", size)...)},
		}
		if size > envelope {
			contenders = append(contenders, contender{"CloudEvents", plain, flood("--size", size-envelope, "--cloudevents")})
		}
		rates := race(t, fmt.Sprint(size, " B"), 1_000_000_000/(size+300), contenders...)
		for i, c := range contenders[1:] {
			report(t, rates[i+1] >= rates[0]/2, "%d B: %s keeps %.0f%%, target 50%%", size, c.name, 100*rates[i+1]/rates[0])
		}
	}
}

func TestMemory(t *testing.T) {
	const count, limit = 6_000_000, 64
	b := discarding(t)
	short, long := b.send(t, count, flood()(count)), b.send(t, 10*count, flood()(10*count))
	report(t, short.residentMB < limit, "%.0f MB resident at full speed for %.1f s, target 64", short.residentMB, short.wall.Seconds())
	report(t, long.residentMB < min(limit, 1.2*short.residentMB), "%.0f MB for ten times the records (%.1f s, %.1f M records a second), target within 20%% of that",
		long.residentMB, long.wall.Seconds(), 10*count/1e6/long.wall.Seconds())
	time.AfterFunc(time.Second, func() { _ = b.process.Signal(syscall.SIGSTOP) })
	time.AfterFunc(11*time.Second, func() { _ = b.process.Signal(syscall.SIGCONT) })
	stalled := b.send(t, count, loadgen("--rate", "500k:12s", "--max-behind", 0))
	report(t, stalled.residentMB < limit, "%.0f MB at 500,000/s with the broker suspended for 10 s, target 64", stalled.residentMB)
}
