// Package payload makes record values. A value depends only on the seed and on its record's number, time and key.
package payload

import (
	"encoding/binary"
	"time"
)

// MaxSize is the size of the largest value, in bytes. Brokers take 1 MiB unless configured otherwise.
const MaxSize = 64 << 20

// Record is what a value may depend on.
type Record struct {
	Number int64
	Time   time.Time
	Key    []byte
}

// Payload describes values. It is immutable, and any number of runs can share it.
type Payload struct {
	// parts are joined to make a value.
	parts []part
	// stored, if set, gives the same values as parts without copying them.
	stored func(seed uint64) func(n int64) []byte
}

// part makes a writer for a seed. A writer may keep state, and serves one goroutine.
type (
	part   func(seed uint64) writer
	writer func(dst []byte, r *Record) []byte
)

func literal(text string) part {
	return func(uint64) writer {
		return func(dst []byte, _ *Record) []byte { return append(dst, text...) }
	}
}

func fromStore(stored func(seed uint64) func(n int64) []byte) Payload {
	copied := func(seed uint64) writer {
		lookUp := stored(seed)
		return func(dst []byte, r *Record) []byte { return append(dst, lookUp(r.Number)...) }
	}
	return Payload{parts: []part{copied}, stored: stored}
}

// Framed puts Confluent Schema Registry's five bytes before each value: a zero, then the schema's ID.
func (p Payload) Framed(schemaID uint32) Payload {
	frame := binary.BigEndian.AppendUint32([]byte{0}, schemaID)
	return Payload{parts: append([]part{literal(string(frame))}, p.parts...)}
}

// Maker makes the values of one run. It is not safe for concurrent use.
type Maker struct {
	writers []writer
	lookUp  func(n int64) []byte
}

// Maker returns the values that a seed gives.
func (p Payload) Maker(seed uint64) *Maker {
	if p.stored != nil {
		return &Maker{lookUp: p.stored(seed)}
	}
	m := &Maker{}
	for _, part := range p.parts {
		m.writers = append(m.writers, part(seed))
	}
	return m
}

// Value returns r's value, which must not be changed. If the value had to be written, it is at the end of the
// returned scratch.
func (m *Maker) Value(scratch []byte, r *Record) (value, grown []byte) {
	if m.lookUp != nil {
		return m.lookUp(r.Number), scratch
	}
	start := len(scratch)
	for _, write := range m.writers {
		scratch = write(scratch, r)
	}
	return scratch[start:], scratch
}
