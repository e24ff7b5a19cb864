package loadgen

import (
	"slices"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/loadgen/keys"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

// dealer gives records their keys and partitions. Keys are hashed as Java hashes them. Records without one go
// round robin: the clients' own default sticks to a partition for many kilobytes, which at low rates fakes a hot one.
//
// It hands out the records of one moment grouped by partition. The client goes through them by partition, once to
// encode and once to acknowledge them, and is much faster when they are neighbours in memory.
type dealer struct {
	shard  timetable.Shard
	keys   *keys.Picker // Nil when records have none.
	hasher kgo.TopicPartitioner
	// partitions is how many the client has last offered.
	partitions atomic.Int32

	inOrder, grouped []card
	starts           []int32
	probe            kgo.Record
}

// card is one record's number, its partition, and where in the scratch its key lies.
type card struct {
	number                      int64
	partition, keyStart, keyEnd int32
}

func newDealer(load *Load, config Config) *dealer {
	d := &dealer{shard: config.Shard, hasher: kgo.StickyKeyPartitioner(nil).ForTopic(config.Topic)}
	if load.Keys.Keyed() {
		d.keys = load.Keys.Picker(config.Seed)
	}
	d.partitions.Store(1)
	return d
}

// deal returns count of the shard's records from its first, and appends their keys to scratch. Each partition's
// records keep their order. The cards are valid until the next call.
func (d *dealer) deal(first int64, count int, scratch []byte) ([]card, []byte) {
	partitions := int(d.partitions.Load())
	if d.keys == nil {
		return d.roundRobin(first, count, partitions), scratch
	}
	cards := slices.Grow(d.inOrder[:0], count)[:count]
	for i := range cards {
		number, start := d.shard.Record(first+int64(i)), len(scratch)
		scratch = d.keys.Append(scratch, number)
		d.probe.Key = scratch[start:]
		cards[i] = card{number, int32(d.hasher.Partition(&d.probe, partitions)), int32(start), int32(len(scratch))}
	}
	if d.inOrder = cards; count > partitions {
		cards = d.group(cards, partitions)
	}
	return cards, scratch
}

func (d *dealer) roundRobin(first int64, count, partitions int) []card {
	cards := d.grouped[:0]
	for turn := range min(count, partitions) {
		partition := int32((first + int64(turn)) % int64(partitions))
		for i := turn; i < count; i += partitions {
			cards = append(cards, card{number: d.shard.Record(first + int64(i)), partition: partition})
		}
	}
	d.grouped = cards
	return cards
}

// group is a counting sort by partition.
func (d *dealer) group(cards []card, partitions int) []card {
	starts := slices.Grow(d.starts[:0], partitions+1)[:partitions+1]
	clear(starts)
	for i := range cards {
		starts[cards[i].partition+1]++
	}
	for p := range partitions {
		starts[p+1] += starts[p]
	}
	grouped := slices.Grow(d.grouped[:0], len(cards))[:len(cards)]
	for _, c := range cards {
		grouped[starts[c.partition]] = c
		starts[c.partition]++
	}
	d.starts, d.grouped = starts, grouped
	return grouped
}

// ForTopic implements [kgo.Partitioner], through which the client learns what was dealt.
func (d *dealer) ForTopic(string) kgo.TopicPartitioner { return d }

// RequiresConsistency lets records without keys pass over partitions that have no leader, as they do in Java.
func (d *dealer) RequiresConsistency(*kgo.Record) bool { return d.keys != nil }

// Partition also notes when the number of partitions has changed, for the next deal.
func (d *dealer) Partition(r *kgo.Record, partitions int) int {
	if int(d.partitions.Load()) != partitions {
		d.partitions.Store(int32(partitions))
	}
	if int(r.Partition) >= partitions {
		return int(r.Partition) % partitions
	}
	return int(r.Partition)
}
