// Package keys chooses record keys, and predicts how they spread over partitions.
//
// Keys are named key-0, key-1 and so on, most frequent first, and are hashed with murmur2 as Java clients hash them.
package keys

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/lagrig/lagrig/loadgen/internal/quantity"
)

const (
	maxKeys = 1_000_000_000_000
	// coldKeys is how many keys share what the hot key leaves.
	coldKeys = 100_000
	// exactKeys is how many keys Shares hashes one by one. Each later key carries too little to tip a partition.
	exactKeys = 1 << 17
)

type shape int

const (
	none shape = iota
	uniform
	zipf
	hot
)

// Distribution says how often each key occurs. The zero value gives records no key, and they go round robin.
type Distribution struct {
	shape    shape
	count    int64
	hotShare float64
}

// Parse reads one of:
//
//	none       no keys; also the empty string
//	uniform:N  N keys, equally likely
//	zipf:N     N keys, of which the kth is 1/k as likely as the first
//	hot:SHARE  one key with that share (0.8 or 80%) of the records, and 100,000 keys with the rest
func Parse(text string) (Distribution, error) {
	name, argument, _ := strings.Cut(text, ":")
	name = strings.ToLower(strings.TrimSpace(name))
	switch {
	case (name == "" || name == "none") && argument == "":
		return Distribution{}, nil
	case name == "uniform":
		return parseCount(uniform, text, argument)
	case name == "zipf":
		return parseCount(zipf, text, argument)
	case name == "hot":
		share, err := quantity.Share(argument)
		if err != nil || share == 0 {
			return Distribution{}, fmt.Errorf("%q needs a share above 0 and up to 1, such as hot:0.8 or hot:80%%", text)
		}
		return Distribution{shape: hot, count: 1 + coldKeys, hotShare: share}, nil
	}
	return Distribution{}, fmt.Errorf("%q is not none, uniform:N, zipf:N or hot:SHARE", text)
}

func parseCount(shape shape, text, argument string) (Distribution, error) {
	count, err := quantity.Number(argument)
	if err != nil || count < 1 || count > maxKeys || count != math.Trunc(count) {
		return Distribution{}, fmt.Errorf("%q needs a whole number of keys from 1 to 10^12, such as 1000", text)
	}
	return Distribution{shape: shape, count: int64(count)}, nil
}

// Keyed reports whether records have keys.
func (d Distribution) Keyed() bool { return d.shape != none }

// Shares returns the fraction of all records that each partition can expect. They add up to 1.
func (d Distribution) Shares(partitions int) []float64 {
	shares := make([]float64, partitions)
	partitioner := kgo.StickyKeyPartitioner(nil).ForTopic("")
	probability := d.probabilities()
	rest := 1.0
	var record kgo.Record
	for rank := range min(d.count, exactKeys) {
		record.Key = appendKey(record.Key[:0], rank)
		shares[partitioner.Partition(&record, partitions)] += probability(rank)
		rest -= probability(rank)
	}
	if !d.Keyed() || d.count > exactKeys {
		for i := range shares {
			shares[i] += rest / float64(partitions)
		}
	}
	return shares
}

// probabilities returns the function from a key's rank to its share of the records.
func (d Distribution) probabilities() func(rank int64) float64 {
	switch d.shape {
	case zipf:
		total := harmonic(d.count)
		return func(rank int64) float64 { return 1 / (float64(rank+1) * total) }
	case hot:
		return func(rank int64) float64 {
			if rank == 0 {
				return d.hotShare
			}
			return (1 - d.hotShare) / coldKeys
		}
	default:
		return func(int64) float64 { return 1 / float64(d.count) }
	}
}

func appendKey(dst []byte, rank int64) []byte {
	return strconv.AppendInt(append(dst, "key-"...), rank, 10)
}
