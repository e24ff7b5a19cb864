package timetable

import (
	"fmt"
	"strconv"
	"strings"
)

const maxShards = 100_000

// Shard is one of Count generators that share a profile. It sends the records whose number leaves the remainder
// Index. The zero value sends them all.
type Shard struct {
	Index int64 `json:"index"`
	Count int64 `json:"count"`
}

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.ParseInt(left, 10, 64)
	count, countErr := strconv.ParseInt(right, 10, 64)
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > maxShards {
		return Shard{}, fmt.Errorf("%q is not I/N with I from 0 to N-1; three shards are 0/3, 1/3 and 2/3", text)
	}
	return Shard{index, count}, nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Stride()) }

// Stride is the distance between the numbers of the shard's records.
func (s Shard) Stride() int64 { return max(s.Count, 1) }

// Of returns how many of the first n records are the shard's.
func (s Shard) Of(n int64) int64 {
	if n <= s.Index {
		return 0
	}
	return (n-s.Index-1)/s.Stride() + 1
}

// Record returns the number of the shard's ith record.
func (s Shard) Record(i int64) int64 { return s.Index + i*s.Stride() }
