// Package app is the worker's command line.
package app

import (
	"context"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/worker"
)

// New returns the worker command.
func New() *cobra.Command {
	var (
		w          worker.Worker
		connection kafkaconn.Flags
		readyAt    string
	)
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Consume from Kafka at a set speed, and tell lagrig what was finished",
		Long: "Worker is the consumer that lagrig deploys and scales. On SIGTERM it finishes the records in hand, " +
			"commits and leaves its group.",
		Example: "  worker --brokers kafka:9092 --topic orders --group orders --harness-topic lagrig --work-time 10ms",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := kafkaconn.FromEnv()
			if err != nil || connection.Given() {
				settings, err = connection.Resolve(cmd.ErrOrStderr())
			}
			if err != nil {
				return err
			}
			if w.Client, err = settings.Options(); err != nil {
				return exit.BadInput.Wrap(err)
			}
			w.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			w.OnReady = func() { announce(cmd.Context(), readyAt, w.Log) }
			// A signal asks for a clean stop. The kill is the process's own end.
			return w.Run(context.WithoutCancel(cmd.Context()), cmd.Context())
		},
	}
	connection.Register(cmd.Flags())
	w.Register(cmd.Flags())
	cmd.Flags().StringVar(&readyAt, "ready-address", "", "accept TCP connections here once ready, for a readiness probe")
	cmd.AddCommand(newSQS())
	cmd.CompletionOptions.DisableDefaultCmd = true
	return cmd
}

// announce answers a TCP readiness probe until ctx ends.
func announce(ctx context.Context, address string, log *slog.Logger) {
	log.Info("ready")
	if address == "" {
		return
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		log.Error("cannot answer the readiness probe", "error", err)
		return
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
}
