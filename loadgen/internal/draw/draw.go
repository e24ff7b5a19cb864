// Package draw gives random numbers by position rather than in sequence. The nth number depends on the seed and n
// alone, so a shard can make its own records without making everyone else's.
package draw

import "math/bits"

// Stream is an endless series of random numbers: SplitMix64, read at any index.
type Stream uint64

// New returns the stream for one purpose under a seed. Streams of different purposes are unrelated.
func New(seed uint64, purpose string) Stream {
	s := Stream(Stream(seed).At(0))
	for _, b := range []byte(purpose) {
		s = Stream(s.At(int64(b)))
	}
	return s
}

// At returns the nth number.
func (s Stream) At(n int64) uint64 {
	z := uint64(s) + uint64(n+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Below returns the nth number, scaled to [0, limit).
func (s Stream) Below(n int64, limit uint64) uint64 {
	scaled, _ := bits.Mul64(s.At(n), limit)
	return scaled
}

// Unit returns the nth number, scaled to [0, 1).
func (s Stream) Unit(n int64) float64 { return float64(s.At(n)>>11) / (1 << 53) }
