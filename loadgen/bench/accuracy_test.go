//go:build bench && linux

package bench

import (
	"math"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/loadgen/profile"
)

const runSeconds = 30

// The profiles of one group run at the same time, each on a topic of its own.
var groups = [][]string{{"1", "100", "10k", "1k..50k:30s", "sine:min=1k,max=9k,period=10s", "100k"}, {"500k"}}

// arrivals says how many of a topic's records the broker had before a time, by its own clock.
type arrivals func(topic string, before time.Time) int64

func TestAccuracy(t *testing.T) {
	t.Run("discard", func(t *testing.T) {
		b := must(broker.Start(broker.Config{Discard: true}))
		defer b.Close()
		checkAccuracy(t, newTarget(t, b.Addr()), logArrivals(b), 0.99)
	})
	t.Run("kafka", func(t *testing.T) {
		b := apacheKafka(t)
		const warmUp = 3_000_000 // Until the JVM has compiled its write path.
		b.send(t, warmUp, loadgen("--rate", "300k", "--count", warmUp, "--max-behind", 0))
		checkAccuracy(t, b, func(topic string, before time.Time) int64 {
			return sum(must(b.admin.ListOffsetsAfterMilli(t.Context(), before.UnixMilli(), topic)))
		}, 0.95)
	})
}

// logArrivals notes each produce request, since a discarding broker keeps no timestamps.
func logArrivals(b *broker.Broker) arrivals {
	type arrival struct {
		at      time.Time
		records int64
	}
	var mu sync.Mutex
	log := map[[16]byte][]arrival{}
	b.Cluster().ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		now := time.Now()
		mu.Lock()
		defer mu.Unlock()
		for _, topic := range request.(*kmsg.ProduceRequest).Topics {
			for _, partition := range topic.Partitions {
				var batch kmsg.RecordBatch
				if batch.ReadFrom(partition.Records) == nil {
					log[topic.TopicID] = append(log[topic.TopicID], arrival{now, int64(batch.NumRecords)})
				}
			}
		}
		return nil, nil, false
	})
	return func(topic string, before time.Time) (total int64) {
		id := b.Cluster().TopicInfo(topic).TopicID
		mu.Lock()
		defer mu.Unlock()
		for _, a := range log[id] {
			if a.at.Before(before) {
				total += a.records
			}
		}
		return total
	}
}

func checkAccuracy(t *testing.T, b target, arrived arrivals, goal float64) {
	var good, all int
	for _, rates := range groups {
		topics := make([]string, len(rates))
		for i := range rates {
			topics[i], _ = b.topic(t, "LogAppendTime")
		}
		start := time.Now().Add(2 * time.Second).Truncate(time.Second)
		var running sync.WaitGroup
		for i, rate := range rates {
			command := loadgen("--rate", rate, "--duration", runSeconds*time.Second, "--start-at", start.Unix())
			running.Go(func() { measure(t, command(b.addr, topics[i])) })
		}
		running.Wait()
		for i, rate := range rates {
			p := must(profile.Parse(rate, profile.Options{}))
			within, worst := judgeSeconds(p, func(second int) int64 { return arrived(topics[i], start.Add(time.Duration(second)*time.Second)) })
			total, want := sum(must(b.admin.ListEndOffsets(t.Context(), topics[i]))), p.Due(runSeconds*time.Second)
			report(t, total == want, "%s: %d of %d records; %d of %d seconds within 1%%, the worst %.2f%% off", rate, total, want, within, runSeconds, 100*worst)
			good, all = good+within, all+runSeconds
		}
	}
	report(t, float64(good) >= goal*float64(all), "%.1f%% of %d seconds are within 1%% or one record, target %.0f%%", 100*float64(good)/float64(all), all, 100*goal)
}

func judgeSeconds(p profile.Profile, arrivedBy func(second int) int64) (within int, worst float64) {
	var before int64
	for second := 1; second <= runSeconds; second++ {
		now := arrivedBy(second)
		want := p.Integral(time.Duration(second)*time.Second) - p.Integral(time.Duration(second-1)*time.Second)
		off := math.Abs(float64(now-before) - want)
		if off <= max(1, want/100) {
			within++
		}
		before, worst = now, max(worst, off/want)
	}
	return within, worst
}
