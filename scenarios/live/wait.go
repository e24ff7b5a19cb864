package live

import (
	"context"
	"fmt"
	"time"
)

// Await calls attempt until it succeeds. Once limit has passed, it fails with what the last whole attempt saw.
func Await(ctx context.Context, what string, limit time.Duration, attempt func(context.Context) error) error {
	const pause = 100 * time.Millisecond
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var seen error
	for limited.Err() == nil {
		err := attempt(limited)
		if err == nil {
			return nil
		}
		if seen == nil || limited.Err() == nil {
			seen = err
		}
		_ = SleepUntil(limited, time.Now().Add(pause))
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("gave up on %s after %s: %w", what, limit.Round(time.Second), seen)
}

// SleepUntil returns nil at the given time, or ctx's error if that ends first.
func SleepUntil(ctx context.Context, at time.Time) error {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(at)):
	}
	return ctx.Err()
}
