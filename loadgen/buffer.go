package loadgen

import (
	"context"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// recordOverhead is the memory that a waiting record takes beside its bytes: the struct, and its entry in the
	// client's batch with room for that to grow.
	recordOverhead = int(unsafe.Sizeof(kgo.Record{})) + 64
	// A chunk holds chunkRecords, or fewer if they would exceed chunkBytes.
	chunkRecords = 1024
	chunkBytes   = 1 << 20
	minChunks    = 4
)

// chunk is a block of records that is filled, sent, and used again once all of them are settled. So a running
// generator allocates nothing for a record.
type chunk struct {
	records []kgo.Record
	// used counts the records handed out, and scratch holds their keys and values. Both are the sender's.
	used    int
	scratch []byte
	// promise is the client's callback for these records. settled is its own, and the client never runs two at once.
	promise func(*kgo.Record, error)
	settled int
}

// buffer is a bounded supply of chunks, made as they are needed.
type buffer struct {
	// blank is what every record starts as.
	blank          kgo.Record
	records, bytes int // Of one chunk.
	ledger         *ledger
	free           chan *chunk
	made           int
	// waits counts the starts and ends of the sender's waits for a chunk, so it is odd during one.
	waits atomic.Int64
}

func newBuffer(limit int, sizes Sizes, blank kgo.Record, ledger *ledger) *buffer {
	each := sizes.record + recordOverhead
	records := max(1, min(chunkRecords, min(chunkBytes, limit/minChunks)/each))
	return &buffer{
		blank: blank, records: records, bytes: records * (sizes.written + sizes.written/16), ledger: ledger,
		free: make(chan *chunk, max(minChunks, limit/(records*each))),
	}
}

// capacity is the most records that can await acknowledgement.
func (b *buffer) capacity() int { return cap(b.free) * b.records }

// take returns an empty chunk, and waits for one if all are in use. It returns nil if ctx ends first.
func (b *buffer) take(ctx context.Context) *chunk {
	if len(b.free) == 0 {
		if b.made < cap(b.free) {
			return b.newChunk()
		}
		b.waits.Add(1)
		defer b.waits.Add(1)
	}
	select {
	case c := <-b.free:
		c.used, c.scratch = 0, c.scratch[:0]
		return c
	case <-ctx.Done():
		return nil
	}
}

func (b *buffer) newChunk() *chunk {
	b.made++
	c := &chunk{records: slices.Repeat([]kgo.Record{b.blank}, b.records), scratch: make([]byte, 0, b.bytes)}
	c.promise = func(r *kgo.Record, err error) {
		if err == nil {
			b.ledger.acknowledge(r)
		} else {
			b.ledger.fail(r, err)
		}
		if c.settled++; c.settled == len(c.records) {
			c.settled = 0
			b.free <- c
		}
	}
	return c
}
