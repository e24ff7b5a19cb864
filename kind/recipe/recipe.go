// Package recipe builds images and programs from packages, for machines that cannot pull images. A recipe is an
// embedded shell script. Its products are cached under a hash of all that goes into them.
package recipe

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/kind/image"
	"github.com/lagrig/lagrig/kind/internal/cache"
	"github.com/lagrig/lagrig/kind/internal/command"
	"github.com/lagrig/lagrig/kind/internal/step"
	"github.com/lagrig/lagrig/kind/prereq"
	"github.com/lagrig/lagrig/kind/sandbox"
	"github.com/lagrig/lagrig/kind/tools"
)

//go:embed scripts
var scripts embed.FS

// Recipe makes a folder of products.
type Recipe struct {
	name     string   // Its script is NAME.sh.
	files    []string // What else it reads from scripts/.
	module   string   // The tool module that it builds, if any.
	settings []string // NAME=value, for its environment.
	parts    []Recipe // Built first; each one's folder is in its environment as $NAME.
	programs []prereq.Program
	asRoot   bool
}

// Image is the name of the image in the recipe's image.tar. It changes whenever the recipe does.
func (r Recipe) Image() string { return image.LocalRegistry + "/" + r.name + ":" + r.hash() }

// Needs lists the programs that Build would run, which are none once the products are cached.
func (r Recipe) Needs() []prereq.Program {
	if _, built := r.Cached(); built {
		return nil
	}
	needs := slices.Clone(r.programs)
	for _, part := range r.parts {
		needs = append(needs, part.Needs()...)
	}
	return needs
}

// Cached returns the folder of products, and whether they have been built.
func (r Recipe) Cached() (dir string, built bool) {
	products, err := cache.Dir("products")
	if err != nil {
		return "", false
	}
	dir = filepath.Join(products, r.name+"-"+r.hash())
	_, err = os.Stat(dir)
	return dir, err == nil
}

// Build returns the folder of products, and makes them first unless they are cached.
func (r Recipe) Build(ctx context.Context, log *step.Log) (string, error) {
	dir, built := r.Cached()
	if built {
		return dir, nil
	}
	if err := r.checkMachine(); err != nil {
		return "", fmt.Errorf("build %s from packages: %w", r.name, err)
	}
	parts, err := r.buildParts(ctx, log)
	if err != nil {
		return "", err
	}
	return dir, cache.Locked(ctx, log, r.name, func() error {
		if _, built := r.Cached(); built {
			return nil
		}
		return log.Run("build "+r.name+" from packages", func() error { return r.run(ctx, dir, parts) })
	})
}

func (r Recipe) checkMachine() error {
	switch {
	case sandbox.Inside():
		return errors.New("the sandbox has no network: first run 'lagrig kind prepare' outside it, or 'lagrig kind prepare keda' for KEDA")
	case r.asRoot && (runtime.GOOS != "linux" || os.Geteuid() != 0):
		return fmt.Errorf("this needs root on Linux, and is user %d on %s", os.Geteuid(), runtime.GOOS)
	}
	return prereq.Check(r.Needs()...)
}

// buildParts builds concurrently, and returns the settings that name the parts' folders.
func (r Recipe) buildParts(ctx context.Context, log *step.Log) ([]string, error) {
	settings := make([]string, len(r.parts))
	group, ctx := errgroup.WithContext(ctx)
	for i, part := range r.parts {
		group.Go(func() error {
			dir, err := part.Build(ctx, log)
			settings[i] = strings.ToUpper(strings.ReplaceAll(part.name, "-", "_")) + "=" + dir
			return err
		})
	}
	return settings, group.Wait()
}

// run runs the script in a scratch folder. Products appear in dir all at once, so a killed run leaves no half of them.
func (r Recipe) run(ctx context.Context, dir string, parts []string) error {
	downloads, err := cache.Dir("downloads")
	if err != nil {
		return err
	}
	scratches, err := cache.Dir("scratch")
	if err != nil {
		return err
	}
	scratch := filepath.Join(scratches, r.name)
	out := filepath.Join(scratch, "out")
	if err := removeScratch(ctx, scratch); err != nil {
		return err
	}
	if err := r.unpack(scratch); err != nil {
		return err
	}

	cmd := exec.CommandContext(ctx, "bash", r.name+".sh")
	cmd.Dir = scratch
	cmd.Env = slices.Concat(cmd.Environ(), r.settings, parts,
		[]string{"OUT=" + out, "DOWNLOADS=" + downloads, "IMAGE=" + r.Image(), "GOARCH=" + runtime.GOARCH})
	// The signal goes to the script's whole group, and is one that lets debootstrap undo its mounts.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	if _, err := command.Run(cmd); err != nil {
		return err
	}
	if err := os.Rename(out, dir); err != nil {
		return err
	}
	return removeScratch(ctx, scratch)
}

// removeScratch is not os.RemoveAll, which would descend into what a killed debootstrap left mounted.
func removeScratch(ctx context.Context, scratch string) error {
	if runtime.GOOS != "linux" {
		return os.RemoveAll(scratch)
	}
	const unmountAndRemove = `awk -v dir="$1/" 'index($2, dir) == 1 { print $2 }' /proc/mounts | sort -r | xargs -r umount --lazy &&
		rm -rf --one-file-system "$1"`
	_, err := command.Output(ctx, "sh", "-c", unmountAndRemove, "sh", scratch)
	return err
}

type input struct {
	path    string
	content []byte
}

// inputs returns the files that the script reads, in a fixed order.
func (r Recipe) inputs() []input {
	var found []input
	add := func(fsys fs.FS, root string) {
		err := fs.WalkDir(fsys, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(fsys, path)
			found = append(found, input{strings.TrimPrefix(path, "scripts/"), content})
			return err
		})
		if err != nil {
			panic(err) // The recipe names a file that is not embedded.
		}
	}
	for _, name := range append([]string{"lib.sh", r.name + ".sh"}, r.files...) {
		add(scripts, "scripts/"+name)
	}
	if r.module != "" {
		add(tools.Modules, r.module+".mod")
		add(tools.Modules, r.module+".sum")
	}
	return found
}

func (r Recipe) unpack(scratch string) error {
	for _, in := range r.inputs() {
		path := filepath.Join(scratch, in.path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, in.content, 0o644); err != nil {
			return err
		}
	}
	return os.Mkdir(filepath.Join(scratch, "out"), 0o755)
}

func (r Recipe) hash() string {
	sum := sha256.New()
	fmt.Fprintln(sum, runtime.GOARCH, r.settings)
	for _, in := range r.inputs() {
		fmt.Fprintf(sum, "%s %d\n%s", in.path, len(in.content), in.content)
	}
	for _, part := range r.parts {
		fmt.Fprintln(sum, part.hash())
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
}
