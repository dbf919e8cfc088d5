// Package relay copies between connections.
package relay

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// retryDelay is the pause after a failure to accept, as when no descriptor is free.
const retryDelay = 50 * time.Millisecond

// Join copies both ways until both have ended, one has failed or ctx ends. It closes both connections.
func Join(ctx context.Context, a, b net.Conn) {
	closeBoth := func() {
		_ = a.Close()
		_ = b.Close()
	}
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		// A client may end its half and still wait for the answer.
		if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil {
			_ = half.CloseWrite()
			return
		}
		closeBoth()
	}
	var back sync.WaitGroup
	back.Go(func() { pass(a, b) })
	pass(b, a)
	back.Wait()
}

// Serve joins each connection to one that dial makes. It returns when the listener
// has been closed and those connections have ended, which the end of ctx brings about.
func Serve(ctx context.Context, listener net.Listener, dial func() (net.Conn, error)) {
	var open sync.WaitGroup
	defer open.Wait()
	for {
		in, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(retryDelay)
			continue
		}
		open.Go(func() {
			out, err := dial()
			if err != nil {
				_ = in.Close()
				return
			}
			Join(ctx, in, out)
		})
	}
}
