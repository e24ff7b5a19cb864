// Package step reports the named steps of a set-up as they start and end.
package step

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// Log writes whole lines, so steps may run concurrently.
type Log struct {
	mu  sync.Mutex
	out io.Writer
}

// NewLog returns a log on out, which is silent if out is nil.
func NewLog(out io.Writer) *Log {
	if out == nil {
		out = io.Discard
	}
	return &Log{out: out}
}

// Run does a step, and adds its name to its error.
func (l *Log) Run(name string, work func() error) error {
	l.Printf("%s ...", name)
	start := time.Now()
	if err := work(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	l.Printf("%s: done in %.1fs", name, time.Since(start).Seconds())
	return nil
}

// Printf writes one line.
func (l *Log) Printf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(l.out, "kind: "+format+"\n", args...)
}
