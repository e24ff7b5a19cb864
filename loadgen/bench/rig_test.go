//go:build bench && linux

// Package bench holds loadgen to its targets for cost and accuracy, beside its peers. "make bench" builds the
// programs and runs it. Cost is the CPU time of a child process, so other work on the machine matters little.
package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/kafkatest"
)

const (
	partitions = 12
	rounds     = 3
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func program(name string) string { return filepath.Join(os.Getenv("LAGRIG_BENCH_BIN"), name) }

// target is a broker under test.
type target struct {
	addr  string
	admin *kadm.Client
	// process is nil unless the broker is a child process.
	process *os.Process
}

func newTarget(t *testing.T, addr string, opts ...kgo.Opt) target {
	client := must(kgo.NewClient(append(opts, kgo.SeedBrokers(addr))...))
	t.Cleanup(client.Close)
	return target{addr: addr, admin: kadm.NewClient(client)}
}

func discarding(t *testing.T) target {
	cmd := exec.CommandContext(t.Context(), program("lagrig"), "broker", "--port", "0", "--discard")
	out := bufio.NewReader(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	b := newTarget(t, strings.TrimSpace(must(out.ReadString('\n'))))
	b.process = cmd.Process
	return b
}

func apacheKafka(t *testing.T) target {
	if !kafkatest.Real {
		t.Fatal("Apache Kafka needs the build tag integration")
	}
	return newTarget(t, kafkatest.Shared(t).Addr)
}

func onBothBrokers(t *testing.T, measure func(*testing.T, target)) {
	t.Run("discard", func(t *testing.T) { measure(t, discarding(t)) })
	t.Run("kafka", func(t *testing.T) { measure(t, apacheKafka(t)) })
}

// topic creates a topic, and returns a function that deletes it.
func (b target) topic(t *testing.T, timestamps string) (name string, remove func()) {
	name = kafkatest.Name(t)
	config := map[string]*string{"file.delete.delay.ms": new("0"), "message.timestamp.type": &timestamps}
	must(b.admin.CreateTopic(t.Context(), partitions, 1, config, name))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if ends, err := b.admin.ListEndOffsets(t.Context(), name); err == nil && ends.Error() == nil && len(ends[name]) == partitions {
			return name, func() { must(b.admin.DeleteTopic(t.Context(), name)) }
		} else if time.Now().After(deadline) {
			t.Fatalf("topic %s is not ready: %v, %v", name, err, ends.Error())
		}
	}
}

func sum(offsets kadm.ListedOffsets) (total int64) {
	offsets.Each(func(o kadm.ListedOffset) { total += o.Offset })
	return total
}

// usage is what a process cost.
type usage struct {
	cpu, wall  time.Duration
	residentMB float64
}

// send runs a producer on a topic of its own, and checks by the broker's offsets that it sent count records.
func (b target) send(t *testing.T, count int, command func(addr, topic string) []string) usage {
	topic, remove := b.topic(t, "CreateTime")
	defer remove()
	used := measure(t, command(b.addr, topic))
	if got := sum(must(b.admin.ListEndOffsets(t.Context(), topic))); got != int64(count) {
		t.Fatalf("%v: the broker has %d of %d records", command(b.addr, topic), got, count)
	}
	return used
}

func measure(t *testing.T, args []string) usage {
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	began := time.Now()
	if err := cmd.Start(); err != nil {
		t.Errorf("%v: %v", args, err)
		return usage{}
	}
	stop := watchMemory(cmd.Process.Pid)
	if err := cmd.Wait(); err != nil {
		t.Errorf("%v: %v\n%s", args, err, &output)
	}
	return usage{cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), time.Since(began), stop()}
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// watchMemory follows a process's peak resident size. The figure that wait reports would include this process's own.
func watchMemory(pid int) (stop func() (megabytes float64)) {
	done, peak := make(chan struct{}), make(chan float64)
	go func() {
		var kilobytes float64
		for ticks := time.Tick(50 * time.Millisecond); ; {
			select {
			case <-done:
				peak <- kilobytes * 1024 / 1e6
				return
			case <-ticks:
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
				if match := highWater.FindSubmatch(status); match != nil {
					kilobytes = must(strconv.ParseFloat(string(match[1]), 64))
				}
			}
		}
	}()
	return func() float64 {
		close(done)
		return <-peak
	}
}

func loadgen(flags ...any) func(addr, topic string) []string {
	return func(addr, topic string) []string {
		return words(program("loadgen"), append([]any{"--brokers", addr, "--topic", topic}, flags...)...)
	}
}

func words(first string, rest ...any) []string {
	args := []string{first}
	for _, word := range rest {
		args = append(args, fmt.Sprint(word))
	}
	return args
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// report prints a figure beside its target, and fails the test if it is not met.
func report(t *testing.T, met bool, format string, args ...any) {
	t.Helper()
	if met {
		t.Logf("met:    "+format, args...)
	} else {
		t.Errorf("MISSED: "+format, args...)
	}
}
