package kind

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/engine"
	"github.com/lagrig/lagrig/kind/internal/cache"
	"github.com/lagrig/lagrig/kind/internal/step"
	"github.com/lagrig/lagrig/kind/prereq"
	"github.com/lagrig/lagrig/kind/recipe"
	"github.com/lagrig/lagrig/kind/sandbox"
)

// machine is this machine, with the choices that hold for all that is set up on it.
type machine struct {
	Options
	log    *step.Log
	engine engine.Engine
}

func newMachine(options Options) (*machine, error) {
	options, err := options.withDefaults()
	options.FromPackages = options.FromPackages || sandbox.Inside()
	return &machine{Options: options, log: step.NewLog(options.Progress)}, err
}

// connect finds the machine's container engine.
func connect(ctx context.Context, options Options) (*machine, error) {
	m, err := newMachine(options)
	if err != nil {
		return nil, err
	}
	needed, err := sandbox.Needed(ctx)
	if err != nil {
		return nil, err
	}
	if needed && !sandbox.Inside() {
		return nil, errors.New("containers on this machine run in a sandbox: run 'lagrig kind prepare --install' once, " +
			"then put 'lagrig kind exec --' before this command")
	}
	m.engine, err = engine.Detect(ctx)
	if err == nil || exit.CodeOf(err) == exit.BadInput || len(prereq.Missing(podman)) == 0 {
		return m, err
	}
	if missing := m.provide(ctx, []prereq.Program{podman}); missing != nil {
		return nil, fmt.Errorf("%w\n%w", err, missing)
	}
	m.engine, err = engine.Detect(ctx)
	return m, err
}

// provide installs the programs that are missing if it may, and names them otherwise.
func (m *machine) provide(ctx context.Context, programs []prereq.Program) error {
	packaged := slices.DeleteFunc(prereq.Missing(programs...), func(p prereq.Program) bool { return len(p.Debian) == 0 })
	if m.Install && prereq.CanInstall() && len(packaged) > 0 {
		err := cache.Locked(ctx, m.log, "prerequisites", func() error {
			return m.log.Run("install prerequisites", func() error { return prereq.Install(ctx, packaged...) })
		})
		if err != nil {
			return err
		}
	}
	return prereq.Check(programs...)
}

func (m *machine) build(ctx context.Context, r recipe.Recipe) (string, error) {
	if !sandbox.Inside() { // Inside, Build explains that it is too late.
		if err := m.provide(ctx, r.Needs()); err != nil {
			return "", err
		}
	}
	return r.Build(ctx, m.log)
}
