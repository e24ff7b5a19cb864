package findings

import (
	"fmt"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/record"
)

// neverCommits finds a group that works without committing: for three usual commit intervals if it never has, and
// for the last 90 s of the run otherwise, since even such a consumer may commit when it gives a partition up.
func neverCommits(s *study) *record.Finding {
	patience := 15.0
	from, committed := s.lastCommit()
	if committed {
		patience = 90
	}
	samples, held := s.Samples(from, s.Seconds), 0.0
	for i := 1; i < len(samples); i++ {
		if before := &samples[i-1]; before.Assigned > 0 && before.Lag > int64(len(s.Partitions)) {
			held += samples[i].T - before.T
		}
	}
	if held-s.Setup.OutageSeconds(from, s.Seconds) < patience {
		return nil
	}
	// A user's own consumer shows no work but its commits. One that did commit earlier is more likely stuck.
	last := samples[len(samples)-1]
	if working := last.Consumed > samples[1].Consumed; !working && (committed || !s.Setup.Consumer.Own) {
		return nil
	}
	return &record.Finding{
		Message: "The group does not commit its work, so its lag only grows and the autoscaler cannot see what was done.",
		Evidence: fmt.Sprintf("Replicas held partitions with lag for %s, and no committed offset moved. The lag ended at %s.",
			words.Seconds(held), words.Number(last.Lag)),
		Advice: "Commit offsets every few seconds, under the group that the trigger names.",
		From:   from, To: s.Seconds,
	}
}

// lastCommit returns when a committed offset was last seen to move on.
func (s *study) lastCommit() (t float64, committed bool) {
	for i := len(s.Intervals) - 1; i > 0; i-- {
		before, after := s.Intervals[i-1].Committed, s.Intervals[i].Committed
		for p := range min(len(before), len(after)) {
			if after[p] > max(before[p], 0) {
				return s.Intervals[i].To, true
			}
		}
	}
	return 0, false
}
