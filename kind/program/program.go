// Package program finds or builds the static Linux binaries that lagrig runs as pods.
package program

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/image"
	"github.com/lagrig/lagrig/kind/internal/cache"
	"github.com/lagrig/lagrig/kind/internal/command"
	"github.com/lagrig/lagrig/kind/internal/step"
)

const module = "github.com/lagrig/lagrig"

// Name is a program in cmd/.
type Name string

// The programs that run as pods.
const (
	Worker     Name = "worker"
	Autoscaler Name = "lag-autoscaler"
	Loadgen    Name = "loadgen"
	// Lagrig is the agent that plays a run inside the user's own cluster.
	Lagrig Name = "lagrig"
)

// Image returns the program's image. The binary comes from the folder binaries if that is not empty, else from
// libexec/ beside this executable, else from a build of the checkout that holds the working directory.
func (n Name) Image(ctx context.Context, binaries string, progress io.Writer) (image.Image, error) {
	if binaries != "" {
		img, err := image.FromBinary(filepath.Join(binaries, string(n)))
		return img, exit.BadInput.Wrap(err)
	}
	if path, ok := n.installed(); ok {
		return image.FromBinary(path)
	}
	return n.build(ctx, step.NewLog(progress))
}

func (n Name) installed() (path string, ok bool) {
	executable, err := os.Executable()
	if err == nil {
		executable, err = filepath.EvalSymlinks(executable)
	}
	if err != nil {
		return "", false
	}
	path = filepath.Join(filepath.Dir(executable), "libexec", string(n))
	_, err = os.Stat(path)
	return path, err == nil
}

// build keeps each checkout's binaries apart, and in place, so that go skips the link when nothing has changed.
func (n Name) build(ctx context.Context, log *step.Log) (img image.Image, err error) {
	checkout, err := findCheckout(ctx)
	if err != nil {
		return img, fmt.Errorf("%s: %w", n, err)
	}
	key := fmt.Sprintf("%.6x", sha256.Sum256([]byte(checkout)))
	dir, err := cache.Dir("programs", key)
	if err != nil {
		return img, err
	}
	path := filepath.Join(dir, string(n))
	err = cache.Locked(ctx, log, string(n)+"-"+key, func() error {
		return log.Run("build "+string(n), func() error {
			// A commit alone must not change the image, and a profile-guided build would add minutes to a first run.
			_, err := runGo(ctx, checkout, "build", "-buildvcs=false", "-pgo=off", "-ldflags=-s -w", "-o", path, "./cmd/"+string(n))
			if err != nil {
				return err
			}
			img, err = image.FromBinary(path)
			return err
		})
	})
	return img, err
}

// DownloadModules fetches what building the programs will need, if they are to be built from a checkout.
func DownloadModules(ctx context.Context, binaries string) error {
	if _, ok := Worker.installed(); ok || binaries != "" {
		return nil
	}
	checkout, err := findCheckout(ctx)
	if errors.Is(err, errNoCheckout) {
		return nil // Not every use of a cluster runs the programs, and Image explains this to those that do.
	}
	_, err = runGo(ctx, checkout, "list", "-deps", "./cmd/...")
	return err
}

var errNoCheckout = errors.New("no libexec/ folder beside this executable, and no lagrig checkout here to build from: " +
	"install with 'make install' or from a release archive, or name a folder of binaries with --binaries")

func findCheckout(ctx context.Context) (string, error) {
	dir, err := runGo(ctx, "", "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil || dir == "" {
		return "", errNoCheckout
	}
	return dir, nil
}

func runGo(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+runtime.GOARCH)
	return command.Run(cmd)
}
