// Package keda installs real KEDA in a kind cluster.
package keda

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/lagrig/lagrig/kind/kube"
	"github.com/lagrig/lagrig/kind/node"
)

// Namespace holds KEDA's pods.
const Namespace = "keda"

//go:embed kustomization.yaml
var kustomization string

// Release is what an installation is made from.
type Release struct {
	// Config is a tar of the config folder of KEDA's source.
	Config []byte
	// OperatorImage and AdapterImage must be in the node already.
	OperatorImage, AdapterImage string
}

// Install renders the release with the node's own kubectl, applies it, and waits until it serves metrics.
func Install(ctx context.Context, n *node.Node, client *kube.Client, release Release) error {
	const render = `cd "$(mktemp -d)" && tar -x && printf %s "$1" >kustomization.yaml && kubectl kustomize .`
	manifests, err := n.Run(ctx, release.Config, "sh", "-c", render, "sh",
		fmt.Sprintf(kustomization, release.OperatorImage, release.AdapterImage))
	if err != nil {
		return err
	}
	return client.Install(ctx, "", []byte(manifests))
}

// Installed reports whether KEDA is running and serving metrics.
func Installed(ctx context.Context, client *kube.Client) bool {
	return client.Ready(ctx, kube.Ref("apiregistration.k8s.io/v1", "APIService", "", "v1beta1.external.metrics.k8s.io")) == nil &&
		client.Ready(ctx, kube.Ref("apps/v1", "Deployment", Namespace, "keda-operator")) == nil
}
