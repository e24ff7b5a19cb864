package explain_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lagrig/lagrig/autoscaler/check"
	"github.com/lagrig/lagrig/autoscaler/explain"
	"github.com/lagrig/lagrig/autoscaler/manifest"
)

const none = -1

// object is a ScaledObject with one Kafka trigger. spec and metadata are flow-style entries.
func object(spec, metadata string, moreTriggers ...string) string {
	return fmt.Sprintf(`apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: orders, namespace: shop}
spec: {scaleTargetRef: {name: worker}, triggers: [%s], %s}`, strings.Join(append([]string{kafka("topic: orders, " + metadata)}, moreTriggers...), ", "), spec)
}

func kafka(metadata string) string {
	return "{type: kafka, metadata: {bootstrapServers: 'kafka.data:9092', consumerGroup: billing, " + metadata + "}}"
}

// alike returns partitions of orders that all have the same offsets.
func alike(count int32, start, committed, end int64) (partitions []explain.Partition) {
	for id := range count {
		partitions = append(partitions, explain.Partition{Topic: "orders", ID: id, Start: &start, End: end, Committed: &committed})
	}
	return partitions
}

func with(partitions []explain.Partition, id int, committed, end int64) []explain.Partition {
	partitions[id].Committed, partitions[id].End = &committed, end
	return partitions
}

func ago(seconds float64, partitions []explain.Partition) *explain.Earlier {
	return &explain.Earlier{SecondsAgo: seconds, Partitions: partitions}
}

func load(t testing.TB, text string) (*manifest.Set, *manifest.Scaled) {
	t.Helper()
	set, err := manifest.Load(strings.NewReader(text), "-")
	if err != nil {
		t.Fatal(err)
	}
	scaled, err := set.Select("")
	if err != nil {
		t.Fatal(err)
	}
	return set, scaled
}

func explained(t testing.TB, text string, state *explain.State) (*explain.Explanation, string) {
	t.Helper()
	set, scaled := load(t, text)
	e, err := explain.Explain(set, scaled, state, nil)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := e.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	return e, out.String()
}

type situation struct {
	manifest string
	replicas int
	state    explain.State

	metric  float64
	desired int
	hears   []string
	spared  string // A rule that must not be raised.
}

func (s situation) run(t *testing.T) {
	s.state.Replicas = &s.replicas
	e, text := explained(t, s.manifest, &s.state)
	metric := float64(none)
	if e.Metric != nil {
		metric = *e.Metric
	}
	unsaid := slices.DeleteFunc(s.hears, func(words string) bool { return strings.Contains(text, words) })
	if metric != s.metric || e.Desired != s.desired || len(unsaid) > 0 || slices.ContainsFunc(e.Findings, func(f check.Finding) bool { return f.Rule == s.spared }) {
		t.Errorf("want metric %v, desired %d, no %q, and also %q; got:\n%s", s.metric, s.desired, s.spared, unsaid, text)
	}
}

// TestSituations has what offsets can show of the troubles that users report. Package check has the rest.
func TestSituations(t *testing.T) {
	type state = explain.State
	const fallback = "minReplicaCount: 1, maxReplicaCount: 2, fallback: {failureThreshold: 3, replicas: 1}"
	twoTopics := slices.Concat(alike(6, 0, 0, 50), alike(6, 0, 0, 50))
	for i := range twoTopics[6:] {
		twoTopics[6+i].Topic = "refunds"
	}
	hot, stuck := with(alike(12, 0, 0, 0), 0, 500, 9000), with(alike(6, 0, 700, 700), 2, 123, 700)
	stuckBefore := ago(10, with(alike(6, 0, 600, 600), 2, 123, 600))

	for name, s := range map[string]situation{
		"1 deleted records": {
			object("maxReplicaCount: 20", "offsetResetPolicy: earliest, lagThreshold: '100'"), 6, state{Partitions: alike(6, 50_000, none, 50_000)},
			600, 6, []string{"300,000", "no record can be read, so all of this lag is false", "2.21", "scaleToZeroOnInvalidOffset hides it", "it stays at 6"}, "partition-cap",
		},
		"2 no commit": {
			object("maxReplicaCount: 20", "lagThreshold: '5'"), 1, state{Partitions: alike(12, 0, none, 0)},
			12, 3, []string{"partitions 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 11 of orders", "stand-in 1", "commit an offset on each"}, "wrong-group",
		},
		"3 markers": {
			object("", "excludePersistentLag: 'true'"), 1, state{Partitions: alike(4, 0, 100, 101), Earlier: ago(10, alike(4, 0, 100, 101))},
			0, 1, []string{"steady lag of 1", "transaction markers", `activationLagThreshold: "4"`, "real records can then wait", "it stays at 1"}, "stuck-partition",
		},
		"4 one message": {
			object("", "activationLagThreshold: '1'"), 0, state{Partitions: with(alike(3, 0, 7, 7), 1, 7, 8)},
			1, 0, []string{"up to 1 record can wait without limit", `use "0"`}, "transaction-markers",
		},
		"5 asleep for good": {
			object("maxReplicaCount: 3", "scaleToZeroOnInvalidOffset: 'true'"), 0, state{Partitions: alike(2, 0, none, 25), Earlier: ago(10, alike(2, 0, none, 20))},
			0, 0, []string{"deadlock", "end offsets grew by 10", "skips the 50 records"}, "",
		},
		"5 never asleep": {
			object("maxReplicaCount: 3", ""), 0, state{Partitions: alike(2, 0, none, 25)},
			2, 1, []string{"until every partition has a commit", "skips the 50 records"}, "",
		},
		"5 missing partition": {
			object("maxReplicaCount: 3", ""), 1, state{Partitions: alike(1, 0, 0, 25), Earlier: ago(10, alike(2, 0, 0, 0))},
			10, 1, []string{"leave out at least 1 partition", "cap falls to 1"}, "",
		},
		"6 three figures": {
			object("minReplicaCount: 1, maxReplicaCount: 3", ""), 1, state{Partitions: alike(1, 0, 55, 88)},
			10, 1, []string{"Kafka's lag     33", "KEDA's metric   10", "The HPA prints  10/10 (avg)", "maximum of 3 is out of reach", "would get no partition"}, "hot-partition",
		},
		"6 thousandths": {
			object("minReplicaCount: 2", "lagThreshold: '1000'"), 2, state{Partitions: alike(3, 0, 0, 1)},
			3, 2, []string{"1500m/1k (avg)", "m is thousandths"}, "",
		},
		"7 stranded": {
			object("maxReplicaCount: 24", "lagThreshold: '1000'"), 22, state{Partitions: alike(24, 0, 0, 2292)},
			24_000, 22, []string{"tolerance together block the last 2 pods", `allowIdleConsumers: "true" with maxReplicaCount 24`}, "",
		},
		"8 the cap leaks": {
			object("maxReplicaCount: 10", "lagThreshold: '5'"), 4, state{Partitions: with(alike(5, 0, 0, 6), 0, 0, 4)},
			28, 6, []string{"last pod is idle and costs a rebalance", "set maxReplicaCount to 5"}, "",
		},
		"8 the cap holds": {
			object("maxReplicaCount: 10", "lagThreshold: '5'"), 4, state{Partitions: alike(5, 0, 0, 6)},
			25, 5, nil, "partition-cap-leak",
		},
		"9 straight to the maximum": {
			object("minReplicaCount: 1, maxReplicaCount: 5, cooldownPeriod: 30", ""), 1, state{Partitions: alike(6, 0, 50, 833), Earlier: ago(6, alike(6, 0, 0, 833))},
			60, 4, []string{"lag of 41 already asks for the maximum", "200 ms of one pod's work", "cooldownPeriod does nothing", "scaleDown.stabilizationWindowSeconds", "4 within 15 s, 5 within 30 s"}, "",
		},
		"10 hot partition": {
			object("maxReplicaCount: 12", "lagThreshold: '100'"), 12, state{Partitions: hot, Earlier: ago(10, with(alike(12, 0, 0, 0), 0, 0, 7000))},
			1200, 12, []string{"partition 0 of orders", "no replica count drains it", "11 would be idle", "grows by 150/s", "spread the keys"}, "stuck-partition",
		},
		"10 with the option": {
			object("maxReplicaCount: 12", "lagThreshold: '100', limitToPartitionsWithLag: 'true'"), 12, state{Partitions: hot},
			100, 1, []string{"no replica count drains it", "only saves"}, "",
		},
		"11 stuck partition": {
			object("minReplicaCount: 1, maxReplicaCount: 6", "lagThreshold: '50'"), 6, state{Partitions: stuck, Earlier: stuckBefore},
			300, 6, []string{"Partition 2 of orders: stuck at offset 123", "would not get the records processed"}, "hot-partition",
		},
		"11 excluded": {
			object("minReplicaCount: 1, maxReplicaCount: 6", "lagThreshold: '50', excludePersistentLag: 'true'"), 6, state{Partitions: stuck, Earlier: stuckBefore},
			0, 1, []string{"stuck at offset 123", "does not get the records processed"}, "",
		},
		"12 uneven": {
			object("maxReplicaCount: 24", "lagThreshold: '100'"), 8, state{Partitions: with(alike(24, 0, 0, 54), 0, 0, 58)},
			1300, 13, []string{"busiest still has 2, as it does with 12"}, "",
		},
		"12 even": {
			object("maxReplicaCount: 24", "lagThreshold: '100', ensureEvenDistributionOfPartitions: 'true'"), 12, state{Partitions: with(alike(24, 0, 0, 54), 0, 0, 58)},
			2400, 24, []string{"1, 2, 3, 4, 6, 8, 12, 24"}, "",
		},
		"13 a trigger each": {
			object("maxReplicaCount: 12", "lagThreshold: '100'", kafka("topic: refunds, lagThreshold: '100'")), 2, state{Partitions: twoTopics},
			300, 3, []string{"kafka orders asks for 3 and kafka refunds asks for 3", "nothing is summed"}, "",
		},
		"13 no topic": {
			strings.Replace(object("maxReplicaCount: 12", "lagThreshold: '100'"), "topic: orders,", "", 1), 3, state{Partitions: twoTopics},
			600, 6, nil, "several-triggers",
		},
		"13 comma": {
			strings.Replace(object("", ""), "topic: orders", "topic: 'orders,refunds'", 1), 3, state{Partitions: twoTopics},
			none, 3, []string{"A comma does not make a list", "apache-kafka"}, "",
		},
		"14 steady load": {
			object("minReplicaCount: 1, maxReplicaCount: 12, advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 0}}}}", "lagThreshold: '500'"),
			12, state{Partitions: alike(12, 0, 400, 712), Earlier: ago(4, alike(12, 0, 0, 562))},
			3744, 8, []string{"the load needs at least 5 pods", "can flap"}, "",
		},
		"15 end of a backlog": {
			object("maxReplicaCount: 20", "lagThreshold: '5000'"), 20, state{Partitions: alike(20, 0, 1000, 5000), Earlier: ago(10, alike(20, 0, 950, 5000))},
			80_000, 16, []string{"20 would drain it in about 13m20s", "16 now asked for in about 16m40s", "cooperative"}, "",
		},
		"17 outage": {
			object(fallback, ""), 2, state{Error: "not leader for partition"},
			none, 2, []string{"not lag 0", "failed read 4 in a row", "1 within", "currentReplicasIfHigher"}, "",
		},
		"17 without a fallback": {
			object("", ""), 2, state{Error: "not leader for partition"},
			none, 2, []string{"frozen", "it stays at 2"}, "",
		},
		"17 foreseen": {
			object(fallback, ""), 2, state{Partitions: alike(3, 0, 0, 7)},
			21, 2, []string{"If reads fail       1 within"}, "",
		},
		"18 misplaced maximum": {
			object("", "lagThreshold: '20', maxReplicaCount: '20'"), 32, state{Partitions: alike(50, 0, 0, 100)},
			1000, 50, []string{"<stdin>:4: error [misplaced-key]", "maxReplicaCount 100"}, "",
		},
		"19 wrong group": {
			object("maxReplicaCount: 6", ""), 1, state{Partitions: alike(6, 0, none, 9000), Members: []explain.Member{}, OtherGroups: []explain.OtherGroup{{Name: "billings", Members: 1}}},
			6, 1, []string{"no commits and no members", "read by billings (1 member)", "write consumerGroup: billings"}, "no-commit",
		},
		"20 another client's keys": {
			object("", "saslMechanism: PLAIN, saslPassword: hunter2"), 1, state{Error: "EOF"},
			none, 1, []string{"sasl none (the default)", "parameter password"}, "",
		},
		"expired unread": {
			object("", ""), 1, state{Partitions: alike(1, 90, 40, 95)},
			10, 1, []string{"50 records expired unread", "Really waiting  5"}, "partition-cap",
		},
		"commit past the end": {
			object("", ""), 1, state{Partitions: with(alike(2, 0, 0, 30), 1, 50, 0)},
			0, 0, []string{"past the end on partition 1", "cancels real lag"}, "",
		},
		"cooldown running": {
			object("", ""), 3, state{Partitions: alike(3, 0, 5, 5), Time: time.Unix(1100, 0), LastActive: time.Unix(1000, 0)},
			0, 1, []string{"200 s of the cooldown left", "0 within 210 s"}, "",
		},
		"cooldown running, with a behavior": {
			object("advanced: {horizontalPodAutoscalerConfig: {behavior: {}}}", ""), 3, state{Partitions: alike(3, 0, 5, 5), Time: time.Unix(1100, 0), LastActive: time.Unix(1000, 0)},
			0, 1, []string{"200 s of the cooldown left", "1 replica [minimum]"}, "",
		},
		"cooldown running, above the maximum": {
			object("maxReplicaCount: 2", ""), 3, state{Partitions: alike(3, 0, 5, 5), Time: time.Unix(1100, 0), LastActive: time.Unix(1000, 0)},
			0, 2, []string{"200 s of the cooldown left", "2 replicas [maximum]"}, "",
		},
		"a long window and frequent polls": {
			object("minReplicaCount: 1, pollingInterval: 1, advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 1800}}}}", ""),
			3, state{Partitions: alike(3, 0, 5, 5)},
			0, 1, []string{"If nothing changes  1 within"}, "",
		},
		"a Value is not per replica": {
			object("", "", "{type: redis, metricType: Value, metadata: {}}"), 1, state{Partitions: alike(1, 0, 0, 2), Values: explain.Values{"redis": {Value: 1.5, Target: 10}}},
			2, 1, []string{"1500m/10   against the target; m is thousandths"}, "",
		},
		"pending pods": {
			object("", ""), 3, state{Partitions: alike(3, 0, 0, 10), PendingPods: 2},
			30, 3, []string{"2 pending pods of 3"}, "",
		},
		"supplied value": {
			object("", "", "{type: cpu, metricType: Utilization, metadata: {value: '50'}}"), 2, state{Partitions: alike(3, 0, 0, 2), Values: explain.Values{"cpu": {Value: 100}}},
			6, 4, []string{"100%/50%", "4, from cpu"}, "",
		},
	} {
		t.Run(name, s.run)
	}
}

func BenchmarkExplain(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		rows := make([]string, count)
		for i := range rows {
			rows[i] = fmt.Sprintf(`{"topic": "orders", "partition": %d, "start": 0, "end": %d, "committed": 1000}`, i, 1000+i%97)
		}
		text := `{"replicas": 3, "partitions": [` + strings.Join(rows, ",") + "]}"
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				state, err := explain.ReadState("-", strings.NewReader(text))
				if err != nil {
					b.Fatal(err)
				}
				explained(b, object("", ""), state)
			}
		})
	}
}
