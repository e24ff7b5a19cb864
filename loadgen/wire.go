package loadgen

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// wire follows the client's connections, through its hooks. Its times count from origin.
type wire struct {
	origin time.Time
	// lastExchange is when a produce request was last written or answered. The client reports that before it reports
	// the request's records, so it is their time of acknowledgement, at no clock reading for each record.
	lastExchange atomic.Int64
	// throttledUntil is when the latest pause that a quota imposed ends, and throttled the sum of all.
	throttledUntil, throttled atomic.Int64
	// trouble is the latest failure of a connection, cleared when a produce request gets through.
	trouble atomic.Pointer[error]
}

var _ interface {
	kgo.HookBrokerConnect
	kgo.HookBrokerWrite
	kgo.HookBrokerRead
	kgo.HookBrokerThrottle
} = (*wire)(nil)

func (w *wire) now() time.Duration { return time.Since(w.origin) }

func (w *wire) OnBrokerConnect(_ kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	// A failed handshake has been noted already, with the step that failed.
	if noted := w.trouble.Load(); noted == nil || !errors.Is(*noted, err) {
		w.noteTrouble(err)
	}
}

func (w *wire) OnBrokerWrite(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, err error) {
	w.noteExchange(key, err)
}

func (w *wire) OnBrokerRead(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, err error) {
	w.noteExchange(key, err)
}

func (w *wire) noteExchange(key int16, err error) {
	switch {
	case err != nil && key == kmsg.SASLAuthenticate.Int16(): // Some brokers answer a wrong password by hanging up.
		w.noteTrouble(fmt.Errorf("the connection ended during SASL authentication; check the user name and password: %w", err))
	case err != nil:
		w.noteTrouble(err)
	case key == kmsg.Produce.Int16():
		w.lastExchange.Store(int64(w.now()))
		w.trouble.Store(nil)
	}
}

func (w *wire) OnBrokerThrottle(_ kgo.BrokerMetadata, pause time.Duration, _ bool) {
	w.throttled.Add(int64(pause))
	w.throttledUntil.Store(int64(w.now() + pause))
}

func (w *wire) noteTrouble(err error) {
	// What giving up does to the connections is no cause of anything.
	if err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, kgo.ErrClientClosed) && !errors.Is(err, net.ErrClosed) {
		w.trouble.Store(&err)
	}
}

// explain adds the latest failure of a connection to a symptom.
func (w *wire) explain(symptom string) error {
	if cause := w.trouble.Load(); cause != nil {
		return fmt.Errorf("%s: %w", symptom, *cause)
	}
	return errors.New(symptom)
}
