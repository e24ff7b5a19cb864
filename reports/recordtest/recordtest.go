// Package recordtest makes up consistent records of runs, for tests of what judges and draws them.
package recordtest

import (
	"fmt"
	"slices"
	"time"

	"github.com/lagrig/lagrig/reports/record"
)

// Markup is a name that means something in HTML, XML, JavaScript and Markdown. Every view must show it as it is.
const Markup = "</script><b id=\"markup\">&amp;]]> `a` *b* _c_ ~~d~~ [e](f) ![g](h) | $i$ \\ https://j.example www.k.example :tada:"

// Steps builds a count over time from pairs of a time and a count.
func Steps(pairs ...float64) record.Steps {
	steps := record.Steps{}
	for i := 0; i < len(pairs); i += 2 {
		steps.Set(pairs[i], int(pairs[i+1]))
	}
	return steps
}

// Burst returns 60 s on 4 partitions. From 5 s to 35 s the load needs 4 replicas. They are asked for at 10 s,
// scheduled at 11 s, ready at 13 s and assigned at 15 s, and asked to go at 50 s.
func Burst() *record.Run { return Play(60, 4, Steps(0, 0, 5, 4, 35, 0), Steps(0, 0, 10, 4, 50, 0)) }

// Day returns 24 hours on 64 partitions, with a decision every 15 s.
func Day() *record.Run {
	const seconds = 24 * 3600
	var needed, desired record.Steps
	for t := 0; t < seconds; t += 15 {
		count := 2 + min(t, seconds-t)/1200
		needed.Set(float64(t), count)
		desired.Set(float64(t), count+t/15%3)
	}
	return Play(seconds, 64, needed, desired)
}

// Play returns an unjudged run in which each replica that is needed stands for 80 records/s, spread evenly, and each
// that is assigned processes 120. A rise of desired takes 1 s to be scheduled, 3 s to be ready and 5 s to be assigned.
func Play(seconds, partitions int, needed, desired record.Steps) *record.Run {
	run := &record.Run{FormatVersion: record.FormatVersion, Scenario: "burst", Env: "sim", Autoscaler: "lag", Seed: 1}
	run.Setup = record.Setup{
		Command: "lagrig run burst --env sim --seed 1", Seconds: float64(seconds), Clocks: &record.Clocks{},
		Topics:   []record.Topic{{Name: "orders", Partitions: partitions, Rate: "320", Keys: "none", Arrivals: "even"}},
		Consumer: record.Consumer{WorkTimeSeconds: 1.0 / 120, Threads: 1, CommitIntervalSeconds: 1},
		Scaling:  record.Scaling{Requested: "lag", MaxReplicas: partitions, PollingSeconds: 5, SyncSeconds: 15},
		Expect:   []record.Expectation{{Kind: "lost", Max: new(0.0)}},
	}
	run.Started, run.Seconds = time.Date(2026, time.January, 5, 0, 0, 0, 0, time.UTC), float64(seconds)
	run.Replicas = record.Replicas{
		Needed: needed, Desired: desired, Running: delay(desired, 1), Ready: delay(desired, 3), Assigned: delay(desired, 5),
	}
	for p := range partitions {
		run.Partitions = append(run.Partitions, record.Partition{Topic: "orders", Partition: p})
	}
	for i := 1; i < len(desired); i++ {
		run.Decisions = append(run.Decisions, record.Decision{
			T: desired[i].T, From: desired[i-1].Count, To: desired[i].Count, Rule: "metric",
			Reasons: []string{fmt.Sprintf("a lag of %d at 100 a replica asks for %d", 100*desired[i].Count-i%97, desired[i].Count)},
		})
	}
	flow(run)
	return run
}

func delay(steps record.Steps, seconds float64) record.Steps {
	var delayed record.Steps
	for i, step := range steps {
		if i > 0 && step.Count > steps[i-1].Count {
			step.T += seconds
		}
		delayed.Set(step.T, step.Count)
	}
	return delayed
}

// flow fills in the samples, intervals and ledger.
func flow(run *record.Run) {
	replicas, partitions := run.Replicas, int64(len(run.Partitions))
	perInterval := (int(run.Seconds) + record.MaxIntervals - 1) / record.MaxIntervals
	var produced, consumed, peak int64
	var waits record.Histogram
	for second := range int(run.Seconds) + 1 {
		t := float64(second)
		produced += 80 * int64(max(replicas.Needed.At(t-1), 0))
		finished := min(produced-consumed, 120*int64(replicas.Assigned.At(t-1)))
		consumed += finished
		peak = max(peak, produced-consumed)
		waits.Add(0.01+float64(produced-consumed)/320, finished)
		run.Timeline = append(run.Timeline, record.Sample{
			T: t, Offered: 80 * float64(max(replicas.Needed.At(t), 0)), Produced: produced, Consumed: consumed, Lag: produced - consumed,
			Needed: new(replicas.Needed.At(t)), Desired: replicas.Desired.At(t), Ready: replicas.Ready.At(t), Assigned: replicas.Assigned.At(t),
		})
		if second > 0 && (second%perInterval == 0 || t == run.Seconds) {
			each := func(total int64) []int64 { return slices.Repeat([]int64{total / partitions}, int(partitions)) }
			run.Intervals = append(run.Intervals, record.Interval{
				To: t, Start: each(0), End: each(produced), Committed: each(consumed), PeakLag: each(peak), Waits: waits,
			})
			peak, waits = 0, record.Histogram{}
		}
	}
	run.Delivery = record.Delivery{Scheduled: produced, Acknowledged: produced}
	run.Ledger = record.Ledger{
		Produced: produced, Consumed: consumed, Waiting: produced - consumed, Lost: new(int64(0)), Duplicates: new(int64(0)),
	}
}
