package kind

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/lagrig/lagrig/internal/kraft"
	"github.com/lagrig/lagrig/kind/image"
	"github.com/lagrig/lagrig/kind/internal/cache"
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
		m.log.Printf("%v\nkind: using a build from packages instead", err)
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

// saved returns an image of the engine's store, by way of a file that is kept in the cache. Nodes get a rewritten
// copy, because what Docker saves may list platforms whose layers it lacks, which containerd refuses.
func (m *machine) saved(ctx context.Context, name, ref string) (image.Image, error) {
	id, err := m.engine.ImageID(ctx, ref)
	if err != nil {
		return image.Image{}, err
	}
	dir, err := cache.Dir("saved")
	if err != nil {
		return image.Image{}, err
	}
	path := filepath.Join(dir, id+".tar")
	err = cache.Locked(ctx, m.log, fmt.Sprintf("image-%.12s", id), func() error {
		if _, err := os.Stat(path); err == nil {
			return nil
		}
		partial := path + ".partial"
		_ = os.Remove(partial) // Podman refuses to overwrite what a killed run left.
		if err := m.engine.Save(ctx, ref, partial); err != nil {
			return err
		}
		return os.Rename(partial, path)
	})
	if err != nil {
		return image.Image{}, err
	}
	return image.FromArchive(name, path)
}

func (m *machine) kedaImages(ctx context.Context) (images [2]image.Image, err error) {
	official := m.pull(ctx, kedaPrograms[0].official) && m.pull(ctx, kedaPrograms[1].official)
	var built string
	if !official {
		if built, err = m.build(ctx, recipe.KEDA); err != nil {
			return images, err
		}
	}
	for i, p := range kedaPrograms {
		if official {
			images[i], err = m.saved(ctx, p.name, p.official)
		} else {
			images[i], err = image.FromBinary(filepath.Join(built, p.name))
		}
		if err != nil {
			return images, err
		}
	}
	return images, nil
}
