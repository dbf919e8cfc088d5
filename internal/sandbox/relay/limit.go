package relay

import (
	"net"
	"sync"
)

// MaxConnections is how many connections one listener serves at a time. Each takes descriptors that the agent needs.
const MaxConnections = 256

// Limit makes a TCP listener's further clients wait while MaxConnections are open.
// The one in x/net would hide CloseWrite.
func Limit(listener net.Listener) net.Listener {
	return &limited{Listener: listener, slots: make(chan struct{}, MaxConnections), closed: make(chan struct{})}
}

type limited struct {
	net.Listener
	slots   chan struct{}
	closed  chan struct{}
	closing sync.Once
}

func (l *limited) Accept() (net.Conn, error) {
	select {
	case l.slots <- struct{}{}:
	case <-l.closed:
		return nil, net.ErrClosed
	}
	release := sync.OnceFunc(func() { <-l.slots })
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return counted{tcp, release}, nil
	}
	release()
	return conn, err
}

func (l *limited) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return l.Listener.Close()
}

type counted struct {
	*net.TCPConn
	release func()
}

func (c counted) Close() error {
	defer c.release()
	return c.TCPConn.Close()
}
