package live_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/lagrig/lagrig/internal/kafkatest"
	"github.com/lagrig/lagrig/scenarios/live"
)

func TestRemoveTakesOnlyWhatARunMade(t *testing.T) {
	t.Parallel()
	admin := kadm.NewClient(kafkatest.Shared(t).Client(t))
	killed, going, lookalike := live.NewID(), live.NewID(), live.NewID()
	theirs := []string{"lagrig-" + going, "orders-0-" + going, "orders-0-" + lookalike, "lagrig-results", "orders-" + killed}
	for _, topic := range slices.Concat(theirs, []string{"lagrig-" + killed, "orders-0-" + killed}) {
		if _, err := admin.CreateTopic(t.Context(), 2, 1, nil, topic); err != nil {
			t.Fatal(err)
		}
	}
	remaining := func(id string, want int) {
		t.Helper()
		err := live.Await(t.Context(), "the broker's metadata", time.Minute, func(ctx context.Context) error {
			runs, err := live.Leftovers(ctx, admin)
			if err == nil && len(runs[id]) != want {
				return fmt.Errorf("run %s has the topics %q, want %d", id, runs[id], want)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	remaining(killed, 2)
	remaining(lookalike, 0) // No harness topic vouches for it.

	for _, id := range []string{killed, lookalike} {
		if err := live.Remove(t.Context(), admin, id); err != nil {
			t.Fatal(err)
		}
	}
	remaining(killed, 0)
	topics, err := admin.ListTopics(t.Context())
	for _, topic := range theirs {
		if !topics.Has(topic) {
			t.Errorf("%s is gone (%v)", topic, err)
		}
	}
}
