// Package acp is the front end for editors, which speak the Agent Client Protocol.
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/cmd/agent/internal/app"
	"agentrc/cmd/agent/internal/render"
)

// server is one editor's connection. It implements sdk.Agent and sdk.AgentLoader.
type server struct {
	options app.Options
	version string
	wire    *wire
	editor  *sdk.AgentSideConnection
	// working ends every turn once the editor has left.
	working context.Context

	// loading keeps two requests from both taking up one saved session.
	loading sync.Mutex
	// opening counts the threads that are on their way into or out of the map.
	opening sync.WaitGroup

	mu      sync.Mutex
	offers  sdk.ClientCapabilities
	threads map[sdk.SessionId]*thread
	closed  bool
}

// Serve answers an editor until it closes in, or ctx ends. By then it has
// closed every session, and ended what those started.
func Serve(ctx context.Context, options app.Options, version string, in io.Reader, out, log io.Writer) error {
	working, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{options: options, version: version, wire: newWire(out), working: working, threads: map[sdk.SessionId]*thread{}}
	s.editor = sdk.NewAgentSideConnection(s, s.wire, s.wire.received)
	s.editor.SetLogger(slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelWarn})))
	go s.wire.receive(in)

	var err error
	select {
	case <-ctx.Done():
		err = ctx.Err()
	case err = <-s.wire.ended:
	case <-s.editor.Done():
		err = errors.New("the editor sent more notifications than could be queued")
	}
	stop()
	s.wire.close()
	return errors.Join(err, s.closeAll())
}

func (s *server) closeAll() error {
	s.mu.Lock()
	threads := s.threads
	s.threads, s.closed = nil, true
	s.mu.Unlock()
	results := make(chan error)
	for _, t := range threads {
		go func() { results <- t.close() }()
	}
	var err error
	for range threads {
		err = errors.Join(err, <-results)
	}
	s.opening.Wait()
	return err
}

// Initialize implements sdk.Agent.
func (s *server) Initialize(_ context.Context, request sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	s.mu.Lock()
	s.offers = request.ClientCapabilities
	s.mu.Unlock()
	can := sdk.AgentCapabilities{
		LoadSession:        !s.options.NoSession,
		McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
		PromptCapabilities: sdk.PromptCapabilities{EmbeddedContext: true, Image: true},
		SessionCapabilities: sdk.SessionCapabilities{
			Close: &sdk.SessionCloseCapabilities{}, AdditionalDirectories: &sdk.SessionAdditionalDirectoriesCapabilities{},
		},
	}
	if can.LoadSession {
		can.SessionCapabilities.List, can.SessionCapabilities.Resume = &sdk.SessionListCapabilities{}, &sdk.SessionResumeCapabilities{}
	}
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber, AgentCapabilities: can, AuthMethods: []sdk.AuthMethod{},
		AgentInfo: &sdk.Implementation{Name: "agent", Version: s.version},
	}, nil
}

// Authenticate implements sdk.Agent. No method is on offer.
func (*server) Authenticate(context.Context, sdk.AuthenticateRequest) (sdk.AuthenticateResponse, error) {
	return sdk.AuthenticateResponse{}, invalid(`to set up a provider, run "agent" in a terminal`)
}

// Logout implements sdk.Agent. It is not on offer.
func (*server) Logout(context.Context, sdk.LogoutRequest) (sdk.LogoutResponse, error) {
	return sdk.LogoutResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

// DeleteSession implements sdk.Agent. It is not on offer.
func (*server) DeleteSession(context.Context, sdk.DeleteSessionRequest) (sdk.DeleteSessionResponse, error) {
	return sdk.DeleteSessionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}

// The protocol's error codes.
const (
	codeAuthRequired   = -32000
	codeNotFound       = -32002
	codeInvalidRequest = -32600
	codeInvalidParams  = -32602
	codeInternal       = -32603
)

// failure puts the cause in the error's message, which is what editors show.
func failure(err error) error {
	code := codeInternal
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, providers.ErrNoProvider) || errors.Is(err, providers.ErrNoKey) || llm.KindOf(err) == llm.ErrAuth:
		code = codeAuthRequired
	case errors.As(err, &app.UsageError{}):
		code = codeInvalidParams
	}
	return &sdk.RequestError{Code: code, Message: render.Safe(err.Error())}
}

func invalid(format string, args ...any) error {
	return failure(app.Usage(fmt.Errorf(format, args...)))
}

func notFound(format string, args ...any) error {
	return &sdk.RequestError{Code: codeNotFound, Message: fmt.Sprintf(format, args...)}
}
