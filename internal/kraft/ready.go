package kraft

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/internal/wait"
)

// WaitReady returns once the broker at addr coordinates groups. Asking makes Kafka create its offsets topic, so that
// the first consumer does not pay for that.
func WaitReady(ctx context.Context, addr string) error {
	seen := wait.Retry(ctx, 250*time.Millisecond, func(ctx context.Context) error { return askCoordinator(ctx, addr) })
	if seen != nil {
		return fmt.Errorf("broker at %s is not ready: %w; last answer: %w", addr, context.Cause(ctx), seen)
	}
	return nil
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
