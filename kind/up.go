package kind

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/lagrig/lagrig/internal/kraft"
	"github.com/lagrig/lagrig/kind/internal/cache"
	"github.com/lagrig/lagrig/kind/kafka"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/kind/node"
	"github.com/lagrig/lagrig/kind/recipe"
)

const (
	// kafkaNamespace holds the broker that all runs share.
	kafkaNamespace = "lagrig-kafka"
	// infoPath is in the node. It is written last, so a cluster without it was never finished.
	infoPath = "/kind/lagrig.json"
	// reuseLimit is long enough for a cluster to recover from a restart of the engine.
	reuseLimit = 2 * time.Minute
)

// kafkaPorts are the node ports that this machine can reach: the shared broker's, then those for private ones.
var kafkaPorts = []int32{30092, 30093, 30094, 30095, 30096}

// Up returns the cluster once Kubernetes, DNS and Kafka are ready. It reuses a running cluster, and replaces one of
// its own that has stopped or was left half made.
func Up(ctx context.Context, options Options) (*Cluster, error) {
	c, err := named(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := c.locked(ctx, "cluster", func() error { return c.reuseOrCreate(ctx) }); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Cluster) reuseOrCreate(ctx context.Context) error {
	exists, err := c.node.Exists(ctx)
	if err != nil {
		return err
	}
	if !exists {
		return c.create(ctx)
	}
	finished, err := c.readInfo(ctx)
	if err != nil {
		return err
	}
	if finished {
		return c.machine.log.Run("reuse cluster "+c.Name(), func() error { return c.reuse(ctx) })
	}
	c.machine.log.Printf("cluster %s has stopped or was never finished", c.Name())
	if err := c.remove(ctx); err != nil {
		return err
	}
	return c.create(ctx)
}

// Down deletes the cluster and its kubeconfig. It is no error if there is none.
func Down(ctx context.Context, options Options) error {
	c, err := named(ctx, options)
	if err != nil {
		return err
	}
	return c.Delete(ctx)
}

// Delete deletes the cluster and its kubeconfig, even if other processes are using it.
func (c *Cluster) Delete(ctx context.Context) error {
	return c.locked(ctx, "cluster", func() error { return c.remove(ctx) })
}

func (c *Cluster) remove(ctx context.Context) error {
	return c.machine.log.Run("delete cluster "+c.Name(), func() error {
		if err := c.node.Delete(ctx); err != nil {
			return err
		}
		return os.RemoveAll(c.Kubeconfig)
	})
}

// named returns a cluster that is not connected, and may not exist.
func named(ctx context.Context, options Options) (*Cluster, error) {
	m, err := connect(ctx, options)
	if err != nil {
		return nil, err
	}
	kubeconfig, err := m.Kubeconfig()
	if err != nil {
		return nil, err
	}
	return &Cluster{Kubeconfig: kubeconfig, machine: m, node: node.New(m.engine, m.Name)}, nil
}

// locked keeps other processes from doing the same to this cluster meanwhile.
func (c *Cluster) locked(ctx context.Context, what string, work func() error) error {
	return cache.Locked(ctx, c.machine.log, c.Name()+"-"+what, work)
}

// readInfo reports whether the cluster is alive and was finished. One that is alive and does not answer is an error:
// deleting it on a doubt would end the runs of others.
func (c *Cluster) readInfo(ctx context.Context) (finished bool, err error) {
	text, err := c.node.Run(ctx, nil, "sh", "-c", `[ ! -e "$1" ] || cat "$1"`, "sh", infoPath)
	if err != nil && c.node.Alive(ctx) {
		return false, fmt.Errorf("%w\nif the cluster stays unreachable, run 'lagrig kind down'", err)
	}
	return json.Unmarshal([]byte(text), &c.Info) == nil, ctx.Err()
}

func (c *Cluster) reuse(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, reuseLimit)
	defer cancel()
	err := c.attach(ctx)
	if err == nil {
		err = c.waitForKubernetes(ctx)
	}
	if err == nil {
		err = c.Kafka.WaitReady(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w\nrun 'lagrig kind down' to start afresh", err)
	}
	return nil
}

// create leaves either a finished cluster or none.
func (c *Cluster) create(ctx context.Context) error {
	var nodeImage string
	var kafkaImage archive
	var fetches errgroup.Group
	fetches.Go(func() (err error) { nodeImage, err = c.machine.engineImage(ctx, nodeSource); return err })
	fetches.Go(func() (err error) { kafkaImage, err = c.machine.kafkaArchive(ctx); return err })
	if err := fetches.Wait(); err != nil {
		return err
	}
	c.Info = Info{
		Engine:                string(c.machine.engine),
		Kubernetes:            recipe.KubernetesVersion,
		Kafka:                 kraft.Version,
		NodeImage:             nodeImage,
		KafkaImage:            kafkaImage.ref,
		InitialRebalanceDelay: kafka.InitialRebalanceDelay,
		EnforcesNetworkPolicy: nodeImage == nodeSource.alias,
	}
	if err := c.machine.log.Run("create cluster "+c.Name(), func() error { return c.node.Create(ctx, nodeImage, kafkaPorts) }); err != nil {
		return err
	}
	if err := c.furnish(ctx, kafkaImage); err != nil {
		return errors.Join(err, c.remove(context.WithoutCancel(ctx)))
	}
	return nil
}

// furnish starts Kafka in a new cluster, and marks the cluster as finished.
func (c *Cluster) furnish(ctx context.Context, kafkaImage archive) error {
	if _, err := c.load(ctx, kafkaImage); err != nil {
		return err
	}
	if err := c.attach(ctx); err != nil {
		return err
	}
	if err := c.Apply(ctx, "", kube.Ref("v1", "Namespace", "", kafkaNamespace)); err != nil {
		return err
	}
	if err := c.machine.log.Run("start Kafka "+kraft.Version, func() error { return c.Kafka.Start(ctx) }); err != nil {
		return err
	}
	if err := c.waitForKubernetes(ctx); err != nil {
		return err
	}
	info, err := json.Marshal(c.Info)
	if err != nil {
		return err
	}
	_, err = c.node.Run(ctx, info, "tee", infoPath)
	return err
}

// attach connects to a running node, and writes the kubeconfig.
func (c *Cluster) attach(ctx context.Context) error {
	kubeconfig, err := c.node.Kubeconfig()
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(c.Kubeconfig, kubeconfig, 0o600); err != nil {
		return err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return err
	}
	if c.Client, err = kube.New(config); err != nil {
		return err
	}
	c.Kafka, err = c.broker(ctx, kafkaNamespace, kafkaPorts[0])
	return err
}

// waitForKubernetes stands in for kind's own wait, which only warns when it times out.
func (c *Cluster) waitForKubernetes(ctx context.Context) error {
	return c.WaitReady(ctx, kube.Ref("v1", "Node", "", c.node.Name()), kube.Ref("apps/v1", "Deployment", "kube-system", "coredns"))
}
