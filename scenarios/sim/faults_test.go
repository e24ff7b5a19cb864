package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lagrig/lagrig/reports/record"
)

// fourReplicas each get 50 records/s and could finish 100.
const fourReplicas = `
	topic: {partitions: 4}
	load: {rate: "200:200s,0:20s"}
	initial: {replicas: 4}
	consumer: {workTime: 10ms, commitInterval: 5s, sessionTimeout: 20s}
	faults: `

func wantAllConsumed(t *testing.T, run *record.Run) {
	t.Helper()
	between(t, "consumed", run.Summary.Consumed, 40000, 40000)
	between(t, "final lag", *run.Summary.FinalLag, 0, 0)
}

func TestKill(t *testing.T) {
	run := play(t, fourReplicas+"[{at: 30s, kill: 1}]")
	between(t, "consumed until the session times out", consumedBetween(run, 31, 48), 17*150-3, 17*150+3)
	between(t, "longest wait", *run.Summary.WaitMaxSeconds, 19, 23.5)
	between(t, "duplicates, of one commit interval at most", *run.Summary.Duplicates, 1, 250)
	between(t, "ready after the replacement", run.Replicas.Ready.At(35), 4, 4)
	wantAllConsumed(t, run)
}

func TestStopBroker(t *testing.T) {
	run := play(t, fourReplicas+"[{at: 30s, stopBroker: true, for: 20s}]"+scaled("pollingInterval: 1, cooldownPeriod: 5", `lagThreshold: "150"`))
	between(t, "consumed in the outage", consumedBetween(run, 31, 50), 0, 0)
	between(t, "replicas in the outage", run.Replicas.Desired.At(49), run.Replicas.Desired.At(30), run.Replicas.Desired.At(30))
	between(t, "longest wait", *run.Summary.WaitMaxSeconds, 20, 23)
	if !slices.ContainsFunc(run.Decisions, func(d record.Decision) bool { return d.Rule == "read-failed" }) {
		t.Error("no decision tells of a failed read")
	}
	wantAllConsumed(t, run)
}

func TestSlowConsumer(t *testing.T) {
	run := play(t, fourReplicas+"[{at: 30s, slowConsumer: 4, for: 20s}]")
	between(t, "consumed while slow", consumedBetween(run, 30, 50), 1995, 2005)
	between(t, "consumed while catching up", consumedBetween(run, 51, 56), 1995, 2005)
	wantAllConsumed(t, run)
}

func TestBlockPartition(t *testing.T) {
	run := play(t, fourReplicas+"[{at: 30s, blockPartition: 2, for: 40s}]")
	during := run.Intervals[68]
	between(t, "commit of the blocked partition", during.Committed[2], 1499, 1500)
	between(t, "commit of another", during.Committed[1], 3200, 3450)
	wantAllConsumed(t, run)
}

func TestAddPartitions(t *testing.T) {
	run := play(t, fourReplicas+"[{at: 100s, addPartitions: 4}]")
	between(t, "records on a new partition", run.Intervals[219].End[7], 2450, 2500)
	between(t, "longest wait", *run.Summary.WaitMaxSeconds, 0, 7)
	wantAllConsumed(t, run)
}

const overloaded = `
	topic: {partitions: 8}
	load: {rate: "750:100s"}
	consumer: {workTime: 10ms}
	faults: `

func TestQuota(t *testing.T) {
	run := play(t, overloaded+"[{at: 0s, quota: 3, for: 60s}]"+scaled("maxReplicaCount: 8", ""))
	between(t, "desired under the quota", run.Replicas.Desired.At(59), 8, 8)
	between(t, "running under the quota", run.Replicas.Running.At(59), 3, 3)
	between(t, "ready afterwards", run.Replicas.Ready.At(66), 8, 8)
	if run.Pods[7].Unschedulable == "" {
		t.Error("the last pod has no reason for its wait")
	}
}

func TestRestartAutoscaler(t *testing.T) {
	run := play(t, overloaded+"[{at: 15s, restartAutoscaler: true}]"+scaled("maxReplicaCount: 8", ""))
	between(t, "desired after the missed sync", run.Replicas.Desired.At(17), 4, 4)
	between(t, "desired later", run.Replicas.Desired.At(47), 8, 8)
}

// An eager member whose record outlasts the rebalance timeout is dropped. Its return starts the next rebalance, which
// drops the member that took the record over, so the record is done again and again and never committed.
func TestRecordThatOutlastsARebalance(t *testing.T) {
	const text = `
		topic: {partitions: 2}
		load: {rate: "0:2000s"}
		initial: {replicas: 1, backlog: 1}
		consumer: {workTime: 400s, rebalance: %s}`
	run := play(t, fmt.Sprintf(text, "eager")+scaled("minReplicaCount: 2", ""))
	between(t, "duplicates", *run.Summary.Duplicates, 3, 5)
	between(t, "final lag", *run.Summary.FinalLag, 1, 1)

	run = play(t, fmt.Sprintf(text, "cooperative")+scaled("minReplicaCount: 2", ""))
	between(t, "cooperative duplicates", *run.Summary.Duplicates, 0, 0)
	between(t, "cooperative final lag", *run.Summary.FinalLag, 0, 0)
}
