package findings

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// falseLag finds replicas that run for lag that is no work.
func falseLag(s *study) *record.Finding {
	if !s.scalesOnLag() {
		return nil
	}
	desired := s.Replicas.Desired
	memory := max(s.Setup.Scaling.PollingSeconds, s.Setup.Scaling.SyncSeconds, s.Setup.Consumer.CatchUpSeconds())
	for i := 1; i < len(desired); i++ {
		rise := desired[i]
		if rise.Count <= max(desired[i-1].Count, s.Setup.Scaling.MinReplicas) {
			continue
		}
		// The reading that caused the rise lies among these samples.
		samples := s.Samples(rise.T-memory, rise.T+1)
		if finding := cmp.Or(s.missingCommits(rise, samples), s.uncommittedWork(rise, samples)); finding != nil {
			finding.From, finding.To = max(rise.T-memory, 0), rise.T
			return finding
		}
	}
	return s.markers()
}

// missingCommits explains a rise with nothing to read by partitions whose lag KEDA has to make up.
func (s *study) missingCommits(rise record.Step, samples []record.Sample) *record.Finding {
	i := sort.Search(len(s.Intervals), func(i int) bool { return s.Intervals[i].To >= rise.T })
	if i == len(s.Intervals) || slices.ContainsFunc(samples, func(sample record.Sample) bool { return sample.Lag > 0 }) {
		return nil
	}
	invalid := 0
	for p, committed := range s.Intervals[i].Committed {
		if committed < s.Intervals[i].Start[p] {
			invalid++
		}
	}
	if invalid == 0 {
		return nil
	}
	return &record.Finding{
		Message: "Replicas were added with nothing to read: partitions without a valid commit count as lag.",
		Evidence: fmt.Sprintf("At %s the desired count rose to %d with no record waiting. %s had no commit, or one older than the log.",
			words.Seconds(rise.T), rise.Count, words.Count(invalid, "partition")),
		Advice: "Commit an offset for the group on every partition. " +
			"scaleToZeroOnInvalidOffset hides this lag, but can leave the workload asleep for good.",
	}
}

// uncommittedWork explains a rise to twice the replicas needed by lag that was processed, and only not yet committed.
func (s *study) uncommittedWork(rise record.Step, samples []record.Sample) *record.Finding {
	_, needed := s.Replicas.Needed.Range(max(rise.T-s.Setup.Scaling.SyncSeconds, 0), rise.T)
	if needed.Count <= 0 || rise.Count < max(2*needed.Count, needed.Count+2) {
		return nil
	}
	var lag, waiting int64
	for _, sample := range samples {
		lag, waiting = max(lag, sample.Lag), max(waiting, sample.Produced-sample.Consumed)
	}
	if lag <= 5*waiting || neverCommits(s) != nil {
		return nil
	}
	return &record.Finding{
		Message: "Replicas were added for records that were already processed, and only not yet committed.",
		Evidence: fmt.Sprintf("At %s the desired count rose to %d where %d kept up. The lag had reached %s, with at most %s waiting.",
			words.Seconds(rise.T), rise.Count, needed.Count, words.Number(lag), words.Count(waiting, "record")),
		Advice: "Commit more often, or raise lagThreshold above what one replica processes between two commits.",
	}
}

// markers finds a lag of one that a running consumer never takes, as a transaction's commit marker leaves.
func (s *study) markers() *record.Finding {
	marked := func(w window) int {
		return w.count(func(p int) bool { return w.frozen(p) && offsets(w.last, p).Lag() == 1 })
	}
	w, length := s.longest(func(w window) bool { return marked(w) > 0 && marked(w) == w.count(w.behind) })
	if length < 3 || s.Replicas.Desired.At(w.last.To) <= s.Setup.Scaling.MinReplicas {
		return nil
	}
	return &record.Finding{
		Message: "A lag of 1 that no consumer can read keeps the workload awake, as transaction markers do.",
		Evidence: fmt.Sprintf("%s had a consumer and a lag of exactly 1 %s.",
			words.Count(marked(w), "partition"), human.Between(w.first.To, w.last.To)),
		Advice: fmt.Sprintf("Set activationLagThreshold to %d, if that many real records may wait for the next.", len(s.Partitions)),
		From:   w.first.To, To: w.last.To,
	}
}
