//go:build bench && linux

package timings

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/lagrig/lagrig/internal/broker"
)

var (
	counts = []int{1, 1_000, 10_000}
	shapes = []shape{{12, 5 * time.Minute}, {100, time.Hour}, {100, 10 * time.Hour}, {1_000, time.Hour}}
	// A search plays thousands of runs, so its usual input is smaller.
	searched = []shape{{12, 5 * time.Minute}, {12, 50 * time.Minute}, {120, 5 * time.Minute}}
)

// run runs one of the programs that make has put in bin/, and returns its peak memory in MB and its CPU time.
func (f folder) run(program string, args ...string) (megabytes float64, cpu time.Duration) {
	path, err := filepath.Abs(filepath.Join("..", "..", "bin", program))
	if err != nil {
		f.Fatal(err)
	}
	// The kernel starts a child's peak at its parent's, so GNU time stands between.
	peak := filepath.Join(f.dir, "peak")
	cmd := exec.CommandContext(f.Context(), "time", append([]string{"--format=%M", "--output=" + peak, path}, args...)...)
	cmd.Dir = f.dir
	if output, err := cmd.CombinedOutput(); err != nil {
		f.Fatalf("%s: %v\n%s", cmd, err, output[max(0, len(output)-2000):])
	}
	var kilobytes float64
	text, err := os.ReadFile(peak)
	if err == nil {
		_, err = fmt.Sscan(string(text), &kilobytes)
	}
	if err != nil {
		f.Fatal(err)
	}
	return kilobytes * 1024 / 1e6, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// timed times a program on each size of input. arguments makes that input.
func timed[Size any](b *testing.B, name, program string, sizes []Size, arguments func(folder, Size) []string) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
			f := folder{b, b.TempDir()}
			args := arguments(f, size)
			var peak, seconds float64
			for b.Loop() {
				megabytes, cpu := f.run(program, args...)
				peak, seconds = max(peak, megabytes), seconds+cpu.Seconds()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "wall-s")
			b.ReportMetric(seconds/float64(b.N), "cpu-s")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

func BenchmarkManifests(b *testing.B) {
	timed(b, "lagrig", "lagrig", []string{"--help"}, func(_ folder, flag string) []string { return []string{flag} })
	timed(b, "check", "lagrig", counts, func(f folder, objects int) []string {
		return []string{"check", f.manifests(objects, 12), "--partitions", "24"}
	})
	timed(b, "init", "lagrig", counts, func(f folder, objects int) []string {
		return []string{"init", f.manifests(objects, 12), "--target", "app-0", "--partitions", "24", "--work-time", "10ms"}
	})
	partitions := []int{12, 1_000, 10_000}
	timed(b, "explain-state", "lagrig", partitions, func(f folder, n int) []string {
		return []string{"explain", f.manifests(1, n), "--state", f.state(n)}
	})
	timed(b, "explain-brokers", "lagrig", partitions, func(f folder, n int) []string {
		return []string{"explain", f.manifests(1, n), "--brokers", f.broker(1, n), "--replicas", "3"}
	})
	timed(b, "clean", "lagrig", counts, func(f folder, topics int) []string { return []string{"clean", "--brokers", f.broker(topics, 3)} })
}

func BenchmarkScenarios(b *testing.B) {
	inSim := func(command string, flags ...string) func(folder, shape) []string {
		return func(f folder, s shape) []string {
			return append([]string{command, f.scenario(s), "--env", "sim"}, flags...)
		}
	}
	timed(b, "run", "lagrig", shapes, inSim("run"))
	timed(b, "run-once", "lagrig", shapes, inSim("run", "--seed", "1"))
	timed(b, "run-once-rate", "lagrig", shapes, inSim("run", "--seed", "1", "--autoscaler", "rate"))
	timed(b, "gate", "lagrig", shapes, func(f folder, s shape) []string {
		return inSim("run", "--seed", "1", "--baseline", f.result(s))(f, s)
	})
	timed(b, "report", "lagrig", shapes, func(f folder, s shape) []string { return []string{"report", f.result(s), "--out", "again"} })
	timed(b, "compare", "lagrig", shapes, inSim("compare", "--autoscaler", "lag,rate"))
	timed(b, "tune", "lagrig", searched, func(f folder, s shape) []string { return []string{"tune", f.scenario(s)} })
}

func BenchmarkLoadgen(b *testing.B) {
	timed(b, "loadgen", "loadgen", []string{"--help"}, func(_ folder, flag string) []string { return []string{flag} })
	timed(b, "dry-run", "loadgen", []int{100, 86_400, 864_000}, func(f folder, rows int) []string {
		return []string{"--dry-run", "--rate", "@" + f.trace(rows)}
	})
	timed(b, "send", "loadgen", []int{1_000, 1_000_000, 10_000_000}, func(f folder, records int) []string {
		return []string{"--brokers", f.broker(1, 12), "--topic", "orders", "--rate", "max", "--count", strconv.Itoa(records)}
	})
}

// result plays a shape once, and returns its result.json.
func (f folder) result(s shape) string {
	f.run("lagrig", "run", f.scenario(s), "--env", "sim", "--seed", "1", "--out", "first")
	return filepath.Join(f.dir, "first", "result.json")
}

// broker starts one that discards what it gets, and returns its address. Its first topic is "orders".
func (f folder) broker(topics, partitions int) string {
	config := broker.Config{Discard: true, Topics: []broker.Topic{{Name: "orders", Partitions: int32(partitions)}}}
	for i := 1; i < topics; i++ {
		config.Topics = append(config.Topics, broker.Topic{Name: fmt.Sprint("orders-", i), Partitions: int32(partitions)})
	}
	started, err := broker.Start(config)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(started.Close)
	return started.Addr()
}
