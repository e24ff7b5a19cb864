package ledger_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/internal/worker"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/ledger"
)

func TestBalanceEqualsARecordByRecordCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var l ledger.Ledger
		want := record.Ledger{Duplicates: new(int64), Lost: new(int64)}
		offsets, waits := map[worker.Partition]record.Offsets{}, int64(0)
		for id := range rapid.Int32Range(1, 3).Draw(t, "partitions") {
			partition, end := worker.Partition{Topic: "t", ID: id}, rapid.Int64Range(0, 300).Draw(t, "end")
			at := record.Offsets{
				Start: rapid.Int64Range(0, end).Draw(t, "start"), End: end,
				Committed: rapid.Int64Range(record.NoCommit, end).Draw(t, "committed"),
			}
			offsets[partition] = at

			times := make([]int64, end)
			for range rapid.IntRange(0, 4).Draw(t, "reports") {
				from := rapid.Int64Range(0, end).Draw(t, "from")
				to := rapid.Int64Range(from, end).Draw(t, "to")
				entered := l.Enter(&worker.Report{Partition: partition, Offset: from, WaitMillis: make([]int64, to-from)}, 1)
				waits += entered.Total()
				for offset := from; offset < to; offset++ {
					times[offset]++
				}
			}
			for offset := range end {
				want.Produced++
				switch {
				case times[offset] > 0:
					want.Consumed++
					*want.Duplicates += times[offset] - 1
				case offset < at.Start:
					want.Expired++
				case offset < at.Committed:
					*want.Lost++
				default:
					want.Waiting++
				}
			}
		}
		if diff := cmp.Diff(want, l.Balance(offsets)); diff != "" {
			t.Error(diff)
		}
		if waits != want.Consumed {
			t.Errorf("%d waits for %d records", waits, want.Consumed)
		}
	})
}
