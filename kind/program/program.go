// Package program finds or builds the static Linux binaries that lagrig runs as pods.
package program

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/image"
	"github.com/lagrig/lagrig/kind/internal/cache"
	"github.com/lagrig/lagrig/kind/internal/step"
)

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
// libexec/ beside this executable, else from a build of lagrig's source.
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

// build keeps each source's binaries apart, and in place, so that go skips the link when nothing has changed.
func (n Name) build(ctx context.Context, log *step.Log) (img image.Image, err error) {
	source, err := findSource(ctx, mainModule())
	if err != nil {
		return img, fmt.Errorf("%s: %w", n, err)
	}
	key := fmt.Sprintf("%.6x", sha256.Sum256([]byte(source)))
	dir, err := cache.Dir("programs", key)
	if err != nil {
		return img, err
	}
	path := filepath.Join(dir, string(n))
	err = cache.Locked(ctx, log, string(n)+"-"+key, func() error {
		return log.Run("build "+string(n), func() error {
			// A commit alone must not change the image, and a profile-guided build would add minutes to a first run.
			_, err := runGo(ctx, source, "build", "-buildvcs=false", "-pgo=off", "-ldflags=-s -w", "-o", path, "./cmd/"+string(n))
			if err != nil {
				return err
			}
			img, err = image.FromBinary(path)
			return err
		})
	})
	return img, err
}

// DownloadModules fetches what building the programs will need, if they are to be built.
func DownloadModules(ctx context.Context, binaries string) error {
	if _, ok := Worker.installed(); ok || binaries != "" {
		return nil
	}
	source, err := findSource(ctx, mainModule())
	if errors.Is(err, errNoSource) {
		return nil // Not every use of a cluster runs the programs, and Image explains this to those that do.
	} else if err != nil {
		return err
	}
	_, err = runGo(ctx, source, "list", "-deps", "./cmd/...")
	return err
}
