package kind

import (
	"context"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/lagrig/lagrig/internal/exit"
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

func needsOf(builds []recipe.Recipe) []prereq.Program {
	var needs []prereq.Program
	for _, r := range builds {
		needs = append(needs, r.Needs()...)
	}
	return needs
}
