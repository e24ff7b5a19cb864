package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
)

const casesFile = "testdata/cases.json"

// stageLengths is how long the broker stands still in each stage. Together they are well inside the HPA's 300 s window.
var stageLengths = [...]time.Duration{95 * time.Second, 80 * time.Second}

// recording is a file of KEDA's answers.
type recording[T any] struct {
	KEDA       string `json:"keda"`
	Kubernetes string `json:"kubernetes"`
	Kafka      string `json:"kafka"`
	Items      []T    `json:"items"`
}

// trial is one object, the broker states that it was shown, and what KEDA made of them.
type trial struct {
	Name    string           `json:"name"`
	Object  api.ScaledObject `json:"object"`
	Created time.Time        `json:"created"`
	// Replicas is the target's count at the start. Ready pods stay as they are, whatever the count.
	Replicas int `json:"replicas"`
	Ready    int `json:"ready,omitempty"`
	// Env is the target's environment.
	Env map[string]string `json:"env,omitempty"`

	Readings [len(stageLengths)][]reading `json:"readings"`
	KEDA     answer                       `json:"keda"`
}

// reading is a decide.Reading that fits on a line.
type reading struct {
	// Partitions holds the id, end offset and committed offset of each. A new topic starts at each id 0.
	Partitions  [][3]int64 `json:"partitions,omitempty"`
	Error       string     `json:"error,omitempty"`
	Unreachable bool       `json:"unreachable,omitempty"`
}

// answer is what an autoscaler did with a trial.
type answer struct {
	Refused bool                       `json:"refused,omitempty"`
	Stages  [len(stageLengths)]outcome `json:"stages,omitzero"`
}

// outcome is every count that was set during a stage, and the activity and the metrics at its end.
type outcome struct {
	Counts []int `json:"counts,omitempty"`
	Active bool  `json:"active,omitempty"`
	// Metrics has what the HPA is served for each of its metrics, or "error".
	Metrics []string `json:"metrics,omitempty"`
}

const failedMetric = "error"

func (r reading) decode() decide.Reading {
	switch {
	case r.Unreachable:
		return decide.Reading{Err: decide.ErrUnreachable}
	case r.Error != "":
		return decide.Reading{Err: errors.New(r.Error)}
	}
	var decoded decide.Reading
	topic := ""
	for i, p := range r.Partitions {
		if p[0] == 0 {
			topic = fmt.Sprint("topic-", i)
		}
		decoded.Partitions = append(decoded.Partitions, decide.Partition{Topic: topic, ID: int32(p[0]), End: p[1], Committed: p[2]})
	}
	return decoded
}

// timing is one way in which KEDA's clocks can fall against the change of stage.
type timing struct {
	syncPeriod, shift time.Duration
}

// timings covers either loop seeing a change first, and an HPA that runs late.
func timings() (all []timing) {
	for _, period := range []time.Duration{15010 * time.Millisecond, 17 * time.Second} {
		for shift := time.Duration(0); shift < 30*time.Second; shift += 1700 * time.Millisecond {
			all = append(all, timing{period, shift})
		}
	}
	return all
}

// model plays a trial through policy lag.
func (c *trial) model(clocks timing) (a answer) {
	settings, err := decide.NewSettings(c.Object, decide.Options{SyncPeriod: clocks.syncPeriod, Env: func(name string) string { return c.Env[name] }})
	if err != nil {
		return answer{Refused: true}
	}
	state, count, end := decide.NewState(settings, c.Created), c.Replicas, c.Created.Add(clocks.shift)
	for i, length := range stageLengths {
		seen, stage := decide.Observation{}, &a.Stages[i]
		stage.Active = a.Stages[max(0, i-1)].Active // It stands until the next poll, which may not come in this stage.
		for _, r := range c.Readings[i] {
			seen.Triggers = append(seen.Triggers, r.decode())
		}
		for end = end.Add(length); state.Next.At.Before(end); {
			seen.Time, seen.Cause = state.Next.At, state.Next.Cause
			seen.Replicas = decide.Replicas{Desired: count, Current: count, Ready: c.Ready}
			d := decide.Step(settings, state, &seen)
			if d.Replicas != count {
				count, stage.Counts = d.Replicas, append(stage.Counts, d.Replicas)
			}
			if d.Cause == decide.Sync {
				stage.Metrics = served(&d)
			} else {
				stage.Active = d.Active
			}
		}
	}
	return a
}

func served(d *decide.Decision) (values []string) {
	metrics := d.Triggers
	if d.Composite != nil {
		metrics = []decide.Metric{*d.Composite}
	}
	for _, m := range metrics {
		if m.Err != nil {
			values = append(values, failedMetric)
		} else {
			values = append(values, fmt.Sprintf("%.3f", m.Value))
		}
	}
	return values
}

// disagreement is empty if policy lag gives the answer under every timing.
func (c *trial) disagreement(want answer) string {
	for _, clocks := range timings() {
		if got := c.model(clocks); !reflect.DeepEqual(want, got) {
			return fmt.Sprintf("with %+v (-KEDA +lag):\n%s", clocks, cmp.Diff(want, got))
		}
	}
	return ""
}

func checkTrials(t *testing.T, trials []trial) {
	if len(trials) < 60 {
		t.Errorf("there are %d cases, where at least 60 are expected", len(trials))
	}
	for _, c := range trials {
		if diff := c.disagreement(c.KEDA); diff != "" {
			object, _ := json.Marshal(c.Object)
			t.Errorf("%s, from %d replicas with %d ready: %s\n%s", c.Name, c.Replicas, c.Ready, object, diff)
		}
	}
}

func load[T any](t *testing.T, file string) []T {
	t.Helper()
	var r recording[T]
	data, err := os.ReadFile(file)
	if err = errors.Join(err, json.Unmarshal(data, &r)); err != nil {
		t.Fatal(err)
	}
	return r.Items
}

func TestLagGivesKEDAsStoredAnswers(t *testing.T) { checkTrials(t, load[trial](t, casesFile)) }
