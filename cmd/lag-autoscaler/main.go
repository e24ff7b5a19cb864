// Command lag-autoscaler is the bundled autoscaler's Kubernetes controller.
package main

import (
	"fmt"
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/lagrig/lagrig/autoscaler/controller"
	"github.com/lagrig/lagrig/autoscaler/controller/install"
	"github.com/lagrig/lagrig/internal/cli"
	"github.com/lagrig/lagrig/internal/exit"
)

func main() { cli.Main(rootCommand()) }

func rootCommand() *cobra.Command {
	var (
		options                 controller.Options
		kubeconfig, kubeContext string
	)
	cmd := &cobra.Command{
		Use:   "lag-autoscaler",
		Short: "Scale Deployments and StatefulSets by lagrig.io ScaledObjects",
		Long: `Scale Deployments and StatefulSets by lagrig.io ScaledObjects.

In a pod it serves the cluster that it runs in. Anywhere else it needs --context.`,
		Example: `  lag-autoscaler manifests --image registry.example/lag-autoscaler:1 | kubectl apply -f -
  lag-autoscaler --context staging --namespace shop --confined`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cluster, err := connect(kubeconfig, kubeContext)
			if err != nil {
				return exit.BadInput.Wrap(err)
			}
			options.Logger = logr.FromSlogHandler(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			log.SetLogger(options.Logger)
			klog.SetLogger(options.Logger)
			return controller.Run(cmd.Context(), cluster, options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&kubeContext, "context", "", "kubeconfig context of the cluster to serve, when not run in a pod")
	flags.StringVar(&kubeconfig, "kubeconfig", "", "file that holds --context (default: as kubectl)")
	flags.StringVarP(&options.Namespace, "namespace", "n", install.DefaultNamespace, "the controller's own namespace, which holds its lease")
	flags.BoolVar(&options.Confined, "confined", false, "serve only the objects in --namespace")
	flags.StringVar(&options.MetricsAddress, "metrics-address", "", "HOST:PORT on which to serve /metrics")
	flags.StringVar(&options.HealthAddress, "health-address", "", "HOST:PORT on which to serve /healthz and /readyz")
	flags.DurationVar(&options.Refresh, "refresh", controller.DefaultRefresh, "how often to read Secrets and TriggerAuthentications again")
	cmd.AddCommand(manifestsCommand())
	return cmd
}

// connect never falls back on the kubeconfig's current context, which may be production.
func connect(kubeconfig, kubeContext string) (*rest.Config, error) {
	if kubeContext == "" {
		cluster, err := rest.InClusterConfig()
		if err != nil || kubeconfig != "" {
			return nil, fmt.Errorf("name the cluster with --context, or run %s in a pod", install.Name)
		}
		return cluster, nil
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: kubeContext}).ClientConfig()
}

func manifestsCommand() *cobra.Command {
	var options install.Options
	cmd := &cobra.Command{
		Use:     "manifests --image IMAGE",
		Short:   "Print the CRDs, RBAC and Deployment that install the controller",
		Example: "  lag-autoscaler manifests --image registry.example/lag-autoscaler:1 | kubectl apply -f -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			manifests, err := install.Controller(options)
			if err != nil {
				return exit.BadInput.Wrap(err)
			}
			_, err = cmd.OutOrStdout().Write(append(install.CRDs(), manifests...))
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Image, "image", "", "image whose entry point is this program")
	flags.StringVar(&options.PullPolicy, "pull-policy", "IfNotPresent", "the pod's imagePullPolicy")
	flags.StringVarP(&options.Namespace, "namespace", "n", install.DefaultNamespace, "namespace to run in")
	flags.BoolVar(&options.Confined, "confined", false, "serve only --namespace, which must exist, with a Role in place of a ClusterRole")
	return cmd
}
