package exit_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/lagrig/lagrig/internal/exit"
)

func TestCodeOf(t *testing.T) {
	for name, tc := range map[string]struct {
		err  error
		want exit.Code
	}{
		"no error":            {exit.BadInput.Wrap(nil), exit.Passed},
		"unmarked":            {errors.New("broker gone"), exit.Environment},
		"marked then wrapped": {fmt.Errorf("a.yaml: %w", exit.BadInput.Wrap(fs.ErrNotExist)), exit.BadInput},
		"marked twice":        {exit.Failed.Wrap(exit.BadInput.Errorf("inner")), exit.Failed},
		"cancelled":           {fmt.Errorf("waiting: %w", context.Canceled), exit.Interrupted},
		"timed out":           {context.DeadlineExceeded, exit.Environment},
	} {
		if got := exit.CodeOf(tc.err); got != tc.want {
			t.Errorf("%s: code %d, want %d", name, got, tc.want)
		}
	}
}
