package findings

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/figures"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// partitionCap finds a load that needs more consumers than there are partitions, and replicas beyond that number.
func partitionCap(s *study) *record.Finding {
	partitions := len(s.Partitions)
	w, length := s.longest(s.overloadsPartitions)
	_, most := s.Replicas.Desired.Range(0, s.Seconds)
	if length == 0 && (most.Count <= partitions || partitions == 0) {
		return nil
	}
	finding := &record.Finding{
		Message: fmt.Sprintf("There were more replicas than the %s, and the extra ones sat idle.", words.Count(partitions, "partition")),
		From:    most.T, To: s.Seconds,
	}
	if fewer, ok := s.Replicas.Desired.First(most.T, s.Seconds, func(n int) bool { return n <= partitions }); ok {
		finding.To = fewer.T
	}
	var evidence, advice []string
	if length > 0 {
		finding.From, finding.To = w.first.To, w.last.To
		finding.Message = fmt.Sprintf("The load needs more consumers than its %s can feed, so more replicas cannot help.",
			words.Count(partitions, "partition"))
		each := s.capacity
		if each == 0 {
			each = w.total(w.served) / float64(partitions)
		}
		evidence = append(evidence, fmt.Sprintf("%s records/s arrived %s; a consumer on every partition processes %s.",
			words.Number(w.total(w.arrivals)), human.Between(w.first.To, w.last.To), words.Number(each*float64(partitions))))
		advice = append(advice, fmt.Sprintf("Use at least %s partitions, or make the consumer faster.",
			words.Number(math.Ceil(w.total(w.arrivals)/each))))
	}
	if most.Count > partitions {
		evidence = append(evidence, s.extraReplicas(most))
		advice = append(advice, fmt.Sprintf("Keep maxReplicaCount at or below the partition count, now %d.", partitions))
	}
	finding.Evidence, finding.Advice = strings.Join(evidence, " "), strings.Join(advice, " ")
	return finding
}

// overloadsPartitions reports whether most partitions lost ground, and would with a consumer each.
func (s *study) overloadsPartitions(w window) bool {
	if 2*w.count(w.losing) <= w.partitions() {
		return false
	}
	if s.capacity > 0 {
		return w.total(w.arrivals) > 1.02*s.capacity*float64(w.partitions())
	}
	served := w.total(w.served)
	return w.group != nil && w.group.Members >= w.partitions() && served > 0 && w.total(w.arrivals) > 1.25*served
}

func (s *study) extraReplicas(most record.Step) string {
	text := fmt.Sprintf("At %s the desired count was %d", words.Seconds(most.T), most.Count)
	if most.Count == len(s.Partitions)+1 && s.scalesOnLag() && most.Count > s.Setup.Scaling.MinReplicas {
		return text + ": the one extra replica that KEDA's rules can leak, since its partition cap rounds down and " +
			"the HPA rounds up. It got no partition."
	}
	return text + ", and a partition has only one reader."
}

func (s *study) scalesOnLag() bool { return s.Autoscaler == "lag" || s.Autoscaler == "keda" }

// maxReplicas finds a load that some count keeps up with, but none that is allowed.
func maxReplicas(s *study) *record.Finding {
	limit := s.Setup.Scaling.MaxReplicas
	if limit == 0 || s.Autoscaler == "none" {
		return nil
	}
	var first, last record.Span
	var held float64
	needed := 0
	for _, span := range record.Spans(s.Replicas.Needed, s.Replicas.Desired, s.Seconds) {
		if span.A > limit && span.B >= limit {
			if held == 0 {
				first = span
			}
			last, held, needed = span, held+span.To-span.From, max(needed, span.A)
		}
	}
	if held < s.Setup.Consumer.CatchUpSeconds() {
		return nil
	}
	return &record.Finding{
		Message: fmt.Sprintf("The load needs %s, but the maximum is %d.", words.Count(needed, "replica"), limit),
		Evidence: fmt.Sprintf("The count was held at the maximum for %s while more were needed, first at %s.",
			words.Seconds(held), words.Seconds(first.From)),
		Advice: fmt.Sprintf("Raise maxReplicaCount to at least %d, or make the consumer faster.", needed),
		From:   first.From, To: last.To,
	}
}

// toleranceGap finds a count that stays just short of the partition count although more are needed and the lag grows.
// KEDA caps its metric at the partition count, and the HPA ignores a metric that is within 10% of its target.
func toleranceGap(s *study) *record.Finding {
	const tolerance, syncs = 1.1, 4
	partitions := len(s.Partitions)
	for _, span := range record.Spans(s.Replicas.Needed, s.Replicas.Desired, s.Seconds) {
		needed, desired := span.A, span.B
		if !s.scalesOnLag() || needed <= desired || desired >= s.Setup.Scaling.MaxReplicas ||
			float64(partitions) > tolerance*float64(desired) || span.To-span.From < syncs*s.Setup.Scaling.SyncSeconds {
			continue
		}
		samples := s.Samples(span.From, span.To)
		if len(samples) == 0 {
			continue
		}
		lowest, _ := figures.LagRange(samples)
		_, highest := figures.LagRange(s.Samples(lowest.T, span.To))
		if float64(highest.Lag-lowest.Lag) > lowest.Offered*s.Setup.Consumer.CatchUpSeconds() {
			return &record.Finding{
				Message: fmt.Sprintf("Scaling stops at %d of the %d replicas needed: "+
					"KEDA's capped metric is within the HPA's tolerance, so no lag can add more.", desired, needed),
				Evidence: fmt.Sprintf("The count stood still %s, on %d partitions, while the lag grew from %s to %s.",
					human.Between(span.From, span.To), partitions, words.Number(lowest.Lag), words.Number(highest.Lag)),
				Advice: fmt.Sprintf(`Set allowIdleConsumers: "true" with maxReplicaCount: %d.`, partitions),
				From:   span.From, To: span.To,
			}
		}
	}
	return nil
}

// downstreamLimit finds several consumers that all have a backlog, and together process far less than each could.
// Where a consumer's speed is not known, the fastest that any was seen to work off a backlog stands for it.
func downstreamLimit(s *study) *record.Finding {
	each := s.capacity
	for _, w := range s.windows {
		if working := s.working(w); s.capacity == 0 && working > 0 {
			each = max(each, w.total(w.servedBehind)/float64(working))
		}
	}
	share := 0.75
	if s.capacity == 0 {
		share = 0.5 // The highest of many noisy readings is too high.
	}
	w, length := s.longest(func(w window) bool {
		working := s.working(w)
		return working >= 2 && w.total(w.served) < share*each*float64(working)
	})
	if length < 2 {
		return nil
	}
	// The group may have changed during the series, so the figures are those of its last window.
	last := s.windows[slices.IndexFunc(s.windows, func(one window) bool { return one.last == w.last })]
	working := s.working(last)
	return &record.Finding{
		Message: "Throughput does not grow with replicas: something that they share, such as a database, sets the pace.",
		Evidence: fmt.Sprintf("%s with a backlog processed %s records/s together %s. One alone processes %s, so they could do %s.",
			words.Count(working, "consumer"), words.Number(last.total(last.served)), human.Between(last.first.To, last.last.To),
			words.Number(each), words.Number(each*float64(working))),
		Advice: "Find what the consumers wait for. Until that is faster, a lower maxReplicaCount does the same work for less.",
		From:   w.first.To, To: w.last.To,
	}
}

// working counts the group members that were working off a backlog for the whole window. The record does not
// say which of a replica's members held a partition, so this is the fewest that an even assignment allows.
func (s *study) working(w window) int {
	members := 0
	for _, partitions := range s.backlogged(w) {
		perMember := (w.partitions()-1)/max(w.group.Members, 1) + 1
		members += min((partitions-1)/perMember+1, s.threads())
	}
	return members
}
