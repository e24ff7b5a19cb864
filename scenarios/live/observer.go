package live

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lagrig/lagrig/internal/offsets"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/recorder"
)

// Observer is what all who watch a run share: its clock, its recorder, and which replica is which.
type Observer struct {
	Recorder *recorder.Recorder

	start atomic.Pointer[time.Time]
	// restore puts the scenario's names back into the autoscaler's words.
	restore func(string) string

	mu sync.Mutex
	// launched holds when each replica's process started, and hosts which replica has each address.
	launched map[string]time.Time
	hosts    map[string]string
}

func newObserver(rec *recorder.Recorder, restore func(string) string) *Observer {
	return &Observer{Recorder: rec, restore: restore, launched: map[string]time.Time{}, hosts: map[string]string{}}
}

func (o *Observer) begin(start time.Time) {
	o.start.Store(&start)
	o.Recorder.Start(start)
}

// Seconds places a moment on the run's clock. Until the run has started, that clock stands at zero.
func (o *Observer) Seconds(at time.Time) float64 {
	if start := o.start.Load(); start != nil {
		return max(at.Sub(*start).Seconds(), 0)
	}
	return 0
}

// Now is the present moment on the run's clock.
func (o *Observer) Now() float64 { return o.Seconds(time.Now()) }

// Decided records the autoscaler's account of a decision.
func (o *Observer) Decided(decision record.Decision) {
	for i, reason := range decision.Reasons {
		decision.Reasons[i] = o.restore(reason)
	}
	o.Recorder.Decision(decision)
}

// Launched notes that a replica's process runs, at an address. Repeating that changes nothing.
func (o *Observer) Launched(replica, address string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, known := o.launched[replica]; !known || o.hosts[address] != replica {
		o.launched[replica], o.hosts[address] = time.Now(), replica
	}
}

// replicaOf says which replica a member of the group belongs to, and when that was launched if that is known.
// The worker's client id is its replica's name. Any other consumer is known by the address that it connects from.
func (o *Observer) replicaOf(member offsets.Member) (replica string, launched time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	replica = member.ClientID
	if _, named := o.launched[replica]; !named {
		if atHost, ok := o.hosts[strings.TrimPrefix(member.Host, "/")]; ok {
			replica = atHost
		}
	}
	return replica, o.launched[replica]
}
