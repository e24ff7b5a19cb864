package loadgen

import (
	"context"
	"runtime"
	"time"

	"github.com/lagrig/lagrig/loadgen/payload"
	"github.com/lagrig/lagrig/loadgen/profile"
	"github.com/lagrig/lagrig/loadgen/timetable"
)

// sender hands each record to the client when its time comes, or as soon after as it can. It never skips one to
// catch up.
type sender struct {
	*Generator
	table  timetable.Timetable
	start  time.Time
	values *payload.Maker
	// current is kept here so that handing it to values allocates nothing.
	current payload.Record
	timer   *time.Timer
	chunk   *chunk
	sent    int64
}

func (g *Generator) newSender(start time.Time) *sender {
	return &sender{
		Generator: g, table: g.monitor.table, start: start,
		values: g.load.payload.Maker(g.config.Seed), timer: time.NewTimer(0), chunk: &chunk{},
	}
}

func (s *sender) run(ctx context.Context) {
	defer s.timer.Stop()
	end, overtime := s.table.End(), s.config.MaxBehind
	if s.table.Profile.Unpaced() {
		overtime = 0
	}
	if end != profile.Forever && (overtime > 0 || s.table.Profile.Unpaced()) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, s.start.Add(end).Add(overtime))
		defer cancel()
	}
	if s.table.Profile.Unpaced() {
		s.flood(ctx)
		return
	}
	for slot := range s.table.Slots() {
		if !s.sleepUntil(ctx, slot.At) {
			return
		}
		s.monitor.reach(slot)
		for s.sent < slot.Through {
			if !s.makeRoom(ctx) {
				return
			}
			s.send(slot.At, slot.Through)
		}
	}
	s.sleepUntil(ctx, end)
}

// flood sends as fast as the buffer empties. A record is scheduled for the moment that there is room for it.
func (s *sender) flood(ctx context.Context) {
	total := s.table.Total()
	for ok := s.sleepUntil(ctx, 0); ok && s.sent < total && s.makeRoom(ctx); {
		s.send(time.Since(s.start), total)
	}
}

func (s *sender) sleepUntil(ctx context.Context, at time.Duration) bool {
	wait := time.Until(s.start.Add(at))
	if wait <= 0 {
		return true
	}
	s.timer.Reset(wait)
	select {
	case <-s.timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// makeRoom sees to it that the current chunk is not full.
func (s *sender) makeRoom(ctx context.Context) bool {
	if s.chunk.used == len(s.chunk.records) {
		runtime.Gosched() // On one thread, full batches leave only when the sender lets them.
		s.chunk = s.buffer.take(ctx)
	}
	return ctx.Err() == nil
}

// send sends records scheduled for at, until through have been sent or the chunk is full.
func (s *sender) send(at time.Duration, through int64) {
	c := s.chunk
	records := c.records[c.used:][:min(int64(len(c.records)-c.used), through-s.sent)]
	s.current.Time = s.start.Add(at).Truncate(timetable.Resolution)
	cards, scratch := s.dealer.deal(s.sent, len(records), c.scratch)
	bytes := 0
	for i, card := range cards {
		r := &records[i]
		if card.keyEnd > 0 {
			r.Key = scratch[card.keyStart:card.keyEnd]
			s.current.Key = r.Key
		}
		s.current.Number, r.Partition, r.Timestamp = card.number, card.partition, s.current.Time
		r.Value, scratch = s.values.Value(scratch, &s.current)
		bytes += len(r.Value)
	}
	c.scratch = scratch
	c.used += len(records)
	s.sent += int64(len(records))
	s.ledger.sentBytes.Add(int64(bytes))
	s.ledger.sent.Store(s.sent)
	for i := range records {
		// A record's context would cancel it in flight, and then nobody would know whether the broker has it.
		s.client.Produce(context.Background(), &records[i], c.promise)
	}
}
