package wire

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"sync/atomic"
	"testing"
	"time"

	"agentrc/internal/testkit"
)

func TestConnectSendsNothingAndLeavesItsConnectionForTheRequest(t *testing.T) {
	var requests, connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()

	Connect(t.Context(), server.URL+"/v1")
	Connect(t.Context(), server.URL+"/v1")
	for connections.Load() == 0 {
		time.Sleep(time.Millisecond)
	}
	if requests.Load() != 0 || connections.Load() != 1 {
		t.Fatalf("%d requests on %d connections", requests.Load(), connections.Load())
	}
	// A dial of the request's own is held back, so only the first connection can serve it.
	trace := &httptrace.ClientTrace{ConnectStart: func(string, string) { <-t.Context().Done() }}
	req, err := http.NewRequestWithContext(httptrace.WithClientTrace(t.Context(), trace), http.MethodGet, server.URL, nil)
	testkit.Must(t, err)
	res, err := http.DefaultClient.Do(req)
	testkit.Must(t, err)
	res.Body.Close()
}

func TestConnectSendsNothingOnAConnectionThatAFailedRequestLeft(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	client := &Client{}
	client.BaseURL = server.URL
	err := client.exchange(t.Context(), time.Minute, 1000, func(ctx context.Context, x *Exchange) error {
		return x.Get(ctx, "/models", new(struct{}))
	})
	Connect(t.Context(), server.URL)
	if err == nil || requests.Load() != 1 {
		t.Errorf("%d requests, the first with the error %v", requests.Load(), err)
	}
}
