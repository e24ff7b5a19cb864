package keys

import (
	"math"

	"github.com/lagrig/lagrig/loadgen/internal/draw"
)

// zipfHead is how many of Zipf's ranks are tabulated. Past it, 1/k is within a part in 10^8 of the area under 1/x
// from k-0.5 to k+0.5, which has a closed form.
const zipfHead = 4096

// Picker gives each record its key. It is safe for concurrent use.
type Picker struct {
	distribution Distribution
	first, next  draw.Stream
	// zipf draws a rank of the head, or zipfHead for any rank of the tail.
	zipf aliasTable
	// tailArea is the area under 1/x over the tail.
	tailArea float64
}

// Picker returns the keys that a seed gives.
func (d Distribution) Picker(seed uint64) *Picker {
	p := &Picker{distribution: d, first: draw.New(seed, "key"), next: draw.New(seed, "key within")}
	if d.shape == zipf {
		weights := make([]float64, min(d.count, zipfHead))
		for rank := range weights {
			weights[rank] = 1 / float64(rank+1)
		}
		if p.tailArea = tailArea(d.count); p.tailArea > 0 {
			weights = append(weights, p.tailArea)
		}
		p.zipf = newAliasTable(weights)
	}
	return p
}

// Append appends the key of record n to dst.
func (p *Picker) Append(dst []byte, n int64) []byte { return appendKey(dst, p.rank(n)) }

func (p *Picker) rank(n int64) int64 {
	switch d := &p.distribution; d.shape {
	case hot:
		if p.first.Unit(n) < d.hotShare {
			return 0
		}
		return 1 + int64(p.next.Below(n, coldKeys))
	case zipf:
		if rank := p.zipf.pick(p.first.Unit(n)); rank < zipfHead {
			return int64(rank)
		}
		x := (zipfHead + 0.5) * math.Exp(p.next.Unit(n)*p.tailArea)
		return min(int64(x-0.5), d.count-1)
	default:
		return int64(p.first.Below(n, uint64(d.count)))
	}
}

func tailArea(count int64) float64 { return max(0, math.Log((float64(count)+0.5)/(zipfHead+0.5))) }

// harmonic returns 1 + 1/2 + ... + 1/count.
func harmonic(count int64) float64 {
	sum := tailArea(count)
	for k := range min(count, zipfHead) {
		sum += 1 / float64(k+1)
	}
	return sum
}

// aliasTable draws from a weighted list in constant time (Walker's method). Every column is equally likely, and is
// split between its own index and one other.
type aliasTable []aliasColumn

type aliasColumn struct {
	own   float64
	other int
}

func newAliasTable(weights []float64) aliasTable {
	var total float64
	for _, weight := range weights {
		total += weight
	}
	table := make(aliasTable, len(weights))
	var short, tall []int
	for i, weight := range weights {
		table[i] = aliasColumn{own: weight / total * float64(len(weights)), other: i}
		if table[i].own < 1 {
			short = append(short, i)
		} else {
			tall = append(tall, i)
		}
	}
	for len(short) > 0 && len(tall) > 0 {
		taker, giver := short[0], tall[0]
		short = short[1:]
		table[taker].other = giver
		if table[giver].own -= 1 - table[taker].own; table[giver].own < 1 {
			short, tall = append(short, giver), tall[1:]
		}
	}
	return table
}

func (t aliasTable) pick(unit float64) int {
	x := unit * float64(len(t))
	i := min(int(x), len(t)-1)
	if column := t[i]; x-float64(i) >= column.own {
		i = column.other
	}
	return i
}
