// Package kafka runs Apache Kafka in a kind cluster, where both pods and this machine can reach it.
package kafka

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"text/template"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lagrig/lagrig/internal/kraft"
	"github.com/lagrig/lagrig/kind/kube"
)

const (
	// ClusterPort is the port on which pods reach a broker.
	ClusterPort = 9092
	// PodLabel is the label that marks a broker's pod.
	PodLabel = "app.kubernetes.io/name"
	// PodLabelValue is its value there.
	PodLabelValue = "kafka"

	// InitialRebalanceDelay is group.initial.rebalance.delay.ms, left at Kafka's default as it is in production.
	// It is part of every time to scale from zero.
	InitialRebalanceDelay = kraft.DefaultInitialRebalanceDelay

	hostPort = 9093
)

//go:embed kafka.yaml
var manifestTemplate string

// Broker is a one-node Kafka cluster, in a namespace that holds no other.
type Broker struct {
	Namespace string
	// HostAddr is its address for this machine, on 127.0.0.1. The node publishes NodePort there.
	HostAddr string
	NodePort int32
	// Image must be in the node already.
	Image string
	Kube  *kube.Client
}

// ClusterAddr is its address for pods.
func (b Broker) ClusterAddr() string { return fmt.Sprintf("kafka.%s.svc:%d", b.Namespace, ClusterPort) }

// DataDir is the folder of the node that holds its records.
func (b Broker) DataDir() string { return fmt.Sprintf("/var/lib/lagrig/kafka-%d", b.NodePort) }

// Start deploys the broker, or brings it back with its records after Stop, and waits until it is ready.
func (b Broker) Start(ctx context.Context) error {
	if err := b.scale(ctx, 1); err != nil {
		return err
	}
	return b.WaitReady(ctx)
}

// WaitReady waits until the broker serves consumer groups.
func (b Broker) WaitReady(ctx context.Context) error {
	if err := b.Kube.WaitReady(ctx, kube.Ref("apps/v1", "Deployment", b.Namespace, "kafka")); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	return kraft.WaitReady(ctx, b.HostAddr)
}

// Stop shuts the broker down, and waits until its pod is gone.
func (b Broker) Stop(ctx context.Context) error {
	if err := b.scale(ctx, 0); err != nil {
		return err
	}
	return kube.Wait(ctx, "Kafka's shutdown", func(ctx context.Context) error {
		pods, err := b.Kube.Clientset().CoreV1().Pods(b.Namespace).List(ctx, metav1.ListOptions{LabelSelector: PodLabel + "=" + PodLabelValue})
		if err == nil && len(pods.Items) > 0 {
			return errors.New("its pod still exists")
		}
		return err
	})
}

func (b Broker) scale(ctx context.Context, replicas int) error {
	manifests, err := b.manifests(replicas)
	if err != nil {
		return err
	}
	objects, err := kube.Decode(manifests)
	if err != nil {
		return err
	}
	return b.Kube.Apply(ctx, b.Namespace, objects...)
}

func (b Broker) manifests(replicas int) ([]byte, error) {
	server := kraft.Server{
		Listeners: []kraft.Listener{
			{Name: "CLUSTER", Protocol: "PLAINTEXT", Port: ClusterPort, Advertised: b.ClusterAddr()},
			{Name: "HOST", Protocol: "PLAINTEXT", Port: hostPort, Advertised: b.HostAddr},
		},
		DataDir:               "/data",
		InitialRebalanceDelay: InitialRebalanceDelay,
	}
	var text bytes.Buffer
	err := template.Must(template.New("kafka").Parse(manifestTemplate)).Execute(&text, struct {
		Broker
		Replicas, ClusterPort, HostPort int
		Script                          string
	}{b, replicas, ClusterPort, hostPort, server.Script()})
	return text.Bytes(), err
}
