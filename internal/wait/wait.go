// Package wait sleeps and retries, for as long as a context lasts.
package wait

import (
	"context"
	"time"
)

// For returns nil after d, or ctx's error if that ends first.
func For(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err()
}

// Until returns nil at the given time, or ctx's error if that ends first.
func Until(ctx context.Context, at time.Time) error { return For(ctx, time.Until(at)) }

// Retry calls attempt until it succeeds, with a pause after each failure. If ctx ends first, it returns what the last
// whole attempt saw, since one that was cut short says only that.
func Retry(ctx context.Context, pause time.Duration, attempt func(context.Context) error) (seen error) {
	for {
		err := attempt(ctx)
		if err == nil {
			return nil
		}
		if seen == nil || ctx.Err() == nil {
			seen = err
		}
		if For(ctx, pause) != nil {
			return seen
		}
	}
}
