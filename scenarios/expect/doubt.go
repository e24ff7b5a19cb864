package expect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/findings"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// longestGap is the most seconds between two samples. They are due every second, so a short spike hides in no less.
const longestGap = 3

// doubt says why the evidence cannot carry a verdict, or returns "" if it can.
func doubt(run *record.Run) string {
	switch {
	case run.CutShort != "":
		return fmt.Sprintf("The run ended after %s of %s: %s.",
			words.Seconds(run.Seconds), words.Seconds(run.Setup.Seconds), strings.TrimSuffix(run.CutShort, "."))
	case len(run.Timeline) == 0:
		return "The broker's offsets were never read."
	case len(run.Expectations) == 0:
		return "Nothing was expected of the run, so it can neither pass nor fail."
	}
	if shortfall := findings.Undelivered(run); shortfall != "" {
		return "The load was not delivered: " + shortfall + "."
	}
	return cmp.Or(hole(run), imbalance(run), stall(run))
}

// hole describes the first stretch without samples that the scenario did not cause itself.
func hole(run *record.Run) string {
	last := 0.0
	for i := 0; i <= len(run.Timeline); i++ {
		next := run.Setup.Seconds
		if i < len(run.Timeline) {
			next = run.Timeline[i].T
		}
		if next-last > longestGap && next-last-run.Setup.OutageSeconds(last, next) > longestGap {
			return "The samples have a hole: the broker's offsets were not read " + human.Between(last, next) + "."
		}
		last = next
	}
	return ""
}

// stall describes a run that missed only a baseline's limits on timing, on a machine that visibly held it up. Those
// limits are seconds wide, so the machine may well be all that regressed.
func stall(run *record.Run) string {
	const visible = 0.5
	behind, missed := run.Delivery.MaxBehindSeconds, run.Missed()
	certain := func(o record.Outcome) bool {
		return o.Baseline == nil || o.Kind == "idealReplicaSeconds" || o.Kind == "lost"
	}
	if behind-run.Setup.OutageSeconds(0, run.Seconds) < visible || len(missed) == 0 || slices.ContainsFunc(missed, certain) {
		return ""
	}
	return fmt.Sprintf("Expected %s, and measured %s. But the machine stalled, holding the load back by up to %s, "+
		"so that may be no regression.", missed[0].Limit, missed[0].Observed, words.Seconds(behind))
}

func imbalance(run *record.Run) string {
	ledger, delivery := run.Ledger, run.Delivery
	lost := *cmp.Or(ledger.Lost, new(int64(0)))
	if ledger.Produced != ledger.Consumed+lost+ledger.Expired+ledger.Waiting || min(lost, ledger.Expired, ledger.Waiting) < 0 {
		return fmt.Sprintf("The ledger does not add up: %s produced, but %s consumed, %s lost, %s expired and %s waiting.",
			words.Number(ledger.Produced), words.Number(ledger.Consumed), words.Number(lost),
			words.Number(ledger.Expired), words.Number(ledger.Waiting))
	}
	// A record that was sent but not acknowledged may have been written all the same.
	written := ledger.Produced - run.Setup.Initial.Backlog
	if delivery.Scheduled > 0 && (written < delivery.Acknowledged || written > delivery.Scheduled) {
		return fmt.Sprintf("The ledger does not add up: the broker acknowledged %s, but its end offsets grew by %s.",
			words.Count(delivery.Acknowledged, "record"), words.Number(written))
	}
	return ""
}
