package worker

import (
	"sync"
	"time"
)

// Downstream is a service that takes a limited number of records a second from all replicas together.
type Downstream struct {
	perRecord time.Duration

	mu   sync.Mutex
	free time.Time
}

// NewDownstream returns a service that takes perSecond records a second.
func NewDownstream(perSecond float64) *Downstream {
	return &Downstream{perRecord: time.Duration(float64(time.Second) / perSecond)}
}

// serve queues a record that arrives at the given time, and returns when the service is done with it.
func (d *Downstream) serve(arrival time.Time) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.free = latest(d.free, arrival).Add(d.perRecord)
	return d.free
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
