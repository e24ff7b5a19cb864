package sqsqueue

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

const (
	// MaxWorkTime keeps a message's visibility timeout within SQS's 12 hours.
	MaxWorkTime = 11 * time.Hour
	// deleteTimeout is how long a finished message stays hidden for its deletion.
	deleteTimeout = 30 * time.Second
	// longPollSeconds is the longest wait that SQS allows.
	longPollSeconds = 20
)

// Work takes one message at a time, waits workTime over it, and deletes it. When ctx ends it finishes the message in
// hand and returns nil.
func (q *Queue) Work(ctx context.Context, workTime time.Duration) error {
	request := &sqs.ReceiveMessageInput{
		QueueUrl: q.url, MaxNumberOfMessages: 1, WaitTimeSeconds: longPollSeconds,
		VisibilityTimeout: int32((workTime + deleteTimeout).Seconds()),
	}
	for {
		answer, err := q.client.ReceiveMessage(ctx, request)
		switch {
		case err != nil && ctx.Err() != nil:
			return nil
		case err != nil:
			return err
		}
		for _, message := range answer.Messages {
			time.Sleep(workTime)
			if err := q.delete(context.WithoutCancel(ctx), message.ReceiptHandle); err != nil {
				return err
			}
		}
	}
}

func (q *Queue) delete(ctx context.Context, receipt *string) error {
	ctx, cancel := context.WithTimeout(ctx, deleteTimeout)
	defer cancel()
	_, err := q.client.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: q.url, ReceiptHandle: receipt})
	return err
}
