package embedded

import (
	"context"
	"net"
	"sync"
)

// gate is the broker's listener. Shut, it drops every connection, as a stopped broker does, but keeps the data.
type gate struct {
	net.Listener

	mu    sync.Mutex
	shut  bool
	conns map[*gatedConn]struct{}
}

func (g *gate) listen(network, address string) (_ net.Listener, err error) {
	g.conns = map[*gatedConn]struct{}{}
	g.Listener, err = new(net.ListenConfig).Listen(context.Background(), network, address)
	return g, err
}

func (g *gate) Accept() (net.Conn, error) {
	for {
		conn, err := g.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if gated := (&gatedConn{conn, g}); g.admit(gated) {
			return gated, nil
		}
		_ = conn.Close()
	}
}

func (g *gate) admit(conn *gatedConn) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.shut {
		g.conns[conn] = struct{}{}
	}
	return !g.shut
}

func (g *gate) set(open bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.shut = !open; g.shut {
		for conn := range g.conns {
			_ = conn.Conn.Close()
		}
		clear(g.conns)
	}
}

type gatedConn struct {
	net.Conn
	gate *gate
}

func (c *gatedConn) Close() error {
	c.gate.mu.Lock()
	defer c.gate.mu.Unlock()
	delete(c.gate.conns, c)
	return c.Conn.Close()
}
