package sim

// partition holds the offsets that a broker shows, and the progress behind them that it does not.
type partition struct {
	topic *topic
	// id is its number in the topic, and index its place in the log.
	id, index             int
	start, end, committed int64

	// next is the first record that was neither finished nor passed over. It comes after taken others in its slice.
	next, taken int64
	slice       int
	// redo counts the records before next that are to be processed again, because their commit never happened.
	redo int64
	// finished is the offset that its owner would commit, or zero if the owner has finished nothing.
	finished int64

	owner   *member
	blocked bool
	// phase keeps the partitions from all getting their records at the same moments.
	phase float64
}

// endWhile returns the end offset when the given share of the latest slice has arrived.
func (p *partition) endWhile(s *slice, share float64) int64 {
	if s == nil {
		return p.end
	}
	count := s.count(p)
	return max(p.end-count+int64(float64(count)*share+p.phase), p.committed)
}

// finish notes that n more records were processed.
func (l *log) finish(p *partition, n int64) {
	if p.redo > 0 {
		p.redo -= n
	} else {
		l.advance(p, n)
	}
	p.finished = p.next - p.redo
}

// advance moves next on by n, and on to the slice that holds it.
func (l *log) advance(p *partition, n int64) {
	p.next += n
	p.taken += n
	for end := l.length(); p.slice < end; p.slice++ {
		count := l.slice(p.slice).count(p)
		if p.taken < count {
			return
		}
		p.taken -= count
	}
}

// resume makes a partition start from its commit, as it does for every new owner. What was finished beyond the
// commit is done again, and what was committed unfinished is lost.
func (l *log) resume(p *partition) {
	if lost := p.committed - p.next; lost > 0 {
		l.lost += lost
		l.advance(p, lost)
	}
	p.redo, p.finished = p.next-max(p.committed, 0), 0
	l.skipExpired(p)
}

// skipExpired passes over the records that retention has deleted.
func (l *log) skipExpired(p *partition) {
	if expired := p.start - p.next; expired > 0 {
		l.expired += expired
		l.advance(p, expired)
	}
	p.redo = min(p.redo, p.next-p.start)
}
