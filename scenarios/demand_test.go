package scenarios_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios"
)

const fixedCount = "\ninitial: {replicas: 1}\nexpect: [lost: {max: 0}]\n"

func TestNeeded(t *testing.T) {
	const none = record.NoCountKeepsUp
	for _, tc := range []struct {
		name, load, consumer, rest string
		want                       [][2]float64 // time, replicas
	}{
		{"partitions do not split", `rate: "0:5s,500:5s,600:5s,800:5s,1201:5s"`, "", "", [][2]float64{{0, 0}, {5, 6}, {15, 12}, {20, none}}},
		{"threads", `rate: "800:5s"`, ", threads: 5", "", [][2]float64{{0, 3}}},
		{"a ramp", `rate: "0..500:10s"`, "", "", [][2]float64{{0, 1}, {2, 2}, {4, 3}, {6, 4}, {8, 6}}},
		{"a hot key", `rate: "150:5s", keys: "hot:0.8"`, "", "", [][2]float64{{0, none}}},
		{"a shared limit", `rate: "200:5s,400:5s"`, ", sharedLimit: 300", "", [][2]float64{{0, 2}, {5, none}}},
		{"a slow spell", `rate: "200:10s"`, "", "faults: [{at: 2s, for: 3s, slowConsumer: 3}]", [][2]float64{{0, 2}, {2, 6}, {5, 2}}},
		{"more partitions", `rate: "1300:10s"`, "", "faults: [{at: 4s, addPartitions: 1}]", [][2]float64{{0, none}, {4, 13}}},
		{"a run that outlasts its load", `rate: "50:5s"`, "", "duration: 8s", [][2]float64{{0, 1}, {5, 0}}},
	} {
		text := fmt.Sprintf("topic: {partitions: 12}\nload: {%s}\nconsumer: {workTime: 10ms%s}\n%s", tc.load, tc.consumer, tc.rest)
		var got [][2]float64
		for _, step := range parse(t, text+fixedCount).Needed {
			got = append(got, [2]float64{step.T, float64(step.Count)})
		}
		if diff := cmp.Diff(tc.want, got); diff != "" {
			t.Errorf("%s: %s", tc.name, diff)
		}
	}
}

func TestNeededIsTheFewestThatKeepUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		partitions, threads := rapid.IntRange(1, 40).Draw(t, "partitions"), rapid.IntRange(1, 4).Draw(t, "threads")
		low, high := rapid.IntRange(1, 2000).Draw(t, "low"), rapid.IntRange(2001, 5000).Draw(t, "high")
		scenario, err := scenarios.Parse("s.yaml", fmt.Appendf(nil,
			"topic: {partitions: %d}\nload: {rate: 'sine:min=%d,max=%d,period=37s'}\nduration: 2m\nconsumer: {workTime: 10ms, threads: %d}%s",
			partitions, low, high, threads, fixedCount), nil)
		if err != nil {
			t.Fatal(err)
		}
		fewest := func(at time.Duration) int {
			for n := 1; n <= partitions; n++ {
				busiest := (partitions + n*threads - 1) / (n * threads)
				if float64(busiest)*scenario.Offered(at)/float64(partitions) <= 100*(1+1e-9) {
					return n
				}
			}
			return record.NoCountKeepsUp
		}
		at := time.Duration(rapid.IntRange(10, 119_000).Draw(t, "ms")) * time.Millisecond
		got := scenario.Needed.At(at.Seconds())
		// A change is placed to the millisecond.
		if got != fewest(at) && got != fewest(at-time.Millisecond) && got != fewest(at+time.Millisecond) {
			t.Errorf("needed at %s is %d, want %d", at, got, fewest(at))
		}
	})
}

func TestNeededTakesTheHeaviestOfAllTopics(t *testing.T) {
	// The partitions get 45, 45, 20, 20, 20 and 0 records a second, so only two are sure to fit in 100.
	scenario := parse(t, `consumer: {workTime: 10ms}
topics:
  - {name: light, partitions: 3, load: {rate: "60:5s"}}
  - {name: idle, partitions: 1, load: {rate: "0:5s"}}
  - {name: heavy, partitions: 2, load: {rate: "90:5s"}}`+fixedCount)
	if got := scenario.Needed.At(1); got != 3 {
		t.Errorf("needed is %d, want 3", got)
	}
}

func TestADayOnTheMostPartitions(t *testing.T) {
	scenario := parse(t, `topic: {partitions: 10000}
load: {rate: "sine:min=10,max=1000000,period=30m"}
duration: 24h
consumer: {workTime: 10ms}`+fixedCount)
	if lowest, highest := scenario.Needed.Range(0, 86400); lowest.Count != 1 || highest.Count != 10000 {
		t.Errorf("needed runs from %d to %d, want 1 to 10000", lowest.Count, highest.Count)
	}
}
