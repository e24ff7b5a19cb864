package kind

import (
	"context"
	"fmt"
	"strings"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/image"
	"github.com/lagrig/lagrig/kind/program"
	"github.com/lagrig/lagrig/kind/sandbox"
)

// LoadProgram puts one of lagrig's programs into the node, unless it is there already, and returns the image's name
// for a pod with imagePullPolicy Never. The program is the image's entry point, and runs as user 65532.
func (c *Cluster) LoadProgram(ctx context.Context, name program.Name) (string, error) {
	img, err := name.Image(ctx, c.machine.Binaries, c.machine.Progress)
	if err != nil {
		return "", err
	}
	return c.load(ctx, archiveOf(img))
}

// LoadImage puts a user's image into the node, and returns its name there for a pod with imagePullPolicy Never. That
// name changes with the content, so runs of two builds under one tag do not disturb each other. The image is one in
// the engine's store, or a .tar file that "docker save" wrote. It is never pulled.
func (c *Cluster) LoadImage(ctx context.Context, refOrFile string) (string, error) {
	a, err := c.machine.userArchive(ctx, refOrFile)
	if err != nil {
		return "", exit.BadInput.Wrap(err)
	}
	return c.load(ctx, a)
}

func (m *machine) userArchive(ctx context.Context, ref string) (archive, error) {
	const name = "app"
	if strings.HasSuffix(ref, ".tar") {
		img, err := image.FromArchive(name, ref)
		return archiveOf(img), err
	}
	if m.engine.Has(ctx, ref) {
		return m.stored(ctx, name, ref)
	}
	engine := string(m.engine)
	if sandbox.Inside() {
		engine = "lagrig kind exec -- " + engine
	}
	return archive{}, fmt.Errorf(
		"image %q is not among those that '%s images' lists: build or load it there, or name a .tar file from 'docker save'", ref, engine)
}

// load returns the image's name only once the node has it, so a caller may remember the name as proof.
func (c *Cluster) load(ctx context.Context, a archive) (string, error) {
	err := c.locked(ctx, "images", func() error {
		if has, err := c.node.HasImage(ctx, a.ref); has || err != nil {
			return err
		}
		return c.machine.log.Run("load "+a.ref, func() error { return c.node.LoadImage(a.write) })
	})
	if err != nil {
		return "", err
	}
	return a.ref, nil
}
