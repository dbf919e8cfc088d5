package mcp

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"
)

const (
	// maxMessage keeps a server that never ends a message from filling the memory.
	maxMessage = 64 << 20
	// maxAnswering is how many of a server's own requests may wait for their answers to be sent.
	maxAnswering = 256
	// noticeTimeout bounds telling a server that a request is given up.
	noticeTimeout = 5 * time.Second
)

// wire is one of the library's transports, made to behave as the others do.
type wire struct {
	transport.Interface
	// ended ends every request.
	ended context.Context
	// noticing is read-locked while a cancellation is on its way.
	noticing  sync.RWMutex
	answering atomic.Int32
}

// SendRequest returns when ctx ends, even while writing to a server that has stopped reading.
func (w *wire) SendRequest(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	// Without ctx's deadline, which the SSE transport would race with a timer and an error of its own.
	sending, cancel := context.WithCancel(w.ended)
	defer cancel()
	var response *transport.JSONRPCResponse
	done := make(chan error, 1)
	go func() {
		var err error
		response, err = w.Interface.SendRequest(sending, request)
		done <- err
	}()
	select {
	case <-ctx.Done():
		w.sendCancellation(request)
		return nil, ctx.Err()
	case <-w.ended.Done():
		return nil, transport.ErrTransportClosed
	case err := <-done:
		if err == nil && response.Error == nil {
			prepareResult(ctx, response)
		}
		return response, err
	}
}

// sendCancellation tells the server. The library does not over HTTP, although there
// too a server with sessions goes on working when the connection drops.
func (w *wire) sendCancellation(request transport.JSONRPCRequest) {
	if request.Method != string(protocol.MethodToolsCall) && request.Method != string(protocol.MethodPromptsGet) {
		return
	}
	notice := protocol.JSONRPCNotification{JSONRPC: protocol.JSONRPC_VERSION}
	notice.Method = string(protocol.MethodNotificationCancelled)
	notice.Params.AdditionalFields = map[string]any{"requestId": request.ID}
	if !w.noticing.TryRLock() {
		return // the wire is being closed
	}
	go func() {
		defer w.noticing.RUnlock()
		ctx, cancel := context.WithTimeout(context.Background(), noticeTimeout)
		defer cancel()
		_ = w.SendNotification(ctx, notice) // the call has failed either way
	}()
}

// flush waits briefly for those notices, and lets no more start.
func (w *wire) flush() { within(exitGrace, w.noticing.Lock) }

// SetProtocolVersion also makes the library take every wire for HTTP, and so leave cancelling to giveUp.
func (w *wire) SetProtocolVersion(version string) {
	if http, is := w.Interface.(transport.HTTPConnection); is {
		http.SetProtocolVersion(version)
	}
}

// SetRequestHandler lets the client answer a server's requests. The library holds a goroutine for each until
// it has sent the answer and ended ctx, so those of a server that asks faster than it reads are dropped.
func (w *wire) SetRequestHandler(handler transport.RequestHandler) {
	both, is := w.Interface.(transport.BidirectionalInterface)
	if !is {
		return
	}
	both.SetRequestHandler(func(ctx context.Context, asked transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
		if w.answering.Add(1) > maxAnswering {
			w.answering.Add(-1)
			return nil, nil
		}
		context.AfterFunc(ctx, func() { w.answering.Add(-1) })
		return handler(ctx, asked)
	})
}

// within runs work, and waits for it no longer than limit.
func within(limit time.Duration, work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
	case <-time.After(limit):
	}
}
