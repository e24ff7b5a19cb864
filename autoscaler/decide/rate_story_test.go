package decide_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/decide"
)

// scene is a stretch of a story: what changes in the world at its start, and what must hold by its end.
type scene struct {
	Until time.Duration
	World yaml.Node
	// Always bounds the count throughout, and Ends at the end.
	Always, Ends []int
	// Changes is the most times that the count may change.
	Changes *int
	// Says is a rule that some reason must name.
	Says decide.Rule
}

// TestRateStories plays each file in testdata/rate: an object, scenes with their claims, and the changes of the count
// that they lead to. Every story starts at zero, with 12 partitions and members that finish 100 records a second and
// commit every second.
func TestRateStories(t *testing.T) {
	forEachStory(t, "testdata/rate/*.txt", func(t *testing.T, object, script string) string {
		var scenes []scene
		if err := yaml.Unmarshal([]byte(script), &scenes); err != nil {
			t.Fatal(err)
		}
		return enact(t, rateSettings(t, object), scenes)
	})
}

func rateSettings(t failer, text string) *decide.Settings {
	t.Helper()
	s, err := decide.NewSettings(object(t, text), decide.Options{Policy: decide.Rate})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

func enact(t *testing.T, s *decide.Settings, scenes []scene) string {
	var told strings.Builder
	m, state := model{world: world{Partitions: 12, Capacity: 100, Commit: 1}}, decide.NewState(s, noon)
	for _, scene := range scenes {
		if err := scene.World.Decode(&m.world); err != nil {
			t.Fatal(err)
		}
		if m.Restart {
			m.Restart, state = false, roundTrip(t, new(state.Durable()))
			state.Recover(s, noon.Add(time.Duration(m.now+5)*time.Second), true)
		}
		least, most, changes, said := s.Max, 0, 0, scene.Says == ""
		m.play(s, state, scene.Until, func(d *decide.Decision) {
			least, most = min(least, d.Replicas), max(most, d.Replicas)
			for _, reason := range d.Reasons {
				said = said || reason.Rule == scene.Says
			}
			if d.Replicas != d.From {
				changes++
				fmt.Fprintf(&told, "%v %d -> %d %s\n    %s\n", d.Time.Sub(noon), d.From, d.Replicas, d.Rule, strings.Join(d.Words(), "\n    "))
			}
		})
		if b := scene.Always; b != nil && (least < b[0] || most > b[1]) {
			t.Errorf("until %v the count went from %d to %d, outside %v", scene.Until, least, most, b)
		}
		if b, count := scene.Ends, m.replicas.Desired; b != nil && (count < b[0] || count > b[1]) {
			t.Errorf("at %v the count is %d, outside %v", scene.Until, count, b)
		}
		if scene.Changes != nil && changes > *scene.Changes {
			t.Errorf("until %v the count changed %d times, more than %d", scene.Until, changes, *scene.Changes)
		}
		if !said {
			t.Errorf("until %v no reason names %s", scene.Until, scene.Says)
		}
	}
	return told.String()
}
