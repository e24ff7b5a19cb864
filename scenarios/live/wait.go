package live

import (
	"context"
	"fmt"
	"time"

	"github.com/lagrig/lagrig/internal/wait"
)

// Await calls attempt until it succeeds. Once limit has passed, it fails with what the last whole attempt saw.
func Await(ctx context.Context, what string, limit time.Duration, attempt func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	seen := wait.Retry(limited, 100*time.Millisecond, attempt)
	if seen == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("gave up on %s after %s: %w", what, limit.Round(time.Second), seen)
}
