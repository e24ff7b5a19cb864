package image_test

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/lagrig/lagrig/kind/image"
)

// program returns the headers of an executable with one segment, followed by body.
func program(machine elf.Machine, segment elf.ProgType, body string) []byte {
	header := elf.Header64{Type: uint16(elf.ET_EXEC), Machine: uint16(machine), Version: 1, Phoff: 64, Phentsize: 56, Phnum: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	content, _ := binary.Append(nil, binary.LittleEndian, header)
	content, _ = binary.Append(content, binary.LittleEndian, elf.Prog64{Type: uint32(segment)})
	return append(content, body...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, file string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), file)
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestProgramSurvivesAnArchiveAndARegistry(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	content := program(elf.EM_AARCH64, elf.PT_LOAD, "code")
	var archive bytes.Buffer
	if err := must(image.FromBinary(write(t, "worker", content))).WriteArchive(&archive); err != nil {
		t.Fatal(err)
	}
	saved := must(image.FromArchive("app", write(t, "app.tar", archive.Bytes())))
	ref := must(saved.Push(t.Context(), server.Listener.Addr().String()+"/team/"))

	pushed := must(remote.Image(must(name.ParseReference(ref))))
	config := must(pushed.ConfigFile())
	if config.Architecture != "arm64" || config.Config.User != "65532:65532" || !slices.Equal(config.Config.Entrypoint, []string{"/worker"}) {
		t.Errorf("config: %+v", config)
	}
	files := tar.NewReader(mutate.Extract(pushed))
	if header := must(files.Next()); header.Name != "worker" || header.Mode != 0o755 || !bytes.Equal(must(io.ReadAll(files)), content) {
		t.Errorf("the first file is not the program: %+v", header)
	}
}

func TestTagFollowsContentAlone(t *testing.T) {
	tag := func(body string) string {
		return must(image.FromBinary(write(t, "worker", program(elf.EM_X86_64, elf.PT_LOAD, body)))).Tag
	}
	if first, again, other := tag("a"), tag("a"), tag("b"); first != again || first == other {
		t.Errorf("tags %s, %s and %s: want only the first two equal", first, again, other)
	}
}

func TestProgramThatCannotRunAloneIsRefused(t *testing.T) {
	for want, content := range map[string][]byte{
		"not a Linux program": []byte("#!/bin/sh\necho this is a script\n"),
		"dynamically linked":  program(elf.EM_X86_64, elf.PT_INTERP, ""),
		"not amd64 or arm64":  program(elf.EM_RISCV, elf.PT_LOAD, ""),
	} {
		path := write(t, "worker", content)
		if _, err := image.FromBinary(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want the path and %q", err, want)
		}
	}
}
