package app

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/sqsqueue"
)

func newSQS() *cobra.Command {
	var (
		queueURL string
		workTime time.Duration
	)
	cmd := &cobra.Command{
		Use:   "sqs --queue-url URL",
		Short: "Take messages from an Amazon SQS queue at a set speed, and delete them",
		Long: "Take messages from an Amazon SQS queue one at a time, and delete each after the work time. On SIGTERM it " +
			"finishes the one in hand.\nCredentials come from the AWS SDK's usual chain, and the region from the URL or else from AWS_REGION.",
		Example: "  worker sqs --queue-url https://sqs.eu-west-1.amazonaws.com/123456789012/test-jobs --work-time 2s",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if workTime < 0 || workTime > sqsqueue.MaxWorkTime {
				return exit.BadInput.Errorf("--work-time must be between 0s and %v", sqsqueue.MaxWorkTime)
			}
			queue, err := sqsqueue.At(cmd.Context(), queueURL)
			if err != nil {
				return exit.BadInput.Errorf("--queue-url: %w", err)
			}
			return queue.Work(cmd.Context(), workTime)
		},
	}
	cmd.Flags().StringVar(&queueURL, "queue-url", "", "the `URL` of the queue to empty")
	cmd.Flags().DurationVar(&workTime, "work-time", 10*time.Millisecond, "time that one message takes")
	return cmd
}
