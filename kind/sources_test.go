package kind

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/engine"
	"github.com/lagrig/lagrig/kind/internal/fakepath"
	"github.com/lagrig/lagrig/kind/node"
)

func clearSettings(t *testing.T) {
	t.Helper()
	t.Setenv("LAGRIG_CACHE", t.TempDir())
	for _, name := range []string{"LAGRIG_IMAGES", "LAGRIG_CLUSTER", "LAGRIG_SANDBOX", "LAGRIG_ENGINE"} {
		t.Setenv(name, "")
	}
}

func TestNodeImageIsPulledOrElseBuilt(t *testing.T) {
	built := nodeSource.recipe.Image()
	for name, tc := range map[string]struct {
		setting, failing string // failing is a pattern of the engine's verbs.
		want, wantVerbs  string
	}{
		"in the store":     {"", "none", nodeSource.alias, "image tag"},
		"pulled":           {"", "image", nodeSource.alias, "image pull tag"},
		"pull fails":       {"", "image|pull", built, "image pull image load"},
		"forced":           {"packages", "image", built, "image load"},
		"forced and there": {"packages", "none", built, "image"},
	} {
		t.Run(name, func(t *testing.T) {
			clearSettings(t)
			t.Setenv("LAGRIG_IMAGES", tc.setting)
			products, _ := nodeSource.recipe.Cached()
			if err := os.Mkdir(products, 0o755); err != nil {
				t.Fatal(err)
			}
			calls := filepath.Join(t.TempDir(), "calls")
			fakepath.Set(t, map[string]string{"docker": `echo "$1" >>'` + calls + `'; case $1 in ` + tc.failing + `) exit 1; esac`})
			m, err := newMachine(Options{})
			if err != nil {
				t.Fatal(err)
			}
			m.engine = engine.Docker

			got, err := m.engineImage(t.Context(), nodeSource)
			log, _ := os.ReadFile(calls)
			if verbs := strings.Join(strings.Fields(string(log)), " "); err != nil || got != tc.want || verbs != tc.wantVerbs {
				t.Errorf("got %s after %q (%v), want %s after %q", got, verbs, err, tc.want, tc.wantVerbs)
			}
		})
	}
}

func TestAnImageThatWasNotLoadedHasNoName(t *testing.T) {
	clearSettings(t)
	fakepath.Set(t, map[string]string{"docker": "exit 1"})
	m, err := newMachine(Options{})
	if err != nil {
		t.Fatal(err)
	}
	c := &Cluster{machine: m, node: node.New(engine.Docker, m.Name)}
	if ref, err := c.load(t.Context(), archive{ref: "worker"}); ref != "" || err == nil {
		t.Errorf("got %q, %v", ref, err)
	}
}

func TestMissingPrerequisitesAreAllNamed(t *testing.T) {
	clearSettings(t)
	fakepath.Set(t, map[string]string{"go": "", "openssl": ""})
	m, err := newMachine(Options{})
	if err != nil {
		t.Fatal(err)
	}
	_, err = m.build(t.Context(), nodeSource.recipe)
	if err == nil || !strings.HasPrefix(err.Error(), "not installed: debootstrap, micromamba\n") {
		t.Errorf("got %v", err)
	}
}

func TestBadSettingsAreBadInput(t *testing.T) {
	for _, setting := range []string{"LAGRIG_CLUSTER=../other", "LAGRIG_CLUSTER=Upper", "LAGRIG_IMAGES=package", "LAGRIG_SANDBOX=yes"} {
		t.Run(setting, func(t *testing.T) {
			clearSettings(t)
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
			if _, err := Up(t.Context(), Options{}); exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), value) {
				t.Errorf("got code %d: %v", exit.CodeOf(err), err)
			}
		})
	}
}

func TestUpOutsideANeededSandboxSaysWhatToDo(t *testing.T) {
	clearSettings(t)
	t.Setenv("LAGRIG_SANDBOX", "on")
	if _, err := Up(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), "lagrig kind exec --") {
		t.Errorf("got %v", err)
	}
}
