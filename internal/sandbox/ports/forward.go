// Package ports joins a sandbox's loopback to the user's, a port at a time and in either direction.
package ports

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"syscall"

	"agentrc/internal/sandbox/relay"
)

// Loopback is the network of a sandbox, or the user's.
type Loopback interface {
	Listen(netip.AddrPort) (net.Listener, error)
	Dial(netip.AddrPort) (net.Conn, error)
}

// Users is the loopback on which the agent itself is.
type Users struct{}

// Listen implements Loopback.
func (Users) Listen(at netip.AddrPort) (net.Listener, error) { return net.Listen("tcp", at.String()) }

// Dial implements Loopback.
func (Users) Dial(to netip.AddrPort) (net.Conn, error) { return net.Dial("tcp", to.String()) }

// V4 returns a port of 127.0.0.1.
func V4(port uint16) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port)
}

func v6(port uint16) netip.AddrPort { return netip.AddrPortFrom(netip.IPv6Loopback(), port) }

// Forward lets commands reach a port of the user's, until stop is called.
func Forward(inside, outside Loopback, port uint16) (stop func(), err error) {
	return serve(inside, port, func() (net.Conn, error) {
		conn, err := outside.Dial(V4(port))
		if err != nil {
			return outside.Dial(v6(port))
		}
		return conn, nil
	})
}

// serve joins what connects to a port to what dial gives, until stop is called, which ends those connections too.
func serve(on Loopback, port uint16, dial func() (net.Conn, error)) (stop func(), err error) {
	listeners, err := listen(on, port)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	for _, listener := range listeners {
		serving.Go(func() { relay.Serve(ctx, listener, dial) })
	}
	return func() {
		closeAll(listeners)
		cancel()
		serving.Wait()
	}, nil
}

// listen takes both addresses of localhost or neither, so as not to stand in for a server that has only one.
func listen(on Loopback, port uint16) ([]net.Listener, error) {
	first, err := on.Listen(V4(port))
	if err != nil {
		return nil, err
	}
	first = relay.Limit(first)
	second, err := on.Listen(v6(port))
	switch {
	case err == nil:
		return []net.Listener{first, relay.Limit(second)}, nil
	case errors.Is(err, syscall.EADDRINUSE):
		_ = first.Close()
		return nil, err
	default: // the system has no IPv6
		return []net.Listener{first}, nil
	}
}

func closeAll(listeners []net.Listener) {
	for _, listener := range listeners {
		_ = listener.Close()
	}
}
