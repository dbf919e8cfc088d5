// Package acp is the front end for editors, which speak the Agent Client Protocol.
package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
)

// client is what an editor has said of itself that matters here.
type client struct {
	name string
	// hasNotices is set if it shows notices apart from the conversation, and hasForms if it can ask for text.
	hasNotices, hasForms bool
	// readsFiles is set if it gives the text of its buffers, and writesFiles if it takes new text for them.
	readsFiles, writesFiles bool
}

// server is one editor's connection.
type server struct {
	options host.Options
	version string
	log     io.Writer
	wire    *wire
	editor  *sdk.Connection
	// working ends every turn once the editor has left.
	working context.Context

	// loading keeps two requests from opening the same saved session.
	loading sync.Mutex
	// opening counts the threads that are on their way into or out of the map.
	opening sync.WaitGroup

	mu      sync.Mutex
	client  client
	threads map[sdk.SessionId]*thread
	closed  bool
}

// Serve answers an editor until it closes in, or ctx ends. By then it has
// closed every session, and ended what those started.
func Serve(ctx context.Context, options host.Options, version string, in io.Reader, out, log io.Writer) error {
	working, stop := context.WithCancel(ctx)
	defer stop()
	options.BriefTrust, options.CheckCommand = true, checkCommand
	s := &server{
		options: options,
		version: version,
		log:     log,
		wire:    newWire(out),
		working: working,
		threads: map[sdk.SessionId]*thread{},
	}
	s.editor = sdk.NewConnection(s.handle, s.wire, s.wire.received)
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

// handle takes a request or a notification. The result is whatever the method answers with.
func (s *server) handle(ctx context.Context, method string, params json.RawMessage) (result any, _ *sdk.RequestError) {
	var err error
	switch method {
	case sdk.AgentMethodInitialize:
		result, err = invoke(ctx, params, s.initialize)
	case sdk.AgentMethodAuthenticate:
		result, err = invoke(ctx, params, s.authenticate)
	case sdk.AgentMethodSessionNew:
		result, err = invoke(ctx, params, s.newSession)
	case sdk.AgentMethodSessionLoad:
		result, err = invoke(ctx, params, s.loadSession)
	case sdk.AgentMethodSessionResume:
		result, err = invoke(ctx, params, s.resumeSession)
	case sdk.AgentMethodSessionList:
		result, err = invoke(ctx, params, s.list)
	case sdk.AgentMethodSessionClose:
		result, err = invoke(ctx, params, s.closeSession)
	case sdk.AgentMethodSessionPrompt:
		result, err = s.prompt(ctx, params)
	case sdk.AgentMethodSessionCancel:
		result, err = invoke(ctx, params, s.cancel)
	case sdk.AgentMethodSessionSetMode:
		result, err = invoke(ctx, params, s.setMode)
	case sdk.AgentMethodSessionSetConfigOption:
		result, err = invoke(ctx, params, s.setOption)
	default:
		return nil, sdk.NewMethodNotFound(method)
	}
	return result, toRequestError(err)
}

// invoke decodes the parameters, and calls method with them.
func invoke[Request, Response any](
	ctx context.Context, params json.RawMessage, method func(context.Context, Request) (Response, error),
) (none Response, _ error) {
	var request Request
	if err := json.Unmarshal(params, &request); err != nil && len(params) > 0 {
		return none, invalid("the parameters do not fit: %w", err)
	}
	return method(ctx, request)
}

// initializeResponse stands for the SDK's, whose AgentCapabilities leaves "loadSession" out when it is false.
type initializeResponse struct {
	ProtocolVersion   sdk.ProtocolVersion `json:"protocolVersion"`
	AgentCapabilities agentCapabilities   `json:"agentCapabilities"`
	AuthMethods       []sdk.AuthMethod    `json:"authMethods"`
	AgentInfo         sdk.Implementation  `json:"agentInfo"`
}

type agentCapabilities struct {
	LoadSession bool                    `json:"loadSession"`
	MCP         sdk.McpCapabilities     `json:"mcpCapabilities"`
	Prompt      sdk.PromptCapabilities  `json:"promptCapabilities"`
	Session     sdk.SessionCapabilities `json:"sessionCapabilities"`
}

func (s *server) initialize(_ context.Context, r sdk.InitializeRequest) (initializeResponse, error) {
	s.mu.Lock()
	s.client = clientOf(r)
	s.mu.Unlock()

	capabilities := agentCapabilities{
		MCP:    sdk.McpCapabilities{Http: true, Sse: true},
		Prompt: sdk.PromptCapabilities{EmbeddedContext: true, Image: true},
		Session: sdk.SessionCapabilities{
			Close:                 &sdk.SessionCloseCapabilities{},
			AdditionalDirectories: &sdk.SessionAdditionalDirectoriesCapabilities{},
		},
	}
	if !s.options.NoSession {
		capabilities.LoadSession = true
		capabilities.Session.List = &sdk.SessionListCapabilities{}
		capabilities.Session.Resume = &sdk.SessionResumeCapabilities{}
	}
	return initializeResponse{
		ProtocolVersion:   sdk.ProtocolVersionNumber,
		AgentInfo:         sdk.Implementation{Name: "agent", Version: s.version},
		AuthMethods:       authMethods(r.ClientCapabilities),
		AgentCapabilities: capabilities,
	}, nil
}

func clientOf(r sdk.InitializeRequest) client {
	name, files := orZero(r.ClientInfo).Name, r.ClientCapabilities.Fs
	return client{
		name: name,
		// acpx has only the disk, and would ask about each write once more.
		readsFiles:  files.ReadTextFile && name != "acpx",
		writesFiles: files.WriteTextFile,
		hasNotices:  orZero(r.ClientCapabilities.Session).Notices != nil,
		hasForms:    orZero(r.ClientCapabilities.Elicitation).Form != nil,
	}
}

// orZero reads an optional field of a message.
func orZero[T any](field *T) (value T) {
	if field != nil {
		value = *field
	}
	return value
}

// The protocol's error codes.
const (
	codeAuthRequired   = -32000
	codeNotFound       = -32002
	codeInterrupted    = -32800
	codeInvalidRequest = -32600
	codeInvalidParams  = -32602
	codeInternal       = -32603
)

// toRequestError puts the cause in the error's message, which is what editors show.
func toRequestError(err error) *sdk.RequestError {
	code := codeInternal
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		code = codeInterrupted
	case errors.As(err, new(notFoundError)):
		code = codeNotFound
	case needsSignIn(err):
		code = codeAuthRequired
	case errors.As(err, &frontend.UsageError{}):
		code = codeInvalidParams
	}
	return &sdk.RequestError{Code: code, Message: render.Safe(err.Error())}
}

func invalid(format string, args ...any) error { return frontend.Usage(fmt.Errorf(format, args...)) }

// notFoundError says that there is no such session.
type notFoundError struct{ error }

func notFound(format string, args ...any) error { return notFoundError{fmt.Errorf(format, args...)} }
