package kind

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/lagrig/lagrig/internal/kraft"
	"github.com/lagrig/lagrig/kind/image"
	"github.com/lagrig/lagrig/kind/node"
	"github.com/lagrig/lagrig/kind/recipe"
)

// source is the two ways to an image.
type source struct {
	official string
	// alias is the name under which the official image is used, if not its own.
	alias  string
	recipe recipe.Recipe
}

var (
	nodeSource = source{
		official: "docker.io/kindest/node@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48",
		alias:    node.Repository + ":v" + recipe.KubernetesVersion,
		recipe:   recipe.Node,
	}
	kafkaSource = source{official: kraft.OfficialImage, recipe: recipe.Kafka}
)

// kedaPrograms are KEDA's operator and adapter, in that order.
var kedaPrograms = [2]struct{ name, official string }{
	{"keda", "ghcr.io/kedacore/keda:" + recipe.KEDAVersion},
	{"keda-adapter", "ghcr.io/kedacore/keda-metrics-apiserver:" + recipe.KEDAVersion},
}

// archive is an image on its way into a node. Writing it is dear, and is skipped if the node has the name already.
type archive struct {
	ref   string
	write func(io.Writer) error
}

func archiveOf(img image.Image) archive {
	return archive{img.Ref(image.LocalRegistry), img.WriteArchive}
}

// pull puts an official image into the engine's store, and reports whether it is there to be used. A failure is
// only logged, because the caller can build instead.
func (m *machine) pull(ctx context.Context, ref string) bool {
	if m.FromPackages {
		return false
	}
	if m.engine.Has(ctx, ref) {
		return true
	}
	err := m.log.Run("pull "+ref, func() error { _, err := m.engine.Run(ctx, "pull", "--quiet", ref); return err })
	if err != nil && ctx.Err() == nil {
		m.log.Printf("building from packages, because this failed: %v", err)
	}
	return err == nil
}

// engineImage puts an image into the engine's store, and returns its name there.
func (m *machine) engineImage(ctx context.Context, s source) (string, error) {
	if m.pull(ctx, s.official) {
		if s.alias == "" {
			return s.official, nil
		}
		_, err := m.engine.Run(ctx, "tag", s.official, s.alias)
		return s.alias, err
	}
	ref := s.recipe.Image()
	if m.engine.Has(ctx, ref) {
		return ref, nil
	}
	dir, err := m.build(ctx, s.recipe)
	if err != nil {
		return "", err
	}
	return ref, m.log.Run("load "+ref+" into "+string(m.engine), func() error {
		_, err := m.engine.Run(ctx, "load", "--quiet", "--input", filepath.Join(dir, "image.tar"))
		return err
	})
}

// stored returns an image of the engine's store. It is rewritten on the way, because what Docker saves may list
// platforms whose layers it lacks, which containerd refuses.
func (m *machine) stored(ctx context.Context, name, ref string) (archive, error) {
	id, err := m.engine.ImageID(ctx, ref)
	if err != nil {
		return archive{}, err
	}
	renamed := image.Image{Name: name, Tag: fmt.Sprintf("%.12s", id)}
	return archive{renamed.Ref(image.LocalRegistry), func(w io.Writer) error {
		dir, err := os.MkdirTemp("", "lagrig-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		path := filepath.Join(dir, "image.tar")
		if err := m.engine.Save(ctx, id, path); err != nil {
			return err
		}
		img, err := image.FromArchive(name, path)
		if err != nil {
			return err
		}
		img.Tag = renamed.Tag
		return img.WriteArchive(w)
	}}, nil
}

func (m *machine) kafkaArchive(ctx context.Context) (archive, error) {
	if m.pull(ctx, kafkaSource.official) {
		return m.stored(ctx, "apache-kafka", kafkaSource.official)
	}
	dir, err := m.build(ctx, recipe.Kafka)
	return archive{recipe.Kafka.Image(), func(w io.Writer) error {
		file, err := os.Open(filepath.Join(dir, "image.tar"))
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}}, err
}

func (m *machine) kedaArchives(ctx context.Context) (archives [2]archive, err error) {
	if m.pull(ctx, kedaPrograms[0].official) && m.pull(ctx, kedaPrograms[1].official) {
		for i, p := range kedaPrograms {
			if archives[i], err = m.stored(ctx, p.name, p.official); err != nil {
				break
			}
		}
		return archives, err
	}
	dir, err := m.build(ctx, recipe.KEDA)
	if err != nil {
		return archives, err
	}
	for i, p := range kedaPrograms {
		img, err := image.FromBinary(filepath.Join(dir, p.name))
		if err != nil {
			return archives, err
		}
		archives[i] = archiveOf(img)
	}
	return archives, nil
}
