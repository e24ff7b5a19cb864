package live

import (
	"context"

	"github.com/lagrig/lagrig/reports/record"
)

// commitMeter measures a consumer that reports nothing, by its commits. A record counts as arrived when the end offset
// is seen past it, and as finished when the commit is. A wait is thus too long by up to one commit interval.
type commitMeter struct {
	*Observer
	// audit, if set, replaces the ledger with one that can tell lost and repeated records.
	audit func(context.Context, *view) (record.Ledger, error)

	tracks      []track
	ledger      record.Ledger
	lastLook    float64
	calibration calibration
}

// track follows one partition.
type track struct {
	// next is the first offset that is neither finished nor expired, and end is the end offset.
	next, end int64
	// arrivals covers the offsets from next to end, oldest first.
	arrivals []arrival
}

// arrival says when the records before an offset came.
type arrival struct {
	before int64
	t      float64
}

func newCommitMeter(o *Observer) *commitMeter {
	o.Recorder.Fact("Waits and throughput", "from offsets read every "+lookInterval.String()+
		"; a wait ends at its record's commit, so it is too long by up to one commit interval")
	return &commitMeter{Observer: o}
}

func (m *commitMeter) observe(v *view) {
	t := m.Seconds(v.at)
	var waits record.Histogram
	for i, at := range v.offsets {
		if i == len(m.tracks) {
			m.tracks = append(m.tracks, track{})
		}
		p := &m.tracks[i]
		if at.End > p.end {
			m.ledger.Produced += at.End - p.end
			p.end, p.arrivals = at.End, append(p.arrivals, arrival{at.End, (m.lastLook + t) / 2})
		}
		p.advance(at.Committed, func(n int64, arrived float64) {
			m.ledger.Consumed += n
			waits.Add(t-arrived, n)
		})
		p.advance(at.Start, func(n int64, _ float64) { m.ledger.Expired += n })
	}
	m.Recorder.Waits(t, waits)
	m.calibration.observe(m.Observer, v)
	m.lastLook = t
}

// advance passes the records before an offset, and tells visit of each batch of them that arrived together.
func (p *track) advance(offset int64, visit func(n int64, arrived float64)) {
	for len(p.arrivals) > 0 && p.next < offset {
		oldest := p.arrivals[0]
		n := min(offset, oldest.before) - p.next
		visit(n, oldest.t)
		if p.next += n; p.next == oldest.before {
			p.arrivals = p.arrivals[1:]
		}
	}
}

func (m *commitMeter) consumed() int64 { return m.ledger.Consumed }

func (m *commitMeter) close(ctx context.Context, v *view) (ledger record.Ledger, ages record.Histogram, err error) {
	for i := range m.tracks {
		m.tracks[i].advance(m.tracks[i].end, func(n int64, arrived float64) {
			m.ledger.Waiting += n
			ages.Add(m.Seconds(v.at)-arrived, n)
		})
	}
	m.Recorder.Calibrate(m.calibration.result())
	if m.audit == nil {
		return m.ledger, ages, nil
	}
	if ledger, err = m.audit(ctx, v); err != nil {
		return m.ledger, ages, err
	}
	return ledger, ages, nil
}
