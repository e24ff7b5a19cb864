// Package engine drives Docker or Podman, through the command line that they have in common.
package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/internal/command"
)

// Engine is a container engine, named by its command.
type Engine string

// The engines, in order of preference.
const (
	Docker Engine = "docker"
	Podman Engine = "podman"
)

// answerTimeout bounds the wait for a daemon that accepts a connection and then says nothing.
const answerTimeout = time.Minute

// Detect returns the first engine that answers, or the one that $LAGRIG_ENGINE names. A client on PATH proves
// nothing: it may have no daemon behind it.
func Detect(ctx context.Context) (Engine, error) {
	candidates := []Engine{Docker, Podman}
	switch chosen := Engine(os.Getenv("LAGRIG_ENGINE")); chosen {
	case Docker, Podman:
		candidates = []Engine{chosen}
	case "":
	default:
		return "", exit.BadInput.Errorf("LAGRIG_ENGINE is %q: use docker or podman", chosen)
	}
	var silences []error
	for _, e := range candidates {
		err := e.ping(ctx)
		if err == nil {
			return e, nil
		}
		silences = append(silences, err)
	}
	return "", fmt.Errorf("no container engine answers; start Docker or Podman\n%w", errors.Join(silences...))
}

func (e Engine) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	version, err := e.Run(ctx, "--version")
	if err != nil {
		return err
	}
	if !strings.HasPrefix(strings.ToLower(version), string(e)) {
		return fmt.Errorf("%s is an alias of %s", e, version)
	}
	_, err = e.Run(ctx, "ps", "--quiet")
	return err
}

// Run runs the engine's command line and returns what it printed.
func (e Engine) Run(ctx context.Context, args ...string) (string, error) {
	return command.Output(ctx, string(e), args...)
}

// ImageID returns the ID of an image in the engine's store, without the "sha256:". It never pulls.
func (e Engine) ImageID(ctx context.Context, ref string) (string, error) {
	id, err := e.Run(ctx, "image", "inspect", "--format={{.Id}}", "--", ref)
	return strings.TrimPrefix(id, "sha256:"), err
}

// Has reports whether an image is in the engine's store.
func (e Engine) Has(ctx context.Context, ref string) bool {
	_, err := e.ImageID(ctx, ref)
	return err == nil
}

// Save writes an image to a file.
func (e Engine) Save(ctx context.Context, ref, path string) error {
	_, err := e.Run(ctx, "save", "--output", path, "--", ref)
	return err
}
