package app

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/exit"
)

func newBrokerCommand() *cobra.Command {
	var (
		port    uint16
		topics  []string
		discard bool
	)
	cmd := &cobra.Command{
		Use:   "broker",
		Short: "Run the embedded Kafka broker on 127.0.0.1",
		Long: `Run a one-node, in-memory broker that speaks the Kafka protocol, until interrupted.
It listens on 127.0.0.1 only, and prints its address on stdout once it accepts connections.`,
		Example: `  lagrig broker --topic orders:12
  lagrig broker --port 0 --topic bench:12 --discard`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config := broker.Config{Port: int(port), Discard: discard}
			for _, text := range topics {
				topic, err := broker.ParseTopic(text)
				if err != nil {
					return exit.BadInput.Errorf("--topic: %w", err)
				}
				if slices.ContainsFunc(config.Topics, func(t broker.Topic) bool { return t.Name == topic.Name }) {
					return exit.BadInput.Errorf("--topic: %q is given twice", topic.Name)
				}
				config.Topics = append(config.Topics, topic)
			}
			running, err := broker.Start(config)
			if err != nil {
				return err
			}
			defer running.Close()
			fmt.Fprintln(cmd.OutOrStdout(), running.Addr())
			fmt.Fprintln(cmd.ErrOrStderr(), "The broker is ready. Ctrl-C stops it and drops its records.")
			<-cmd.Context().Done()
			return cmd.Context().Err()
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 9092, "port on 127.0.0.1; 0 picks a free one")
	cmd.Flags().StringArrayVar(&topics, "topic", nil, "create the topic `NAME:PARTITIONS` (repeatable)")
	cmd.Flags().BoolVar(&discard, "discard", false, "acknowledge records without storing them, for producer benchmarks")
	return cmd
}
