package sim

// batch is the oldest work on a member's partitions: their records of one slice, or those to be done again.
type batch struct {
	parts []part
	// left counts the records that are not finished, and uncredited those that are, but not yet on any partition.
	left, uncredited int64
	// arrival is when the first of those left arrives. The others follow gap apart.
	arrival, gap float64
	redo         bool
	// credits counts the roundings so far, to vary which partitions gain from them.
	credits int
}

// part is one partition's records in a batch.
type part struct {
	*partition
	uncredited int64
}

// fill takes the oldest work on the partitions, and reports whether there is any. The batch must be empty.
func (b *batch) fill(l *log, partitions []*partition) bool {
	oldest := l.length()
	b.parts, b.redo = b.parts[:0], false
	for _, p := range partitions {
		if p.blocked {
			continue
		}
		if p.next-p.redo < p.start {
			l.skipExpired(p)
		}
		if p.redo > 0 {
			b.parts, b.left = append(b.parts, part{p, p.redo}), b.left+p.redo
		}
		l.advance(p, 0)
		oldest = min(oldest, p.slice)
	}
	if b.left > 0 {
		b.arrival, b.gap, b.redo = 0, 0, true
		return true
	}
	if oldest == l.length() {
		return false
	}

	s, taken := l.slice(oldest), int64(0)
	for _, p := range partitions {
		if p.slice == oldest && !p.blocked {
			n := s.count(p) - p.taken
			b.parts, b.left, taken = append(b.parts, part{p, n}), b.left+n, taken+p.taken
		}
	}
	b.gap = (s.to - s.from) / float64(b.left+taken)
	b.arrival = s.from + (float64(taken)+0.5)*b.gap
	return true
}

// finish notes that the next n records are done.
func (b *batch) finish(n int64) {
	b.left -= n
	b.uncredited += n
	b.arrival += float64(n) * b.gap
}

// credit moves the partitions on by what was finished, each in proportion to its records in the batch.
func (b *batch) credit(l *log) {
	if b.uncredited == 0 {
		return
	}
	if b.left == 0 || len(b.parts) == 1 {
		for i := range b.parts {
			part := &b.parts[i]
			n := min(part.uncredited, b.uncredited)
			part.credit(l, n)
		}
		b.uncredited = 0
		return
	}
	// Cuts fall every 1/ratio records along the parts laid end to end, and each part gets the cuts within it.
	b.credits++
	total, ratio := b.left+b.uncredited, float64(b.uncredited)/float64(b.left+b.uncredited)
	offset, passed, given := dither(b.credits), int64(0), int64(0)
	for i := range b.parts {
		part := &b.parts[i]
		passed += part.uncredited
		n := min(int64(float64(passed)*ratio+offset), b.uncredited) - given
		n = min(max(n, b.uncredited-given-(total-passed), 0), part.uncredited) // Against rounding errors.
		part.credit(l, n)
		given += n
	}
	b.uncredited = 0
}

func (p *part) credit(l *log, n int64) {
	if n > 0 {
		p.uncredited -= n
		l.finish(p.partition, n)
	}
}

// pick returns the partition of the next record. All that was finished must be credited.
func (b *batch) pick() *partition {
	b.credits++
	place := int64(dither(b.credits) * float64(b.left))
	for _, part := range b.parts {
		if place -= part.uncredited; place < 0 {
			return part.partition
		}
	}
	return b.parts[len(b.parts)-1].partition
}
