package findings

import (
	"fmt"

	"github.com/lagrig/lagrig/internal/words"
	"github.com/lagrig/lagrig/reports/human"
	"github.com/lagrig/lagrig/reports/record"
)

// hotPartition finds a partition that gets at least twice its share, and more than one consumer can process.
func hotPartition(s *study) *record.Finding {
	var worst *record.Finding
	var worstRate float64
	for p := range s.Partitions {
		capacity := s.capacity
		if capacity == 0 {
			capacity = s.bestServed(p)
		}
		w, length := s.longest(func(w window) bool {
			return p < w.partitions() && capacity > 0 && w.arrivals(p) > 1.05*capacity && w.losing(p) &&
				w.arrivals(p) >= 2*s.siblingArrivals(w, p)
		})
		if length == 0 || w.arrivals(p) <= worstRate {
			continue
		}
		worstRate, worst = w.arrivals(p), &record.Finding{
			Message: words.Capital(s.name(p)) + " gets more records than one consumer can process, so more replicas cannot help.",
			Evidence: fmt.Sprintf("It received %s records/s %s, against %s on the topic's other partitions. "+
				"One consumer processes %s records/s. Its lag reached %s.",
				words.Number(w.arrivals(p)), human.Between(w.first.To, w.last.To), words.Number(s.siblingArrivals(w, p)),
				words.Number(capacity), words.Number(offsets(w.last, p).Lag())),
			Advice: "Spread the keys more evenly, or make the consumer faster. " +
				`limitToPartitionsWithLag: "true" saves the idle replicas, but does not cure the lag.`,
			From: w.first.To, To: w.last.To,
		}
	}
	return worst
}

// bestServed returns the highest rate at which a partition was ever committed.
func (s *study) bestServed(p int) float64 {
	best := 0.0
	for _, w := range s.windows {
		if p < w.partitions() {
			best = max(best, w.served(p))
		}
	}
	return best
}

// siblingArrivals returns the mean rate of the other partitions of p's topic or, if there are none, p's own.
func (s *study) siblingArrivals(w window, p int) float64 {
	if s.traffic[w] == nil {
		s.traffic[w] = map[string]traffic{}
		for p, partition := range s.Partitions[:w.partitions()] {
			sum := s.traffic[w][partition.Topic]
			s.traffic[w][partition.Topic] = traffic{sum.rate + w.arrivals(p), sum.partitions + 1}
		}
	}
	topic := s.traffic[w][s.Partitions[p].Topic]
	if topic.partitions == 1 {
		return topic.rate
	}
	return max(topic.rate-w.arrivals(p), 0) / float64(topic.partitions-1)
}

// stuckPartition finds a partition whose commit stands still although its owner has nothing else to catch up on.
func stuckPartition(s *study) *record.Finding {
	if neverCommits(s) != nil {
		return nil
	}
	var worst window
	var worstPartition, worstLength, stuck int
	for p := range s.Partitions {
		w, length := s.longest(func(w window) bool {
			// A replica that works off a backlog may well neglect its other partitions meanwhile.
			return w.frozen(p) && offsets(w.last, p).Lag() > 1 && s.backlogged(w)[w.owner(p)] == 0
		})
		if length < 3 {
			continue
		}
		if stuck++; length > worstLength {
			worst, worstPartition, worstLength = w, p, length
		}
	}
	if stuck == 0 {
		return nil
	}
	name, last := words.Capital(s.name(worstPartition)), offsets(worst.last, worstPartition)
	finding := &record.Finding{
		Message: name + " is stuck: it has a consumer and records to read, but its committed offset does not move.",
		Evidence: fmt.Sprintf("It stayed at offset %s %s, while its lag reached %s.",
			words.Number(max(last.Committed, last.Start)), human.Between(worst.first.To, worst.last.To), words.Number(last.Lag())),
		Advice: "Look at the record at that offset, and send records that keep failing to a dead-letter topic. " +
			`excludePersistentLag: "true" stops the lag from adding replicas, but does not get it processed.`,
		From: worst.first.To, To: worst.last.To,
	}
	if stuck > 1 {
		finding.Evidence += fmt.Sprintf(" In all, %d partitions stood still like that.", stuck)
	}
	return finding
}

// frozen reports whether a partition had an owner and lag for the whole window, and no commit.
func (w window) frozen(p int) bool {
	return p < w.partitions() && w.owner(p) != record.NoOwner && w.behind(p) && w.served(p) == 0
}
