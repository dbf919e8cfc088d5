package relay

import (
	"errors"
	"net"
	"testing"
	"time"

	"agentrc/internal/testkit"
)

func TestAClientBeyondTheLimitWaitsItsTurn(t *testing.T) {
	plain, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	listener := Limit(plain)
	defer listener.Close()
	dial := func() {
		conn, err := net.Dial("tcp", listener.Addr().String())
		testkit.Must(t, err)
		t.Cleanup(func() { _ = conn.Close() })
	}
	accept := func() (net.Conn, error) {
		conn, err := listener.Accept()
		if err == nil {
			t.Cleanup(func() { _ = conn.Close() })
		}
		return conn, err
	}
	var last net.Conn
	for range MaxConnections {
		dial()
		last, err = accept()
		testkit.Must(t, err)
	}
	dial()
	accepted := make(chan error)
	go func() {
		for range 2 {
			_, err := accept()
			accepted <- err
		}
	}()
	select {
	case err := <-accepted:
		t.Fatalf("one too many was accepted: %v", err)
	case <-time.After(20 * time.Millisecond):
	}
	testkit.Must(t, last.Close())
	testkit.Must(t, <-accepted)
	testkit.Must(t, listener.Close())
	if err := <-accepted; !errors.Is(err, net.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
