// Package node creates, inspects and deletes the container that is a one-node kind cluster.
package node

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/kind/engine"
	"github.com/lagrig/lagrig/kind/image"
	"github.com/lagrig/lagrig/kind/internal/command"
)

// Repository is the name under which every node image is run, the official one too. It marks a cluster as ours in
// the one place that lasts exactly as long as the cluster does.
const Repository = image.LocalRegistry + "/node"

// Node is the node of a named cluster, which need not exist.
type Node struct {
	engine   engine.Engine
	provider *cluster.Provider
	cluster  string
}

// New names a node.
func New(e engine.Engine, clusterName string) *Node {
	provider := cluster.ProviderWithDocker()
	if e == engine.Podman {
		provider = cluster.ProviderWithPodman()
	}
	return &Node{e, cluster.NewProvider(provider), clusterName}
}

// Name is the name of both the container and the Kubernetes node.
func (n *Node) Name() string { return n.cluster + "-control-plane" }

// Exists reports whether the cluster exists, running or not. One that we did not create is an error.
func (n *Node) Exists(ctx context.Context) (bool, error) {
	containers, err := n.provider.ListNodes(n.cluster)
	if err != nil {
		return false, withOutput(err)
	}
	for _, container := range containers {
		ref, err := n.engine.Run(ctx, "container", "inspect", "--format={{.Config.Image}}", container.String())
		if err != nil {
			return false, err
		}
		if !strings.HasPrefix(ref, Repository+":") {
			return false, exit.BadInput.Errorf("lagrig did not create the kind cluster %q and leaves it alone: "+
				"set LAGRIG_CLUSTER to another name", n.cluster)
		}
	}
	return len(containers) > 0, nil
}

// Alive reports whether the container has processes. Its recorded state would not do: Podman goes on calling a
// container running if its monitor was killed with it.
func (n *Node) Alive(ctx context.Context) bool {
	_, err := n.engine.Run(ctx, "top", n.Name())
	return err == nil
}

// Create starts the cluster from an image in Repository, and publishes each port on a free port of 127.0.0.1.
func (n *Node) Create(ctx context.Context, ref string, ports []int32) error {
	// kind takes no context. Removing the container makes its current step fail.
	removed := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { removed <- n.remove() })
	err := withScratchKubeconfig(func(path string) error {
		return n.provider.Create(n.cluster, cluster.CreateWithV1Alpha4Config(config(ref, ports)), cluster.CreateWithKubeconfigPath(path))
	})
	if !stop() {
		<-removed
		return errors.Join(ctx.Err(), n.remove()) // Again, in case the container did not exist yet.
	}
	return err
}

// Delete removes the cluster if it exists and is ours.
func (n *Node) Delete(ctx context.Context) error {
	if exists, err := n.Exists(ctx); !exists {
		return err
	}
	return n.remove()
}

func (n *Node) remove() error {
	return withScratchKubeconfig(func(path string) error { return n.provider.Delete(n.cluster, path) })
}

// withScratchKubeconfig gives kind a kubeconfig to edit. By default it would take the user's, and on any lasting
// one a killed run could leave a lock file behind.
func withScratchKubeconfig(work func(path string) error) error {
	dir, err := os.MkdirTemp("", "lagrig-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return withOutput(work(filepath.Join(dir, "kubeconfig")))
}

// Kubeconfig returns the administrator's kubeconfig.
func (n *Node) Kubeconfig() ([]byte, error) {
	text, err := n.provider.KubeConfig(n.cluster, false)
	return []byte(text), withOutput(err)
}

// HostAddr returns the address at which this machine reaches a published port.
func (n *Node) HostAddr(ctx context.Context, port int32) (string, error) {
	return n.engine.Run(ctx, "port", n.Name(), fmt.Sprintf("%d/tcp", port))
}

// Run runs a command in the node, with stdin as its input, and returns what it printed.
func (n *Node) Run(ctx context.Context, stdin []byte, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, string(n.engine), append([]string{"exec", "--privileged", "--interactive", n.Name()}, args...)...)
	cmd.Stdin = bytes.NewReader(stdin)
	return command.Run(cmd)
}

// HasImage reports whether pods can use an image.
func (n *Node) HasImage(ctx context.Context, ref string) (bool, error) {
	refs, err := n.Run(ctx, nil, "ctr", "--namespace=k8s.io", "images", "list", "--quiet")
	return slices.Contains(strings.Fields(refs), ref), err
}

// LoadImage imports the archive that write produces.
func (n *Node) LoadImage(write func(io.Writer) error) error {
	containers, err := n.provider.ListNodes(n.cluster)
	if err != nil {
		return withOutput(err)
	}
	if len(containers) == 0 {
		return fmt.Errorf("the kind cluster %q is gone", n.cluster)
	}
	reader, writer := io.Pipe()
	written := make(chan error)
	go func() {
		err := write(writer)
		writer.CloseWithError(err)
		written <- err
	}()
	loadErr := nodeutils.LoadImageArchive(containers[0], reader)
	reader.Close()
	if err := <-written; err != nil && !errors.Is(err, io.ErrClosedPipe) {
		return err
	}
	return withOutput(loadErr)
}

// withOutput adds the output of the command behind an error of kind's, which its message leaves out.
func withOutput(err error) error {
	if failed := kindexec.RunErrorForError(err); failed != nil {
		return fmt.Errorf("%w%s", err, command.Tail(string(failed.Output)))
	}
	return err
}
