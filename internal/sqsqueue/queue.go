// Package sqsqueue measures, fills and drains an Amazon SQS queue.
package sqsqueue

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
)

// MaxBatch is the most messages that SQS takes in one request.
const MaxBatch = 10

const pingTimeout = 30 * time.Second

// regionInHost matches sqs.eu-west-1.amazonaws.com, and its FIPS and VPC forms.
var regionInHost = regexp.MustCompile(`(?:^|\.)sqs(?:-fips)?\.([a-z]+(?:-[a-z]+)+-[0-9]+)\.`)

// Queue is safe for concurrent use.
type Queue struct {
	client *sqs.Client
	url    *string
}

// New returns a queue that is reached as config says. It contacts nothing.
func New(config aws.Config, queueURL string) *Queue {
	return &Queue{sqs.NewFromConfig(config), &queueURL}
}

// At returns the queue at a URL, with credentials from the SDK's default chain. Requests go to the URL's own host:
// left to itself, the SDK would send them to Amazon even for a local server's queue.
func At(ctx context.Context, queueURL string) (*Queue, error) {
	u, err := url.Parse(queueURL)
	if err != nil || u.Host == "" || len(u.Path) < 2 || u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("must be a queue's URL, such as https://sqs.eu-west-1.amazonaws.com/123456789012/jobs")
	}
	var region string
	if match := regionInHost.FindStringSubmatch(u.Host); match != nil {
		region = match[1]
	}
	loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(region), config.WithBaseEndpoint(u.Scheme+"://"+u.Host))
	if err != nil {
		return nil, err
	}
	if loaded.Region == "" {
		return nil, errors.New("its host names no region: set AWS_REGION")
	}
	return New(loaded, queueURL), nil
}

// Length is SQS's own estimate of a queue's messages.
type Length struct{ Visible, InFlight, Delayed int64 }

// Length asks for the queue's length. A count that the answer lacks is an error, never zero.
func (q *Queue) Length(ctx context.Context) (Length, error) {
	var length Length
	counts := map[types.QueueAttributeName]*int64{
		types.QueueAttributeNameApproximateNumberOfMessages:           &length.Visible,
		types.QueueAttributeNameApproximateNumberOfMessagesNotVisible: &length.InFlight,
		types.QueueAttributeNameApproximateNumberOfMessagesDelayed:    &length.Delayed,
	}
	request := &sqs.GetQueueAttributesInput{QueueUrl: q.url}
	for name := range counts {
		request.AttributeNames = append(request.AttributeNames, name)
	}
	answer, err := q.client.GetQueueAttributes(ctx, request)
	if err != nil {
		return Length{}, err
	}
	for name, count := range counts {
		if *count, err = strconv.ParseInt(answer.Attributes[string(name)], 10, 64); err != nil {
			return Length{}, fmt.Errorf("the queue's attributes hold no number for %s", name)
		}
	}
	return length, nil
}

// Ping fails within pingTimeout if the queue or the credentials are not there.
func (q *Queue) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	_, err := q.Length(ctx)
	return err
}

// Send sends up to MaxBatch messages, and returns how many SQS took. If that is not all, the error says why.
func (q *Queue) Send(ctx context.Context, bodies []string) (int, error) {
	entries := make([]types.SendMessageBatchRequestEntry, len(bodies))
	for i := range bodies {
		entries[i] = types.SendMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), MessageBody: &bodies[i]}
	}
	answer, err := q.client.SendMessageBatch(ctx, &sqs.SendMessageBatchInput{QueueUrl: q.url, Entries: entries})
	if err != nil {
		return 0, err
	}
	if len(answer.Failed) > 0 { // The request as a whole has succeeded even then.
		err = fmt.Errorf("%s: %s", aws.ToString(answer.Failed[0].Code), aws.ToString(answer.Failed[0].Message))
	}
	return len(answer.Successful), err
}
