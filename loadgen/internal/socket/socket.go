// Package socket dials connections that cost less CPU than the standard ones when megabytes are written at a time.
package socket

import (
	"context"
	"crypto/tls"
	"net"
	"sync/atomic"
	"time"
)

const (
	dialTimeout = 10 * time.Second
	// gatherBytes is how much ciphertext goes to the kernel at once: enough to make the call cheap, and little
	// enough to stay in cache.
	gatherBytes = 256 << 10
)

// Dialer returns a function that opens TCP connections, with TLS unless config is nil.
func Dialer(config *tls.Config) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		if conn = direct(conn); config == nil {
			return conn, nil
		}
		named := config.Clone()
		named.ServerName, _, _ = net.SplitHostPort(address) // It has just been dialled.
		below := &gatherer{Conn: conn}
		secure := tls.Client(below, named)
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return nil, err
		}
		return announcer{secure, below}, nil
	}
}

// announcer tells the gatherer below a TLS connection how much is coming.
type announcer struct {
	net.Conn
	below *gatherer
}

func (a announcer) Write(p []byte) (int, error) {
	a.below.coming.Store(int64(len(p)))
	return a.Conn.Write(p)
}

// gatherer joins TLS records, each of which would otherwise be a system call for 16 KiB. Ciphertext is longer than
// what was announced, so the last record of a write always goes out at once.
type gatherer struct {
	net.Conn
	coming   atomic.Int64
	gathered []byte
}

func (g *gatherer) Write(record []byte) (int, error) {
	g.gathered = append(g.gathered, record...)
	if g.coming.Add(-int64(len(record))) > 0 && len(g.gathered) < gatherBytes {
		return len(record), nil
	}
	_, err := g.Conn.Write(g.gathered)
	if g.gathered = g.gathered[:0]; err != nil {
		return 0, err
	}
	return len(record), nil
}
