// Package image makes container images in process, with no engine and no base image.
package image

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const (
	// LocalRegistry starts the name of every image that is loaded into a node. Nothing is ever pulled from it.
	LocalRegistry = "localhost/lagrig"
	// user is numeric because the kubelet cannot tell that a named user is not root.
	user = "65532:65532"
)

// Image is an image whose tag is known, and whose layers are not read until they are needed.
type Image struct {
	// Name is the last part of the repository. Tag is a hash of the content, so equal tags mean equal images.
	Name, Tag string
	open      func() (v1.Image, error)
}

// Ref is the image's name in a registry, such as LocalRegistry or "registry.example.com/team".
func (i Image) Ref(registry string) string {
	return strings.TrimSuffix(registry, "/") + "/" + i.Name + ":" + i.Tag
}

// FromBinary wraps a static Linux program in an image that holds nothing else. The program is /NAME, is the entry
// point, and runs as a user other than root.
func FromBinary(path string) (Image, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Image{}, err
	}
	arch, err := staticArch(content)
	if err != nil {
		return Image{}, fmt.Errorf("%s: %w; build it with CGO_ENABLED=0 GOOS=linux", path, err)
	}
	program := filepath.Base(path)
	return Image{program, shortHash(content), func() (v1.Image, error) { return wrap(program, arch, content) }}, nil
}

// FromArchive reads the one image in a file that "docker save" or "podman save" wrote.
func FromArchive(imageName, path string) (Image, error) {
	img, err := tarball.ImageFromPath(path, nil)
	if err != nil {
		return Image{}, fmt.Errorf("%s is not a saved image: %w", path, err)
	}
	config, err := img.RawConfigFile() // It holds the hashes of the layers.
	if err != nil {
		return Image{}, err
	}
	return Image{imageName, shortHash(config), func() (v1.Image, error) { return img, nil }}, nil
}

// WriteArchive writes the image as "docker save" would, under its name in LocalRegistry.
func (i Image) WriteArchive(w io.Writer) error {
	tag, img, err := i.resolve(LocalRegistry)
	if err != nil {
		return err
	}
	return tarball.Write(tag, img, w)
}

// Push uploads the image, with the credentials of "docker login" or "podman login", and returns its name there.
func (i Image) Push(ctx context.Context, registry string) (string, error) {
	tag, img, err := i.resolve(registry)
	if err != nil {
		return "", err
	}
	if err := remote.Write(tag, img, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return "", fmt.Errorf("push %s: %w", tag, err)
	}
	return i.Ref(registry), nil
}

func (i Image) resolve(registry string) (name.Tag, v1.Image, error) {
	tag, err := name.NewTag(i.Ref(registry))
	if err != nil {
		return name.Tag{}, nil, err
	}
	img, err := i.open()
	return tag, img, err
}

func shortHash(content []byte) string { return fmt.Sprintf("%.6x", sha256.Sum256(content)) }

var architectures = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}

// staticArch returns the architecture of a program that can run with no other file.
func staticArch(content []byte) (string, error) {
	program, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return "", fmt.Errorf("not a Linux program (%w)", err)
	}
	if slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return "", fmt.Errorf("a dynamically linked %s program", program.Machine)
	}
	arch, ok := architectures[program.Machine]
	if !ok {
		return "", fmt.Errorf("a program for %s, not amd64 or arm64", program.Machine)
	}
	return arch, nil
}

func wrap(program, arch string, content []byte) (v1.Image, error) {
	var files bytes.Buffer
	files.Grow(len(content) + 4096)
	archive := tar.NewWriter(&files)
	if err := archive.WriteHeader(&tar.Header{Name: program, Mode: 0o755, Size: int64(len(content))}); err != nil {
		return nil, err
	}
	if _, err := archive.Write(content); err != nil {
		return nil, err
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: []string{"/" + program}, User: user},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}
