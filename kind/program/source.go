package program

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"

	"github.com/lagrig/lagrig/kind/internal/command"
)

const module = "github.com/lagrig/lagrig"

var errNoSource = errors.New("no libexec/ folder beside this executable, and no lagrig checkout here to build from: " +
	"install with 'make install' or from a release archive, or name a folder of binaries with --binaries")

func mainModule() debug.Module {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main
	}
	return debug.Module{}
}

// findSource returns the folder of the version that "go install" fetched for this executable, which alone has a
// checksum. For any other build it is the lagrig that the working directory's module is, or requires.
func findSource(ctx context.Context, main debug.Module) (string, error) {
	if main.Path == module && main.Sum != "" {
		return download(ctx, main.Version)
	}
	dir, err := runGo(ctx, "", "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil || dir == "" {
		return "", errNoSource
	}
	return dir, nil
}

func download(ctx context.Context, version string) (string, error) {
	// Inside a module of the user's, go would write to its go.sum.
	reply, err := runGo(ctx, os.TempDir(), "mod", "download", "-json", module+"@"+version)
	if err != nil {
		return "", err
	}
	var downloaded struct {
		Dir string `json:"Dir"`
	}
	err = json.Unmarshal([]byte(reply), &downloaded)
	return downloaded.Dir, err
}

func runGo(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+runtime.GOARCH)
	return command.Run(cmd)
}
