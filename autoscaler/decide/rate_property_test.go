package decide_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/autoscaler/decide"
)

var samples = flag.Int("samples", 3, "how many consumers TestRateIsNotFooled gives each trouble to")

// drawGroup moves a reading on in any way that a broker might, and in some that it should not.
func drawGroup(t *rapid.T, reading *decide.Reading) {
	if rapid.IntRange(0, 19).Draw(t, "resize") == 19 || reading.Partitions == nil {
		*reading = spread(rapid.IntRange(1, 5).Draw(t, "partitions"), 0)
	}
	for i := range reading.Partitions {
		p := &reading.Partitions[i]
		p.End = max(0, p.End+rapid.SampledFrom([]int64{0, 1, 30, 30, 1e12, -500}).Draw(t, "arrived"))
		p.Committed = rapid.SampledFrom([]int64{p.Committed, p.Committed + 10, p.End, p.End + 5, 0, decide.NoCommit}).Draw(t, "committed")
	}
	if rapid.IntRange(0, 9).Draw(t, "rebalance") < 9 && reading.Group.State != "" {
		return
	}
	members := make([]decide.Member, rapid.IntRange(0, 6).Draw(t, "members"))
	for i := range members {
		members[i].ID = strconv.Itoa(i)
		for p := i; p < len(reading.Partitions); p += len(members) {
			members[i].Partitions = append(members[i].Partitions, p)
		}
	}
	reading.Group = decide.Group{State: rapid.SampledFrom([]string{decide.GroupStable, "PreparingRebalance"}).Draw(t, "state"), Members: members}
}

func TestRateKeepsItsInvariantsWhateverItReads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		least := rapid.IntRange(0, 2).Draw(t, "min")
		s := rateSettings(t, fmt.Sprintf("{minReplicaCount: %d, maxReplicaCount: %d, cooldownPeriod: %d, kafka: {offsetResetPolicy: %s}}", least,
			rapid.IntRange(max(1, least), 8).Draw(t, "max"), rapid.IntRange(0, 5).Draw(t, "cooldown"),
			rapid.SampledFrom([]string{"earliest", "latest"}).Draw(t, "reset")))
		state, replicas, reading := decide.NewState(s, noon), s.Min, decide.Reading{}
		for range 25 {
			drawGroup(t, &reading)
			late := rapid.SampledFrom([]time.Duration{0, 0, 0, 240 * time.Millisecond, time.Second, time.Hour}).Draw(t, "late")
			seen := decide.Observation{Time: state.Next.At.Add(late), Cause: decide.Look, Replicas: decide.Steady(replicas), Triggers: []decide.Reading{reading}}
			if rapid.IntRange(0, 9).Draw(t, "fault") == 9 {
				seen.Triggers[0] = decide.Reading{Err: errRefused}
			}
			restored := roundTrip(t, state)
			d, again := decide.Step(s, state, &seen), decide.Step(s, restored, &seen)
			for claim, holds := range map[string]bool{
				"the count is within bounds":           s.Min <= d.Replicas && d.Replicas <= s.Max,
				"no new replica lacks a partition":     d.Replicas <= max(d.From, len(reading.Partitions)),
				"a failed read changes nothing":        d.Triggers[0].Err == nil || d.Replicas == d.From,
				"time moves on":                        d.Next.At.After(d.Time),
				"the deciding rule is among reasons":   slices.ContainsFunc(d.Reasons, func(r decide.Reason) bool { return r.Rule == d.Rule }),
				"every figure is a number":             !strings.Contains(fmt.Sprint(d.Words()), "NaN") && !strings.Contains(fmt.Sprint(d.Words()), "Inf"),
				"a state from JSON decides just alike": again.Replicas == d.Replicas && slices.Equal(again.Words(), d.Words()),
			} {
				if !holds {
					t.Fatalf("not so: %s\n%d -> %d by %s: %q", claim, d.From, d.Replicas, d.Rule, d.Words())
				}
			}
			replicas = d.Replicas
		}
	})
}

// TestRateIsNotFooled gives each trouble to consumers of many sizes under a steady load. The count must come to rest,
// keep up, and be no more than one step above the need.
func TestRateIsNotFooled(t *testing.T) {
	for name, trouble := range map[string]func(w *world, severity float64){
		"sawtooth":            func(w *world, x float64) { w.Commit = 1 + 29*x },
		"rebalance":           func(w *world, x float64) { w.Stall = 1 + 15*x },
		"markers":             func(w *world, _ float64) { w.Markers = true },
		"stuck partition":     func(w *world, _ float64) { w.Blocked = true },
		"one fetch at a time": func(w *world, x float64) { w.Fetch = int64(1 + 5*x*w.Capacity) },
		"commits in jumps":    func(w *world, x float64) { w.Jump = int64(1 + 2*x*w.Capacity) },
		"trailing commits":    func(w *world, x float64) { w.Trail, w.Dump = 5*x, 30*w.Rate },
		"batching producer":   func(w *world, x float64) { w.Batch = 0.5 + 2*x },
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 0))
			for range *samples {
				held := 1 + random.IntN(4) // by each member, at the needed count
				m := model{world: world{Partitions: held * (2 + random.IntN(4)), Capacity: 20 + 100*random.Float64(), Commit: 1}}
				m.Rate = m.Capacity * (0.7 + 0.1*random.Float64()) * float64(m.Partitions/held)
				trouble(&m.world, random.Float64())
				s := rateSettings(t, "kafka: {offsetResetPolicy: earliest}")
				state := decide.NewState(s, noon)
				m.play(s, state, 5*time.Minute, func(*decide.Decision) {})
				most := m.Partitions / max(1, held-1)
				m.play(s, state, 10*time.Minute, func(d *decide.Decision) {
					if d.Replicas != d.From || d.Replicas > most+1 {
						t.Fatalf("%+v: at %v, %d -> %d: %q", m.world, d.Time.Sub(noon), d.From, d.Replicas, d.Words())
					}
				})
				if waiting := float64(m.waiting()); !m.Blocked && waiting > m.Rate*(2+m.Batch) {
					t.Errorf("%+v: %d replicas leave %v records waiting", m.world, m.replicas.Desired, waiting)
				}
			}
		})
	}
}

// A pause is followed by a rush of records or by a slow commit, neither of which says anything about the load or the
// members. The queue that it leaves may get the next count, and no more.
func TestRateRidesOutHiccups(t *testing.T) {
	for name, pause := range map[string]func(m *model, next *decide.Tick, seconds float64){
		"broker":        func(m *model, _ *decide.Tick, seconds float64) { m.Freeze = seconds },
		"slow catch-up": func(m *model, _ *decide.Tick, seconds float64) { m.Freeze, m.Haste = seconds, 2+seconds },
		"members":       func(m *model, _ *decide.Tick, seconds float64) { m.Lapse = seconds },
		"broker and read": func(m *model, next *decide.Tick, seconds float64) {
			m.Freeze, next.At = seconds, next.At.Add(time.Duration(0.8*seconds*float64(time.Second)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 0))
			for range 4 * *samples {
				held, needed := 3+random.IntN(3), 2+random.IntN(4)
				m := model{world: world{Partitions: held * needed, Capacity: 20 + 200*random.Float64(), Commit: 0.5 + 3*random.Float64()}}
				m.Rate = m.Capacity * (0.82 + 0.11*random.Float64()) * float64(needed)
				s := rateSettings(t, "kafka: {offsetResetPolicy: earliest}")
				state := decide.NewState(s, noon)
				m.play(s, state, 2*time.Minute, func(*decide.Decision) {})
				next := (m.Partitions + held - 2) / (held - 1)
				most := max(m.replicas.Desired, next)
				for until := 150 * time.Second; until < 5*time.Minute; until += time.Duration(20_000+random.IntN(20_000)) * time.Millisecond {
					seconds := 0.2 + 2*random.Float64()
					pause(&m, &state.Next, seconds)
					m.play(s, state, until, func(d *decide.Decision) {
						if d.Replicas < needed || d.Replicas > most {
							t.Fatalf("%+v: at %v, after a pause of %.1f s, %d -> %d: %q", m.world, d.Time.Sub(noon), seconds, d.From, d.Replicas, d.Words())
						}
					})
				}
			}
		})
	}
}

// A fall is doubted at first, since it may be a pause. That must end however long a measurement takes to gather.
func TestRateBelievesAFallThatLasts(t *testing.T) {
	for _, capacity := range []float64{1, 3, 10, 300} {
		for _, commit := range []float64{0.2, 1, 4, 12, 30} {
			m := model{world: world{Partitions: 2, Capacity: capacity, Commit: commit, Rate: 2.5 * capacity}}
			s := rateSettings(t, "kafka: {offsetResetPolicy: earliest}")
			state := decide.NewState(s, noon)
			m.play(s, state, 3*time.Minute, func(*decide.Decision) {})
			m.Capacity /= 2
			m.play(s, state, 5*time.Minute, func(*decide.Decision) {})
			if got := state.Rate.Groups[0].Group.Capacity.Rate; math.Abs(got/m.Capacity-1) > 0.2 {
				t.Errorf("%+v: a member is taken to finish %.2f records a second", m.world, got)
			}
		}
	}
}

func TestRateRefusesByName(t *testing.T) {
	for text, field := range map[string]string{
		`annotations: {lagrig.io/wait: "30"}`:                                                           "lagrig.io/wait",
		`annotations: {lagrig.io/wait: 10ms}`:                                                           "lagrig.io/wait",
		`annotations: {lagrig.io/capacity: "0"}`:                                                        "lagrig.io/capacity",
		`annotations: {lagrig.io/capacity: "NaN"}`:                                                      "lagrig.io/capacity",
		`annotations: {lagrig.io/capacity: "50/s"}`:                                                     "lagrig.io/capacity",
		`{triggers: [{type: kafka, name: a}], advanced: {scalingModifiers: {formula: a, target: "1"}}}`: "scalingModifiers",
	} {
		if _, err := decide.NewSettings(object(t, text), decide.Options{Policy: decide.Rate}); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%s gives %v, which does not name %s", text, err, field)
		}
	}
}

func TestRateAtRest(t *testing.T) {
	expired := lags(500, 500)
	for i := range expired.Partitions {
		expired.Partitions[i].Start = expired.Partitions[i].End
	}
	const earliest = "kafka: {offsetResetPolicy: earliest}"
	for name, c := range map[string]struct {
		object  string
		reading decide.Reading
		want    int
	}{
		"one record":                     {earliest, lags(0, 1, 0), 1},
		"lag that retention has deleted": {earliest, expired, 0},
		"a commit past the end":          {earliest, lags(-50, 1), 1},
		"no commit and no record":        {earliest, uncommitted(3, 0), 0},
		"no commit and records":          {earliest, uncommitted(3, 70), 3},
		"no commit, under latest":        {"", uncommitted(3, 70), 1},
		"no commit, and allowed to rest": {"kafka: {scaleToZeroOnInvalidOffset: true}", uncommitted(3, 70), 0},
		"partitionLimitation":            {"kafka: {partitionLimitation: 0-1}", lags(9, 9, 9, 9), 2},
		"two triggers on one topic":      {"triggers: [{type: kafka}, {type: kafka}]", lags(9, 9), 2},
		"two topics of one group":        {"triggers: [{type: kafka, metadata: {topic: other}}, {type: kafka}]", lags(9, 9), 4},
		"paused at a count":              {`annotations: {autoscaling.keda.sh/paused-replicas: "7"}`, lags(9), 7},
		"paused-scale-out":               {`annotations: {autoscaling.keda.sh/paused-scale-out: "true"}`, lags(9), 0},
		"force-activation":               {`annotations: {autoscaling.keda.sh/force-activation: "true"}`, lags(0), 1},
		"no Kafka trigger": {
			`triggers: [{type: cron, metadata: {timezone: UTC, start: 0 9 * * *, end: 0 17 * * *, desiredReplicas: "3"}}]`, decide.Reading{}, 3,
		},
	} {
		s := rateSettings(t, c.object)
		state, replicas := decide.NewState(s, noon), 0
		for state.Next.At.Before(noon.Add(20 * time.Second)) {
			seen := decide.Observation{Time: state.Next.At, Cause: state.Next.Cause, Replicas: decide.Replicas{Desired: replicas, Current: replicas}}
			seen.Triggers = slices.Repeat([]decide.Reading{c.reading}, len(s.Triggers))
			replicas = decide.Step(s, state, &seen).Replicas
		}
		if replicas != c.want {
			t.Errorf("%s: the count is %d, not %d", name, replicas, c.want)
		}
	}
}

// A replica that a surge overruns seems slower than it is. Taken for its capacity, that would hold spare replicas for an hour.
func TestRateSettlesAfterASurgeAtAnyPhase(t *testing.T) {
	for _, consumer := range []world{{Commit: 1}, {Commit: 1, Fetch: 40}, {Commit: 2}, {Commit: 5}, {Commit: 5, Fetch: 40}} {
		for phase := range 20 {
			for _, start := range []float64{2, 2.5, 3, 3.5} {
				m, s := model{world: consumer}, rateSettings(t, "{minReplicaCount: 1, kafka: {offsetResetPolicy: earliest}}")
				m.Partitions, m.Capacity, m.Start = 12, 50, start
				state := decide.NewState(s, noon)
				// A producer that is starting up seems to change its rate more than once.
				until := 10*time.Second + time.Duration(phase)*decide.LookInterval
				for _, m.Rate = range []float64{0, 140, 60, 220} {
					m.play(s, state, until, func(*decide.Decision) {})
					until += 2 * decide.LookInterval
				}
				m.Rate = 140
				m.play(s, state, 100*time.Second, func(*decide.Decision) {})
				if count := m.replicas.Desired; count < 3 || count > 4 {
					t.Errorf("%+v, phase %d: %d replicas, where 3 are needed", m.world, phase, count)
				}
			}
		}
	}
}
