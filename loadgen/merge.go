package loadgen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lagrig/lagrig/loadgen/latency"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

// Merge adds up the summaries of all shards of one run. How far it was behind is how far its worst shard was.
func Merge(shards []Summary) (Summary, error) {
	if err := checkShards(shards); err != nil {
		return Summary{}, err
	}
	worst := slices.MaxFunc(shards, func(a, b Summary) int { return cmp.Compare(a.MaxBehindSeconds, b.MaxBehindSeconds) })
	merged := Summary{
		Topic: worst.Topic, Rate: worst.Rate, Seed: worst.Seed, Shard: timetable.Shard{Count: 1},
		Start:              slices.MinFunc(shards, func(a, b Summary) int { return a.Start.Compare(b.Start) }).Start,
		Figures:            Figures{MaxBehindSeconds: worst.MaxBehindSeconds, BehindCause: worst.BehindCause, Failures: map[string]int64{}},
		BehindLimitSeconds: worst.BehindLimitSeconds, Histogram: latency.New(),
	}
	for _, shard := range shards {
		merged.Scheduled += shard.Scheduled
		merged.Sent += shard.Sent
		merged.Acknowledged += shard.Acknowledged
		merged.Failed += shard.Failed
		merged.Bytes += shard.Bytes
		merged.CPUSeconds += shard.CPUSeconds
		merged.ThrottledSeconds += shard.ThrottledSeconds
		merged.Seconds = max(merged.Seconds, shard.Start.Sub(merged.Start).Seconds()+shard.Seconds)
		merged.Interrupted = merged.Interrupted || shard.Interrupted
		merged.Histogram.Merge(shard.Histogram)
		for cause, records := range shard.Failures {
			merged.Failures[cause] += records
		}
	}
	merged.Latency = merged.Histogram.Percentiles()
	return merged, nil
}

func checkShards(shards []Summary) error {
	if len(shards) == 0 {
		return errors.New("there are no results to merge")
	}
	first := shards[0]
	seen := map[int64]bool{}
	for _, s := range shards {
		switch {
		case s.Topic != first.Topic || s.Rate != first.Rate || s.Seed != first.Seed || s.Shard.Count != first.Shard.Count:
			return fmt.Errorf("shards %v and %v are of different runs: their topic, rate, seed or number of shards differs", first.Shard, s.Shard)
		case seen[s.Shard.Index]:
			return fmt.Errorf("shard %v is given twice", s.Shard)
		case s.Histogram.Count() != s.Acknowledged:
			return fmt.Errorf("shard %v has %d latencies for %d acknowledged records", s.Shard, s.Histogram.Count(), s.Acknowledged)
		}
		seen[s.Shard.Index] = true
	}
	for index := range first.Shard.Stride() {
		if !seen[index] {
			return fmt.Errorf("shard %d/%d is missing", index, first.Shard.Count)
		}
	}
	return nil
}
