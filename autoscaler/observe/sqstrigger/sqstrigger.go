// Package sqstrigger reads aws-sqs-queue triggers.
package sqstrigger

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/decide"
	"github.com/lagrig/lagrig/autoscaler/observe"
	"github.com/lagrig/lagrig/internal/kafkaconn"
	"github.com/lagrig/lagrig/internal/sqsqueue"
)

// readTimeout covers the SDK's retries, and fetching credentials.
const readTimeout = 10 * time.Second

// Trigger is a trigger with its variables and parameters resolved. It is comparable.
type Trigger struct {
	queueURL, endpoint string
	login              kafkaconn.AWS
	inFlight, delayed  bool
}

// New resolves a trigger. identity is its TriggerAuthentication's, and may be nil.
func New(params api.Params, identity *api.PodIdentity) (Trigger, error) {
	if faults := params.Check("trigger"); len(faults) > 0 {
		return Trigger{}, faults
	}
	login, err := observe.AWS(api.TriggerSQS, params, identity)
	return Trigger{
		queueURL: params.Text("queueURL"), endpoint: params.Text("awsEndpoint"), login: login,
		inFlight: params.Bool("scaleOnInFlight"), delayed: params.Bool("scaleOnDelayed"),
	}, err
}

// Reader reads one trigger.
type Reader struct {
	trigger Trigger
	queue   *sqsqueue.Queue
	client  *http.Client
}

// Open prepares to read the trigger. It contacts nothing.
func (t Trigger) Open() (*Reader, error) {
	credentials, err := t.login.Credentials()
	if err != nil {
		return nil, err
	}
	client := &http.Client{
		Transport: http.DefaultTransport.(*http.Transport).Clone(),
		// A redirect would carry the session token to another server.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	config := aws.Config{Region: t.login.Region, Credentials: credentials, HTTPClient: client}
	if t.endpoint != "" {
		config.BaseEndpoint = &t.endpoint
	}
	return &Reader{t, sqsqueue.New(config, t.queueURL), client}, nil
}

// Read counts the visible messages, and those in flight and delayed if the trigger says so.
func (r *Reader) Read(ctx context.Context) decide.Reading {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	length, err := r.queue.Length(ctx)
	if err != nil {
		return decide.Reading{Err: fmt.Errorf("reading the queue's length: %w", err)}
	}
	messages := length.Visible
	if r.trigger.inFlight {
		messages += length.InFlight
	}
	if r.trigger.delayed {
		messages += length.Delayed
	}
	return decide.Reading{Value: float64(messages)}
}

// Close drops idle connections.
func (r *Reader) Close() { r.client.CloseIdleConnections() }
