package kind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/engine"
	"github.com/lagrig/lagrig/kind/internal/cache"
	"github.com/lagrig/lagrig/kind/internal/step"
	"github.com/lagrig/lagrig/kind/prereq"
	"github.com/lagrig/lagrig/kind/program"
	"github.com/lagrig/lagrig/kind/recipe"
	"github.com/lagrig/lagrig/kind/sandbox"
)

// Part is something that is downloaded or built once, and then cached.
type Part string

// The parts. The last two serve tests and benchmarks that run outside a cluster.
const (
	NodeImage    Part = "node"
	KafkaImage   Part = "kafka"
	KEDAImages   Part = "keda"
	KafkaJars    Part = "kafka-jars"
	ControlPlane Part = "control-plane"
)

// ClusterParts lists what Up needs, and with keda what InstallKEDA needs too.
func ClusterParts(keda bool) []Part {
	if keda {
		return []Part{NodeImage, KafkaImage, KEDAImages}
	}
	return []Part{NodeImage, KafkaImage}
}

var recipes = map[Part][]recipe.Recipe{
	NodeImage:    {recipe.Node},
	KafkaImage:   {recipe.Kafka},
	KEDAImages:   {recipe.KEDA, recipe.KEDAManifests},
	KafkaJars:    {recipe.KafkaJars},
	ControlPlane: {recipe.ControlPlane},
}

var (
	podman       = prereq.Packaged("podman", "podman", "netavark", "aardvark-dns", "catatonit", "runc", "iptables")
	sandboxNeeds = []prereq.Program{podman, prereq.Packaged("runc", "runc"), prereq.Packaged("ip", "iproute2")}
)

// Enter readies a process for using a cluster, and is called before any output or other work that must not repeat.
// On most machines it does nothing. On one that needs the [sandbox], it builds the parts while there is still a
// network, and then starts the process's command again inside the sandbox: it does not return, except with an error.
func Enter(ctx context.Context, options Options, parts ...Part) error {
	m, err := newMachine(options)
	if err != nil {
		return err
	}
	if needed, err := sandbox.Needed(ctx); !needed || sandbox.Inside() {
		return err
	}
	var builds []recipe.Recipe
	for _, part := range parts {
		builds = append(builds, recipes[part]...)
	}
	if err := m.provide(ctx, slices.Concat(sandboxNeeds, needsOf(builds))); err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for _, r := range builds {
		group.Go(func() error { _, err := r.Build(groupCtx, m.log); return err })
	}
	if slices.Contains(parts, NodeImage) {
		group.Go(func() error { return program.DownloadModules(groupCtx, options.Binaries) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	return sandbox.Exec(append([]string{executable}, os.Args[1:]...))
}

// Prepare downloads or builds parts ahead of their use, and puts images into the engine's store. It returns the
// environment variables, by name, through which tests and benchmarks find them.
func Prepare(ctx context.Context, options Options, parts ...Part) (map[string]string, error) {
	m, err := connect(ctx, options)
	if err != nil {
		return nil, err
	}
	env := map[string]string{}
	for _, part := range parts {
		switch part {
		case NodeImage:
			_, err = m.engineImage(ctx, nodeSource)
		case KafkaImage:
			env["LAGRIG_KAFKA_IMAGE"], err = m.engineImage(ctx, kafkaSource)
		case KEDAImages:
			if _, err = m.build(ctx, recipe.KEDAManifests); err == nil {
				_, err = m.kedaArchives(ctx)
			}
		case KafkaJars:
			env["LAGRIG_KAFKA_JARS"], err = m.build(ctx, recipe.KafkaJars)
		case ControlPlane:
			env["KUBEBUILDER_ASSETS"], err = m.build(ctx, recipe.ControlPlane)
		default:
			err = exit.BadInput.Errorf("there is no part %q", part)
		}
		if err != nil {
			return nil, err
		}
	}
	return env, nil
}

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

func needsOf(builds []recipe.Recipe) []prereq.Program {
	var needs []prereq.Program
	for _, r := range builds {
		needs = append(needs, r.Needs()...)
	}
	return needs
}
