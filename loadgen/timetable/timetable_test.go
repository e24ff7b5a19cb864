package timetable_test

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lagrig/lagrig/loadgen/profile"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

func parse(t rapid.TB, text string) profile.Profile {
	p, err := profile.Parse(text, profile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// times returns when each of the shard's records leaves, by its number.
func times(table timetable.Timetable) map[int64]time.Duration {
	all := map[int64]time.Duration{}
	for slot := range table.Slots() {
		for i := int64(len(all)); i < slot.Through; i++ {
			all[table.Shard.Record(i)] = slot.At
		}
	}
	return all
}

func TestShardsSplitATimetableExactly(t *testing.T) {
	rates := []string{"3", "2500", "0:100ms,1:1s,0:1s", "0..3k:300ms,0:100ms,7.5:2s", "sine:min=0,max=2k,period=300ms", "burst:base=0,peak=9k,every=200ms,for=10ms"}
	rapid.Check(t, func(t *rapid.T) {
		table := timetable.Timetable{
			Profile:  parse(t, rapid.SampledFrom(rates).Draw(t, "rate")),
			Duration: time.Duration(rapid.IntRange(1, 900).Draw(t, "ms")) * time.Millisecond,
			Count:    rapid.Int64Range(0, 500).Draw(t, "count"), Poisson: rapid.Bool().Draw(t, "poisson"), Seed: rapid.Uint64().Draw(t, "seed"),
		}
		whole := times(table)
		if int64(len(whole)) != table.Total() {
			t.Fatalf("%d records in the slots, %d in the total", len(whole), table.Total())
		}
		shards := rapid.Int64Range(1, 7).Draw(t, "shards")
		for index := range shards {
			table.Shard = timetable.Shard{Index: index, Count: shards}
			for n, at := range times(table) {
				if want, ok := whole[n]; !ok || (at-want).Abs() > timetable.Resolution || at > table.End() {
					t.Fatalf("record %d leaves at %v; alone it is %v (%t), and the end is %v", n, at, want, ok, table.End())
				}
				delete(whole, n)
			}
		}
		if len(whole) > 0 {
			t.Fatalf("no shard sends %v", whole)
		}
	})
}

func TestPoissonCountsVaryAsMuchAsTheirMean(t *testing.T) {
	const seconds, rate = 1000, 20
	for _, duration := range []time.Duration{seconds * time.Second, 0} {
		var counts [seconds]float64
		var sent int64
		for slot := range (timetable.Timetable{Profile: parse(t, "20"), Duration: duration, Poisson: true, Seed: 1}).Slots() {
			if slot.At >= seconds*time.Second {
				break
			}
			counts[slot.At/time.Second] += float64(slot.Through - sent)
			sent = slot.Through
		}
		var variance float64
		for _, count := range counts {
			variance += (count - rate) * (count - rate) / seconds
		}
		if math.Abs(variance-rate) > 3 {
			t.Errorf("with duration %v, the variance of a second's count is %.1f, want about %d", duration, variance, rate)
		}
	}
}

func TestACountEndsTheRun(t *testing.T) {
	for rate, want := range map[string]time.Duration{"100": time.Second, "100:1s,0:1h,5:1s": time.Second, "10:1s,0:1s": 2 * time.Second, "0": profile.Forever} {
		if got := (timetable.Timetable{Profile: parse(t, rate), Count: 100}).End(); got != want {
			t.Errorf("%s ends after %v, want %v", rate, got, want)
		}
	}
}
