package kind

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/image"
	"github.com/lagrig/lagrig/kind/program"
	"github.com/lagrig/lagrig/kind/recipe"
	"github.com/lagrig/lagrig/kind/sandbox"
)

// LoadProgram puts one of lagrig's programs into the node, unless it is there already, and returns the image's name
// for a pod with imagePullPolicy Never. The program is the image's entry point, and runs as user 65532.
func (c *Cluster) LoadProgram(ctx context.Context, name program.Name) (string, error) {
	img, err := name.Image(ctx, c.machine.Binaries, c.machine.Progress)
	if err != nil {
		return "", err
	}
	return c.load(ctx, img)
}

// LoadImage puts a user's image into the node, and returns its name there for a pod with imagePullPolicy Never. That
// name changes with the content, so runs of two builds under one tag do not disturb each other. The image is one in
// the engine's store, or a .tar file that "docker save" wrote. It is never pulled.
func (c *Cluster) LoadImage(ctx context.Context, refOrFile string) (string, error) {
	img, err := c.machine.userImage(ctx, refOrFile)
	if err != nil {
		return "", err
	}
	return c.load(ctx, img)
}

func (m *machine) userImage(ctx context.Context, ref string) (image.Image, error) {
	const name = "app"
	if strings.HasSuffix(ref, ".tar") {
		img, err := image.FromArchive(name, ref)
		return img, exit.BadInput.Wrap(err)
	}
	if m.engine.Has(ctx, ref) {
		return m.saved(ctx, name, ref)
	}
	engine := string(m.engine)
	if sandbox.Inside() {
		engine = "lagrig kind exec -- " + engine
	}
	return image.Image{}, exit.BadInput.Errorf(
		"image %q is not among those that '%s images' lists: build or load it there, or name a .tar file from 'docker save'", ref, engine)
}

func (c *Cluster) load(ctx context.Context, img image.Image) (string, error) {
	return c.loadArchive(ctx, img.Ref(image.LocalRegistry), img.WriteArchive)
}

func (c *Cluster) loadArchive(ctx context.Context, ref string, write func(io.Writer) error) (string, error) {
	return ref, c.locked(ctx, "images", func() error {
		if has, err := c.node.HasImage(ctx, ref); has || err != nil {
			return err
		}
		return c.machine.log.Run("load "+ref, func() error { return c.node.LoadImage(write) })
	})
}

func (c *Cluster) loadKafka(ctx context.Context) (string, error) {
	if c.machine.pull(ctx, kafkaSource.official) {
		img, err := c.machine.saved(ctx, "apache-kafka", kafkaSource.official)
		if err != nil {
			return "", err
		}
		return c.load(ctx, img)
	}
	dir, err := c.machine.build(ctx, recipe.Kafka)
	if err != nil {
		return "", err
	}
	archive, err := os.Open(filepath.Join(dir, "image.tar"))
	if err != nil {
		return "", err
	}
	defer archive.Close()
	return c.loadArchive(ctx, recipe.Kafka.Image(), func(w io.Writer) error { _, err := io.Copy(w, archive); return err })
}
