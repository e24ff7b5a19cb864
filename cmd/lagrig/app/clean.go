package app

import (
	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/scenarios/cluster"
)

func newCleanCommand() *cobra.Command {
	var (
		kubeContext string
		connection  kafkaconn.Flags
	)
	cmd := &cobra.Command{
		Use:   "clean [ID...]",
		Short: "List what killed runs left in a cluster or on a broker, and remove it",
		Long: `List the namespaces, topics and groups of runs, or remove those of the runs with the given IDs.

A run removes its own, also after Ctrl-C. One that is listed was killed, or is still going on.`,
		Example: `  lagrig clean --context staging
  lagrig clean --context staging --brokers localhost:9092 4kq7zr2mxa`,
		RunE: func(cmd *cobra.Command, ids []string) (err error) {
			var cleaner cluster.Cleaner
			if kubeContext == "" && !connection.Given() {
				return exit.BadInput.Errorf("name a cluster with --context, a broker with --brokers or --config, or both")
			}
			if kubeContext != "" {
				if cleaner.Cluster, err = clusterOf(kubeContext); err != nil {
					return err
				}
			}
			if connection.Given() {
				broker, err := connection.Resolve(cmd.ErrOrStderr())
				if err != nil {
					return err
				}
				reader, err := offsets.Open(broker)
				if err != nil {
					return err
				}
				defer reader.Close()
				cleaner.Broker = kadm.NewClient(reader.Client())
			}
			if len(ids) == 0 {
				return cleaner.List(cmd.Context(), cmd.OutOrStdout())
			}
			return cleaner.Remove(cmd.Context(), cmd.OutOrStdout(), ids)
		},
	}
	cmd.Flags().StringVar(&kubeContext, "context", "", "kubeconfig `context` of the cluster")
	connection.Register(cmd.Flags())
	return cmd
}
