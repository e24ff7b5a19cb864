//go:build integration

package matchers_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Within this module the example could lean on internal packages or on go.mod's own directives, so it is also run from outside.
func TestExampleSpecsPassInAModuleOfTheirOwn(t *testing.T) {
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	module := t.TempDir()
	if err := os.CopyFS(module, os.DirFS(filepath.Join(repository, "examples", "specs"))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(module)
	goTool := func(args ...string) string {
		output, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
		if err != nil {
			t.Fatalf("go %s: %v\n%s", args, err, output)
		}
		return string(output)
	}

	// This machine may be offline, so the module starts with the versions and sums of what is already downloaded.
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(repository, name))
		if err == nil {
			err = os.WriteFile(name, text, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	const lagrig = "github.com/lagrig/lagrig"
	goTool("mod", "edit", "-module", "example.com/checkout", "-require", lagrig+"@v0.0.0", "-replace", lagrig+"="+repository)
	if output := goTool("test", "-vet=off", "-v", "."); !strings.Contains(output, "Ran 2 of 2 Specs") {
		t.Errorf("not every spec ran:\n%s", output)
	}
	if strings.Contains(goTool("list", "-deps", "-test", "."), "k8s.io/client-go") {
		t.Error("a spec in the simulator compiles client-go")
	}
}
