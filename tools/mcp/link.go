package mcp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"
)

const (
	// probeTimeout is short because the probe only goes to a program that has just answered.
	probeTimeout = time.Second
	// startGrace is how long a server may go on starting once nobody waits for it.
	startGrace = 2 * time.Minute
)

// link is one run of a server's program, or one session with it over HTTP.
type link struct {
	began time.Time
	// ready is closed once it has started or failed to, and the fields below are final.
	ready   chan struct{}
	err     error
	client  *client.Client
	wire    *wire
	offered protocol.ServerCapabilities
	guide   string

	process atomic.Pointer[process]
	// stderrAtTimeout is stderrTail as of the timeout, so that a talkative server is not reported over and over.
	stderrAtTimeout func() string
	// changed is set when the server has said that its tools or prompts are no longer as listed.
	changed atomic.Bool
	// modern is set if it speaks the protocol of 2026-07-28 or later.
	modern atomic.Bool
	// ended ends with the link, and its cause says why.
	ended context.Context
	end   context.CancelCauseFunc
}

func newLink() *link {
	l := &link{began: time.Now(), ready: make(chan struct{})}
	l.ended, l.end = context.WithCancelCause(context.Background())
	l.stderrAtTimeout = sync.OnceValue(l.stderrTail)
	return l
}

// serve runs the link until it fails or the connection is closed.
func (c *connection) serve(l *link) {
	starting, cancel := context.WithTimeout(c.alive, c.Timeout+startGrace)
	defer cancel()
	err := c.open(starting, l)
	if err == nil {
		err = c.list(starting, l)
	}
	if err != nil {
		l.err = l.close(err)
		close(l.ready)
		return
	}
	close(l.ready)
	var silent chan struct{}
	if p := l.process.Load(); p != nil {
		silent = p.silent
	}
	select {
	case <-c.alive.Done():
	case <-l.ended.Done():
	case <-silent:
	}
	_ = l.close(transport.ErrTransportClosed) // a request that this cuts off reads the cause
}

// close ends the link, and returns the best account of why.
func (l *link) close(err error) error {
	if l.wire != nil {
		l.wire.flush()
	}
	p := l.process.Load()
	switch {
	case p != nil && isGone(err):
		p.stop(exitGrace)
		err = p.exitReport()
	case p != nil:
		p.stop(0)
		err = fmt.Errorf("%w%s", err, p.stderrTail())
	}
	l.end(err)
	if l.wire != nil {
		// Over HTTP this ends the session, which is not worth holding up an exit for.
		within(2*exitGrace, func() { _ = l.wire.Close() })
	}
	return context.Cause(l.ended)
}

func (c *connection) open(ctx context.Context, l *link) error {
	if c.Command == "" {
		return c.openRemote(ctx, l)
	}
	// The library would pass the program our whole environment, and end only its first process.
	p, err := startProcess(c.Server, c.options.Launcher)
	if err != nil {
		return err
	}
	l.process.Store(p)
	stdio := transport.NewIO(&bounded{Reader: p}, p.stdin, nil)
	transport.WithCommandLogger(slog.New(slog.DiscardHandler))(stdio)
	go p.watch(l.isReady)
	return c.handshake(ctx, l, stdio, probeTimeout)
}

// handshake starts the protocol over a transport.
func (c *connection) handshake(ctx context.Context, l *link, over transport.Interface, probe time.Duration) error {
	l.wire = &wire{Interface: over, ended: l.ended}
	var hello protocol.InitializeRequest
	options := []client.ClientOption{client.WithDiscoverTimeout(probe)}
	// The library's SSE transport carries no request from a server.
	if _, both := over.(transport.BidirectionalInterface); both && c.options.User != nil {
		hello.Params.Capabilities.Elicitation = &protocol.ElicitationCapability{Form: &struct{}{}, URL: &struct{}{}}
		options = append(options, client.WithElicitationHandler(elicitor{c, l}))
	}
	l.client = client.NewClient(l.wire, options...)
	// This must not call the client: over stdio that would wait for the goroutine that it runs on.
	l.client.OnNotification(func(notification protocol.JSONRPCNotification) {
		method := notification.Method
		if method == protocol.MethodNotificationToolsListChanged ||
			method == protocol.MethodNotificationPromptsListChanged {
			l.changed.Store(true)
		}
	})
	// The transport keeps the context that it starts with.
	stop := context.AfterFunc(ctx, func() { l.end(ctx.Err()) })
	err := l.client.Start(l.ended)
	stop()
	if err != nil {
		return err
	}
	// The handshake goes first. Of the servers that predate the probe, some
	// ignore it and some exit; only one that refuses the handshake needs it.
	hello.Params.ClientInfo = protocol.Implementation{Name: "agent", Version: "1"}
	hello.Params.ProtocolVersion = protocol.LATEST_LEGACY_PROTOCOL_VERSION
	greeting, err := l.client.Initialize(ctx, hello)
	_, undelivered := errors.AsType[*transport.Error](err)
	if err != nil && !undelivered || errors.Is(err, transport.ErrLegacySSEServer) {
		hello.Params.ProtocolVersion = protocol.LATEST_PROTOCOL_VERSION
		greeting, err = l.client.Initialize(ctx, hello)
	}
	if err != nil {
		return err
	}
	l.guide = strings.TrimSpace(greeting.Instructions)
	l.offered = greeting.Capabilities
	if protocol.IsModernProtocol(greeting.ProtocolVersion) {
		l.modern.Store(true)
		go l.listen()
	}
	return nil
}

// listen keeps the stream open on which a server of 2026-07-28 or later announces changes.
func (l *link) listen() {
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, time.Minute) {
		err := l.client.Listen(l.ended, protocol.SubscriptionFilter{ToolsListChanged: true, PromptsListChanged: true})
		if _, dropped := errors.AsType[*transport.Error](err); !dropped {
			return // it has refused the stream, or ended it on purpose
		}
		select {
		case <-l.ended.Done():
			return
		case <-time.After(pause):
			l.changed.Store(true) // an announcement may have been missed
		}
	}
}

// stderrTail is the end of a program's stderr as a clause, or nothing.
func (l *link) stderrTail() string {
	if p := l.process.Load(); p != nil {
		return p.stderrTail()
	}
	return ""
}

func (l *link) isReady() bool {
	select {
	case <-l.ready:
		return true
	default:
		return false
	}
}

// isGone reports whether err means that the server has closed its streams.
func isGone(err error) bool {
	return errors.Is(err, transport.ErrTransportClosed) || errors.Is(err, syscall.EPIPE) || errors.Is(err, os.ErrClosed)
}
