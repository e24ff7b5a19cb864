package loadgen

import (
	"cmp"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/loadgen/profile"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

// Defaults of a [Producer].
const (
	DefaultLinger          = 5 * time.Millisecond
	DefaultDeliveryTimeout = time.Minute
	DefaultBufferBytes     = 16 << 20
	DefaultRequestBytes    = 4 << 20
)

// batchBytes is well within the 1 MiB that brokers take, and small enough to be checksummed while still in cache.
const batchBytes = 256 << 10

// Config says where a load goes, and for how long.
type Config struct {
	// Client holds the options that reach the cluster: seeds, TLS and SASL.
	Client []kgo.Opt
	Topic  string
	// CreatePartitions, if above zero, creates a missing topic with that many partitions.
	CreatePartitions int32
	// Seed decides keys, values and Poisson arrivals.
	Seed uint64
	// Duration and Count each end the run before its profile does. Zero is no limit. Count is for all shards together.
	Duration time.Duration
	Count    int64
	Shard    timetable.Shard
	// MaxBehind is how far acknowledgements may trail the timetable before the run counts as having missed its rate.
	// It is also how long sending goes on after the timetable's end. Zero is no limit.
	MaxBehind time.Duration
	Producer  Producer
}

// Timetable returns when the load's records leave under this configuration.
func (c Config) Timetable(load *Load) timetable.Timetable {
	return timetable.Timetable{Profile: load.Profile, Duration: c.Duration, Count: c.Count, Shard: c.Shard, Poisson: load.Poisson, Seed: c.Seed}
}

// Acks says who must have a record before it counts as acknowledged.
type Acks int

const (
	// AcksAll waits for all in-sync replicas.
	AcksAll Acks = iota
	// AcksLeader waits for the leader.
	AcksLeader
	// AcksNone waits only until the record is written to the socket.
	AcksNone
)

// Producer tunes the Kafka producer. The zero value is idempotent with acks from all replicas, as Java's is.
type Producer struct {
	// Acks other than AcksAll turn idempotence off.
	Acks          Acks
	NoIdempotence bool
	// Linger is how long a batch waits for more records. Nil means 5 ms: 0 if records are further apart, and 1 ms
	// at the rate max.
	Linger *time.Duration
	// DeliveryTimeout is how long after its scheduled time a record is given up. Zero means a minute.
	DeliveryTimeout time.Duration
	// BufferBytes bounds the memory of records that await acknowledgement. Zero means 16 MiB, and at the rate max
	// no more than 16,384 records.
	BufferBytes int
	// RequestBytes bounds a produce request. Zero means 4 MiB, or what the longest record needs.
	RequestBytes int
}

func (p Producer) deliveryTimeout() time.Duration {
	return cmp.Or(p.DeliveryTimeout, DefaultDeliveryTimeout)
}

func (p Producer) bufferBytes(load *Load, sizes Sizes) int {
	if load.Profile.Unpaced() { // The buffer is always full then, so more of it is only more to keep in cache.
		const records = 16 << 10
		return cmp.Or(p.BufferBytes, min(DefaultBufferBytes, records*(sizes.record+recordOverhead)))
	}
	return cmp.Or(p.BufferBytes, DefaultBufferBytes)
}

func (p Producer) linger(load *Load) time.Duration {
	switch {
	case p.Linger != nil:
		return *p.Linger
	case load.Profile.Unpaced():
		return time.Millisecond // Batches fill anyway, and a full buffer would wait this long.
	case load.Profile.Peak(profile.Forever)*DefaultLinger.Seconds() < 1:
		return 0
	}
	return DefaultLinger
}

func (p Producer) options(load *Load, sizes Sizes, batchLimit int) []kgo.Opt {
	// A batch always has room for one record. Whether that is too large is for the broker to say.
	const framing = 512
	batch := max(min(batchBytes, batchLimit), sizes.longest+sizes.longest/64+framing)
	request := cmp.Or(p.RequestBytes, max(DefaultRequestBytes, batch+2*framing))
	opts := []kgo.Opt{
		kgo.ProducerBatchCompression(load.codec),
		kgo.ProducerLinger(p.linger(load)),
		kgo.RecordDeliveryTimeout(p.deliveryTimeout()),
		kgo.BrokerMaxWriteBytes(int32(request)),
		kgo.ProducerBatchMaxBytes(int32(min(batch, request))),
		kgo.RequiredAcks([]kgo.Acks{AcksAll: kgo.AllISRAcks(), AcksLeader: kgo.LeaderAck(), AcksNone: kgo.NoAck()}[p.Acks]),
		// The defaults of 5 s each would add that much to a stall after the broker is back.
		kgo.MetadataMinAge(250 * time.Millisecond),
		kgo.RetryBackoffFn(func(tries int) time.Duration {
			return min(time.Duration(tries)*50*time.Millisecond, 500*time.Millisecond)
		}),
		kgo.DisableClientMetrics(),
	}
	if p.NoIdempotence || p.Acks != AcksAll {
		// Five requests in flight, as with idempotence and as in Java. franz-go would allow one.
		opts = append(opts, kgo.DisableIdempotentWrite(), kgo.MaxProduceRequestsInflightPerBroker(5))
	}
	return opts
}
