package wait_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lagrig/lagrig/internal/wait"
)

func TestASleepEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		start := time.Now()
		if err := wait.Until(ctx, start.Add(time.Second)); err != nil || time.Since(start) != time.Second {
			t.Errorf("got %v after %s, want nil after 1s", err, time.Since(start))
		}
		if err := wait.For(ctx, time.Hour); !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Minute {
			t.Errorf("got %v after %s, want the deadline after 1m", err, time.Since(start))
		}
	})
}

func TestRetryReportsTheLastWholeAttempt(t *testing.T) {
	notYet := errors.New("not yet")
	for name, tc := range map[string]struct {
		third func(context.Context) error
		want  error
	}{
		"succeeds":     {func(context.Context) error { return nil }, nil},
		"is cut short": {func(ctx context.Context) error { return wait.For(ctx, time.Hour) }, notYet},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			attempts := 0
			err := wait.Retry(ctx, time.Second, func(ctx context.Context) error {
				if attempts++; attempts < 3 {
					return notYet
				}
				return tc.third(ctx)
			})
			if !errors.Is(err, tc.want) || attempts != 3 {
				t.Errorf("when the third attempt %s: got %v after %d, want %v", name, err, attempts, tc.want)
			}
		})
	}
}
