package kind

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lagrig/lagrig/kind/kafka"
	"github.com/lagrig/lagrig/kind/keda"
	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/kind/node"
	"github.com/lagrig/lagrig/kind/recipe"
)

// KEDAVersion is the release that InstallKEDA installs.
const KEDAVersion = recipe.KEDAVersion

// Cluster is a running cluster. Its methods are safe for concurrent use, also by several processes.
type Cluster struct {
	// Client gives RESTConfig, Apply, Install, WaitReady and CollectLogs.
	*kube.Client
	// Kubeconfig is the path of the cluster's own kubeconfig.
	Kubeconfig string
	// Kafka is the broker that all runs share. A run that stops its broker uses PrivateKafka.
	Kafka kafka.Broker
	Info  Info

	machine *machine
	node    *node.Node
}

// Info says what a cluster was made from.
type Info struct {
	// Engine is docker or podman.
	Engine string
	// Kubernetes and Kafka are versions.
	Kubernetes, Kafka     string
	NodeImage, KafkaImage string
	// InitialRebalanceDelay is the broker's group.initial.rebalance.delay.ms.
	InitialRebalanceDelay time.Duration
	// EnforcesNetworkPolicy is true for the official node image. The one built from packages ignores policies.
	EnforcesNetworkPolicy bool
}

// Name is the cluster's name.
func (c *Cluster) Name() string { return c.machine.Name }

// InstallKEDA installs real KEDA unless it is running already, and waits until it serves metrics.
func (c *Cluster) InstallKEDA(ctx context.Context) error {
	return c.locked(ctx, "keda", func() error {
		if keda.Installed(ctx, c.Client) {
			return nil
		}
		release, err := c.loadKEDA(ctx)
		if err != nil {
			return err
		}
		return c.machine.log.Run("install KEDA "+KEDAVersion, func() error { return keda.Install(ctx, c.node, c.Client, release) })
	})
}

func (c *Cluster) loadKEDA(ctx context.Context) (release keda.Release, err error) {
	dir, err := c.machine.build(ctx, recipe.KEDAManifests)
	if err != nil {
		return release, err
	}
	if release.Config, err = os.ReadFile(filepath.Join(dir, "config.tar")); err != nil {
		return release, err
	}
	images, err := c.machine.kedaArchives(ctx)
	if err != nil {
		return release, err
	}
	if release.OperatorImage, err = c.load(ctx, images[0]); err != nil {
		return release, err
	}
	release.AdapterImage, err = c.load(ctx, images[1])
	return release, err
}

// PrivateKafka starts an empty broker in a namespace that exists, for a run that must be able to stop its broker
// without disturbing others. Deleting the namespace removes it. Up to four can exist at once.
func (c *Cluster) PrivateKafka(ctx context.Context, namespace string) (broker kafka.Broker, err error) {
	err = c.locked(ctx, "private-kafka", func() error {
		port, err := c.freeKafkaPort(ctx)
		if err != nil {
			return err
		}
		if broker, err = c.broker(ctx, namespace, port); err != nil {
			return err
		}
		if _, err := c.node.Run(ctx, nil, "rm", "-rf", broker.DataDir()); err != nil {
			return err
		}
		return c.machine.log.Run("start Kafka in "+namespace, func() error { return broker.Start(ctx) })
	})
	return broker, err
}

// freeKafkaPort returns a port that no Service holds, and whose data folder no pod still uses.
func (c *Cluster) freeKafkaPort(ctx context.Context) (int32, error) {
	core := c.Clientset().CoreV1()
	services, err := core.Services("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return 0, err
	}
	pods, err := core.Pods("").List(ctx, metav1.ListOptions{LabelSelector: kafka.PodLabel + "=" + kafka.PodLabelValue})
	if err != nil {
		return 0, err
	}
	taken := map[string]bool{} // By data folder.
	for _, service := range services.Items {
		for _, port := range service.Spec.Ports {
			taken[kafka.Broker{NodePort: port.NodePort}.DataDir()] = true
		}
	}
	for _, pod := range pods.Items {
		for _, volume := range pod.Spec.Volumes {
			if volume.HostPath != nil {
				taken[volume.HostPath.Path] = true
			}
		}
	}
	for _, port := range kafkaPorts[1:] {
		if !taken[kafka.Broker{NodePort: port}.DataDir()] {
			return port, nil
		}
	}
	return 0, fmt.Errorf("all %d private brokers are in use: wait for a run to end, or delete a killed run's namespace", len(kafkaPorts)-1)
}

func (c *Cluster) broker(ctx context.Context, namespace string, port int32) (kafka.Broker, error) {
	addr, err := c.node.HostAddr(ctx, port)
	return kafka.Broker{Namespace: namespace, HostAddr: addr, NodePort: port, Image: c.Info.KafkaImage, Kube: c.Client}, err
}
