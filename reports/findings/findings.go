// Package findings lets a run diagnose itself. Each rule looks at what the broker and the workload showed, and never
// at what the scenario meant to provoke, so it says the same of a user's own consumer.
package findings

import (
	"slices"

	"github.com/lagrig/lagrig/reports/record"
)

// The rules.
const (
	GeneratorBehind = "generator-behind"
	NeverCommits    = "never-commits"
	StuckPartition  = "stuck-partition"
	PodsPending     = "pods-pending"
	HotPartition    = "hot-partition"
	DownstreamLimit = "downstream-limit"
	PartitionCap    = "partition-cap"
	MaxReplicas     = "max-replicas"
	ToleranceGap    = "tolerance-gap"
	FalseLag        = "false-lag"
	Flapping        = "flapping"
	SlowStart       = "slow-start"
)

var (
	// Slowing are the rules that can explain too few replicas, lag and waiting.
	Slowing = []string{
		NeverCommits, StuckPartition, PodsPending, HotPartition, DownstreamLimit, PartitionCap, MaxReplicas, ToleranceGap,
		Flapping, SlowStart,
	}
	// Costly are the rules that can explain too many replicas.
	Costly = []string{NeverCommits, StuckPartition, HotPartition, DownstreamLimit, PartitionCap, FalseLag, Flapping}
)

// kafkaOnly are the rules that go by partitions and commits, which a queue does not have.
var kafkaOnly = []string{NeverCommits, StuckPartition, HotPartition, DownstreamLimit, PartitionCap, ToleranceGap, FalseLag}

// rules are in order of how surely each is a root cause, and not a symptom of another.
var rules = []struct {
	name string
	find func(*study) *record.Finding
}{
	{GeneratorBehind, generatorBehind},
	{NeverCommits, neverCommits},
	{StuckPartition, stuckPartition},
	{PodsPending, podsPending},
	{HotPartition, hotPartition},
	{DownstreamLimit, downstreamLimit},
	{PartitionCap, partitionCap},
	{MaxReplicas, maxReplicas},
	{ToleranceGap, toleranceGap},
	{FalseLag, falseLag},
	{Flapping, flapping},
	{SlowStart, slowStart},
}

// Find applies every rule to a run whose summary and scale-ups are filled in.
func Find(run *record.Run) []record.Finding {
	s := newStudy(run)
	found := []record.Finding{}
	for _, rule := range rules {
		if run.Setup.Queue != nil && slices.Contains(kafkaOnly, rule.name) {
			continue
		}
		if finding := rule.find(s); finding != nil {
			finding.Rule = rule.name
			found = append(found, *finding)
		}
	}
	return found
}
