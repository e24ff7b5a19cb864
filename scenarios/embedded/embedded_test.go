package embedded_test

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/reports/terminal"
	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/embedded"
)

const (
	quick = "consumer: {workTime: 5ms, commitInterval: 200ms, sessionTimeout: 6s}\n"
	// scaled wakes within a second, and is back at zero three seconds after the work is done.
	scaled = `
scaledObject:
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: a, annotations: {lagrig.io/sync-period: 1s}}
  spec:
    scaleTargetRef: {name: a}
    pollingInterval: 1
    cooldownPeriod: 3
    triggers: [{type: kafka, metadata: {bootstrapServers: unused, consumerGroup: "<g>", topic: "<t>", lagThreshold: "5"}}]
`
)

// Each story's own expectations are its test. Their deadlines are several times what an idle machine needs.
var stories = map[string]string{
	"from zero and back": quick + scaled + `
topic: {partitions: 3}
load: {rate: "0:1s,100:6s,0:13s"}
expect: [{replicas: {to: 1s, max: 0}}, {reaches: {replicas: 3, by: 12s}}, {zero: {by: 20s}}, {consumed: {min: 600}}, {duplicates: {max: 0}}]`,

	"a backlog that was never committed, over two topics": quick + `
topics: [{name: a, partitions: 2, load: {rate: "0:8s"}}, {name: b, partitions: 1, load: {rate: "10:2s"}}]
initial: {replicas: 2, backlog: 101, committed: false}
expect: [{produced: {min: 121, max: 121}}, {consumed: {min: 121}}, {lost: {max: 0}}]`,

	"a kill loses nothing, and repeats what was not committed": `
consumer: {workTime: 5ms, commitInterval: 1m, sessionTimeout: 6s}
topic: {partitions: 1}
load: {rate: "50:4s,0:16s"}
initial: {replicas: 1}
faults: [{at: 3s, kill: 1}]
expect: [{consumed: {min: 200}}, {lost: {max: 0}}, {duplicates: {min: 1}}]`,

	"a consumer that commits first is caught losing records": `
consumer: {workTime: 100ms, commitInterval: 100ms, commitFirst: true, sessionTimeout: 6s}
topic: {partitions: 1}
load: {rate: "100:3s,0:2s"}
initial: {replicas: 1}
faults: [{at: 3s, kill: 1}]
expect: [{lost: {min: 1}}]`,

	"a broker outage loses nothing": quick + `
topic: {partitions: 2}
load: {rate: "50:8s,0:14s"}
initial: {replicas: 1}
faults: [{at: 2s, stopBroker: true, for: 3s}]
expect: [{consumed: {min: 400}}, {lost: {max: 0}}, {waitMaxSeconds: {min: 2.5}}]`,

	"retention deletes what waits too long": `
consumer: {workTime: 1s}
topic: {partitions: 1, retention: 1s}
load: {rate: "50:5s"}
initial: {replicas: 0}
expect: [{expired: {min: 50}}, {waiting: {min: 25}}, {lost: {max: 0}}]`,

	"a blocked partition keeps its records": quick + `
topic: {partitions: 2}
load: {rate: "0:1s,50:2s,0:5s"}
initial: {replicas: 1}
faults: [{at: 0s, blockPartition: 1}]
expect: [{consumed: {min: 50, max: 50}}, {waitP99Seconds: {min: 6}}]`,

	"added partitions are used": quick + `
topic: {partitions: 1}
load: {rate: "20:20s"}
initial: {replicas: 2}
faults: [{at: 1s, addPartitions: 1}]
expect: [{rebalances: {min: 1}}, {lost: {max: 0}}]`,

	"a quota holds replicas back": quick + scaled + `
topic: {partitions: 4}
load: {rate: "400:14s"}
faults: [{at: 0s, quota: 2, for: 7s}, {at: 3s, restartAutoscaler: true}]
expect: [{replicas: {to: 7s, max: 2}}, {reaches: {replicas: 4, by: 14s}}]`,

	"replicas share a limit downstream": `
consumer: {workTime: 1ms, sharedLimit: 20}
topic: {partitions: 4}
load: {rate: "200:5s"}
initial: {replicas: 4}
expect: [{consumed: {min: 40, max: 125}}]`,
}

func plan(t *testing.T, text string) *scenarios.Plan {
	t.Helper()
	scenario, err := scenarios.Parse("story.yaml", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Plan(embedded.Environment{}, scenarios.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestStories(t *testing.T) {
	t.Parallel()
	var running sync.WaitGroup // They mostly wait, so they do not queue for t.Parallel's one slot a core.
	defer running.Wait()
	for name, text := range stories {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				run, err := plan(t, text).Run(t.Context(), nil)
				if err != nil {
					t.Fatal(err)
				}
				if run.Verdict != record.Passed {
					_ = terminal.Verdict(t.Output(), run)
					t.Fail()
				}
			})
		})
	}
}

func TestAnInterruptLeavesABalancedPartialRecord(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	run, err := plan(t, quick+"topic: {partitions: 2}\nload: {rate: '500:10m'}\ninitial: {replicas: 1}\nexpect: [lost: {max: 0}]").
		Run(ctx, func(sample record.Sample) {
			if sample.Consumed > 0 {
				interrupt()
			}
		})
	if exit.CodeOf(err) != exit.Interrupted || run == nil {
		t.Fatalf("got %v and record %v, want an interrupt and a record", err, run != nil)
	}
	l := run.Ledger
	if run.Verdict != record.Inconclusive || l.Consumed == 0 || l.Produced != l.Consumed+l.Waiting || *l.Lost != 0 {
		t.Errorf("verdict %s, ledger %+v", run.Verdict, l)
	}
	if waits := run.Unfinished.Total(); waits != l.Waiting {
		t.Errorf("%d ages for %d waiting records", waits, l.Waiting)
	}
	if !slices.IsSortedFunc(run.Timeline, func(a, b record.Sample) int { return int(a.Produced - b.Produced) }) {
		t.Error("the produced total falls")
	}
}
