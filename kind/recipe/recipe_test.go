package recipe

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/kind/internal/fakepath"
	"github.com/lagrig/lagrig/kind/internal/step"
	"github.com/lagrig/lagrig/kind/tools"
)

// withMaven makes a script stand in for the one program that KafkaJars runs.
func withMaven(t *testing.T, script string) {
	t.Helper()
	t.Setenv("LAGRIG_CACHE", t.TempDir())
	t.Setenv("LAGRIG_SANDBOX", "")
	system := os.Getenv("PATH")
	fakepath.Set(t, map[string]string{"mvn": script})
	t.Setenv("PATH", os.Getenv("PATH")+":"+system)
}

func TestConcurrentBuildsRunTheScriptOnce(t *testing.T) {
	withMaven(t, `echo run >>"$DOWNLOADS/runs"; cp "$DOWNLOADS/runs" "$OUT"`)
	var builds errgroup.Group
	for range 4 {
		builds.Go(func() error { _, err := KafkaJars.Build(t.Context(), step.NewLog(nil)); return err })
	}
	if err := builds.Wait(); err != nil {
		t.Fatal(err)
	}
	dir, _ := KafkaJars.Cached()
	for _, path := range []string{filepath.Join(dir, "runs"), filepath.Join(os.Getenv("LAGRIG_CACHE"), "downloads", "runs")} {
		if runs, err := os.ReadFile(path); string(runs) != "run\n" {
			t.Errorf("%s holds %q (%v), want one run", path, runs, err)
		}
	}
}

func TestFailedBuildIsExplainedAndNotCached(t *testing.T) {
	withMaven(t, `touch "$OUT/half.jar"; echo repository unreachable; exit 1`)
	if _, err := KafkaJars.Build(t.Context(), step.NewLog(nil)); err == nil || !strings.Contains(err.Error(), "repository unreachable") {
		t.Errorf("got %v, want the script's output", err)
	}
	if _, built := KafkaJars.Cached(); built {
		t.Error("half of the products were cached")
	}
}

func TestImageNameFollowsItsParts(t *testing.T) {
	newer, jars := Kafka, KafkaJars
	jars.settings = []string{"KAFKA_VERSION=9.9.9"}
	newer.parts = []Recipe{jars}
	if newer.Image() == Kafka.Image() {
		t.Errorf("both versions are named %s", Kafka.Image())
	}
}

func TestScriptsParse(t *testing.T) {
	for _, r := range []Recipe{ControlPlane, debian, Node, KafkaJars, Kafka, KEDA, KEDAManifests} {
		dir := t.TempDir()
		if err := r.unpack(dir); err != nil {
			t.Fatal(err)
		}
		if output, err := exec.Command("bash", "-n", filepath.Join(dir, r.name+".sh")).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", r.name, err, output)
		}
	}
}

func TestKEDAModulePinsTheStatedVersion(t *testing.T) {
	module, err := tools.Modules.ReadFile("keda.mod")
	if pin := "github.com/kedacore/keda/v2 v" + KEDAVersion + " "; !strings.Contains(string(module), pin) {
		t.Errorf("keda.mod lacks %q (%v)", pin, err)
	}
}
