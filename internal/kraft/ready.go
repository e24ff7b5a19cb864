package kraft

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// WaitReady returns once the broker at addr coordinates groups. Asking makes Kafka create its offsets topic, so that
// the first consumer does not pay for that.
func WaitReady(ctx context.Context, addr string) error {
	var seen error
	for {
		err := askCoordinator(ctx, addr)
		if err == nil {
			return nil
		}
		if seen == nil || ctx.Err() == nil {
			seen = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("broker at %s is not ready: %w; last answer: %w", addr, context.Cause(ctx), seen)
		case <-time.After(250 * time.Millisecond):
		}
	}
}

func askCoordinator(ctx context.Context, addr string) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(addr), kgo.RequestRetries(0))
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = kadm.NewClient(client).FetchOffsets(ctx, "lagrig-readiness")
	return err
}
