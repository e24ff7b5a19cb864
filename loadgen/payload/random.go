package payload

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/lagrig/lagrig/loadgen/internal/draw"
)

const (
	// poolSize is how many different values a pool holds. It is small enough to stay in a core's cache.
	poolSize = 1 << 18
	letters  = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	// letterEntropy is the share of a byte that one of 64 letters takes once compressed.
	letterEntropy = 6.0 / 8
)

// Random describes values of random bytes.
type Random struct {
	Size int
	// Fresh makes new bytes for every value. Otherwise values are windows on one 256 KiB pool, which costs nothing,
	// but which a codec with a long memory can see through.
	Fresh bool
	// Compressibility is the share of a fresh value that compression can remove.
	Compressibility float64
	// Text keeps to letters, digits, - and _.
	Text bool
}

// Payload returns the values.
func (r Random) Payload() Payload { return r.payload("value") }

func (r Random) payload(purpose string) Payload {
	if !r.Fresh {
		return fromStore(func(seed uint64) func(int64) []byte {
			pool := appendRandom(nil, poolSize+r.Size, draw.New(seed, purpose), r.Text)
			size, stride := int64(r.Size), int64(r.Size|1) // An odd stride visits every offset before it repeats.
			return func(n int64) []byte {
				start := n * stride & (poolSize - 1)
				return pool[start : start+size]
			}
		})
	}
	share := 1 - r.Compressibility
	if r.Text {
		share = min(1, share/letterEntropy)
	}
	random := int(math.Round(share * float64(r.Size)))
	filler := slices.Repeat([]byte{'_'}, r.Size-random)
	return Payload{parts: []part{func(seed uint64) writer {
		stream := draw.New(seed, purpose)
		return func(dst []byte, record *Record) []byte {
			return append(appendRandom(dst, random, draw.Stream(stream.At(record.Number)), r.Text), filler...)
		}
	}}}
}

func appendRandom(dst []byte, size int, stream draw.Stream, text bool) []byte {
	start := len(dst)
	for word := range (size + 7) / 8 {
		dst = binary.LittleEndian.AppendUint64(dst, stream.At(int64(word)))
	}
	dst = dst[:start+size]
	if text {
		for i, b := range dst[start:] {
			dst[start+i] = letters[b%64]
		}
	}
	return dst
}
