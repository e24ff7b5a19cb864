package conformance

import (
	"slices"
	"testing"
	"time"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
)

const tracesFile = "testdata/scenarios.json"

var tracedScenarios = []string{"burst", "steady", "idle-to-zero", "partition-cap"}

// trace is what KEDA read and did while a scenario ran. Times are seconds from Created.
type trace struct {
	Scenario string           `json:"scenario"`
	Object   api.ScaledObject `json:"object"`
	Created  time.Time        `json:"created"`
	Reads    []read           `json:"reads"`
	// Counts starts with the Deployment's first count, and has each one that followed.
	Counts []count `json:"counts"`
}

// read is one of KEDA's reads of the trigger, for its own poll or for the HPA.
type read struct {
	T      float64      `json:"t"`
	Cause  decide.Cause `json:"cause"`
	Metric float64      `json:"metric"`
	Active bool         `json:"active,omitempty"` // Of a poll only.
	Failed bool         `json:"failed,omitempty"`
	Pods   int          `json:"pods,omitempty"` // The Deployment's status.replicas.
}

type count struct {
	T        float64 `json:"t"`
	Replicas int     `json:"replicas"`
}

// replay gives policy lag the metrics that KEDA served, at the times when it read them. The policy goes on from its own
// counts, and never sees KEDA's.
func (tr *trace) replay(t *testing.T) []count {
	settings, err := decide.NewSettings(tr.Object, decide.Options{Supplied: map[int]decide.Scalar{0: {}}})
	if err != nil {
		t.Fatal(err)
	}
	state, counts := decide.NewState(settings, tr.Created), slices.Clone(tr.Counts[:1])
	for _, r := range tr.Reads {
		// A sync at zero replicas reads nothing, so it is not in the trace. The HPA is then no longer new.
		state.Lag.HPA.New = state.Lag.HPA.New && r.T < 1.5*decide.DefaultSyncPeriod.Seconds()
		state.Lag.NextPoll, state.Lag.NextSync = time.Time{}, time.Time{} // The clocks are KEDA's.
		seen := decide.Observation{
			Time: tr.Created.Add(time.Duration(r.T * float64(time.Second))), Cause: r.Cause,
			Replicas: decide.Replicas{Desired: counts[len(counts)-1].Replicas, Current: r.Pods},
			Triggers: []decide.Reading{{Value: r.Metric}},
		}
		if r.Failed {
			seen.Triggers[0].Err = decide.ErrUnreachable
		}
		d := decide.Step(settings, state, &seen)
		if r.Cause == decide.Poll && d.Active != r.Active {
			t.Errorf("at %.3f s KEDA's activity is %v", r.T, r.Active)
		}
		if d.Replicas != d.From {
			counts = append(counts, count{r.T, d.Replicas})
		}
	}
	return counts
}

func checkTraces(t *testing.T, traces []trace) {
	for _, scenario := range tracedScenarios {
		if !slices.ContainsFunc(traces, func(tr trace) bool { return tr.Scenario == scenario }) {
			t.Errorf("there is no trace of %s", scenario)
		}
	}
	for _, tr := range traces {
		t.Run(tr.Scenario, func(t *testing.T) {
			// KEDA's write follows its read, and comes before the next poll.
			within := float64(*tr.Object.Spec.PollingInterval)
			got := tr.replay(t)
			same := slices.EqualFunc(got, tr.Counts, func(ours, theirs count) bool {
				return ours.Replicas == theirs.Replicas && ours.T <= theirs.T && theirs.T < ours.T+within
			})
			if t.Logf("over %d reads\nKEDA: %v\n lag: %v", len(tr.Reads), tr.Counts, got); !same || len(got) < 2 {
				t.Error("the counts must change, and be the same at the same ticks")
			}
		})
	}
}

func TestLagRetracesKEDAsStoredRuns(t *testing.T) { checkTraces(t, load[trace](t, tracesFile)) }
