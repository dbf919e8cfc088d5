package acp

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/app"
	"agentrc/cmd/agent/internal/render"
	"agentrc/permissions"
	"agentrc/tools/mcp"
)

// request is what the requests that open a session have in common.
type request struct {
	// id is empty for a new session.
	id      sdk.SessionId
	dir     string
	more    []string
	servers []sdk.McpServer
	replay  bool
}

// NewSession implements sdk.Agent.
func (s *server) NewSession(ctx context.Context, r sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	t, err := s.open(ctx, request{dir: r.Cwd, more: r.AdditionalDirectories, servers: r.McpServers})
	if err != nil {
		return sdk.NewSessionResponse{}, err
	}
	modes, options := t.settings.describe()
	return sdk.NewSessionResponse{SessionId: t.id, Modes: modes, ConfigOptions: options}, nil
}

// LoadSession implements sdk.AgentLoader.
func (s *server) LoadSession(ctx context.Context, r sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	modes, options, err := s.load(ctx, request{r.SessionId, r.Cwd, r.AdditionalDirectories, r.McpServers, true})
	return sdk.LoadSessionResponse{Modes: modes, ConfigOptions: options}, err
}

// ResumeSession implements sdk.Agent.
func (s *server) ResumeSession(ctx context.Context, r sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	modes, options, err := s.load(ctx, request{r.SessionId, r.Cwd, r.AdditionalDirectories, r.McpServers, false})
	return sdk.ResumeSessionResponse{Modes: modes, ConfigOptions: options}, err
}

func (s *server) load(ctx context.Context, r request) (*sdk.SessionModeState, []sdk.SessionConfigOption, error) {
	if err := session.CheckID(string(r.id)); err != nil {
		return nil, nil, invalid("%w", err)
	}
	s.loading.Lock()
	defer s.loading.Unlock()
	t, err := s.find(r.id)
	if err != nil {
		t, err = s.open(ctx, r)
	} else if r.replay {
		// It stays as it is, with its background tasks.
		err = failure(t.replayLog(ctx))
	}
	if err != nil {
		return nil, nil, err
	}
	modes, options := t.settings.describe()
	return modes, options, nil
}

func (s *server) open(ctx context.Context, r request) (*thread, error) {
	for _, dir := range append([]string{r.dir}, r.more...) {
		if !filepath.IsAbs(dir) {
			return nil, invalid("the folder %q must be an absolute path", dir)
		}
	}
	options := s.options
	options.Dir, options.DirGiven, options.Session = r.dir, true, string(r.id)
	options.AllowDirs, options.Servers = slices.Concat(options.AllowDirs, r.more), serversOf(r.servers)
	s.mu.Lock()
	offers, closed := s.offers, s.closed
	if !closed {
		s.opening.Add(1)
		defer s.opening.Done()
	}
	s.mu.Unlock()
	if closed {
		return nil, context.Canceled
	}

	t := newThread(s.working, s.editor, offers)
	if err := t.open(ctx, options, r.replay); err != nil {
		_ = t.close() // the first error is the cause
		return nil, err
	}
	s.mu.Lock()
	if closed = s.closed; !closed {
		s.threads[t.id] = t
	}
	s.mu.Unlock()
	switch {
	case closed:
		_ = t.close() // nobody is left to tell
		return nil, context.Canceled
	case r.id == "":
		t.beginAfter(s.wire.told(t.id))
	default:
		t.begin()
	}
	return t, nil
}

func serversOf(given []sdk.McpServer) []mcp.Server {
	var servers []mcp.Server
	remote := func(name, url string, headers []sdk.HttpHeader, sse bool) {
		server := mcp.Server{Name: name, URL: url, Headers: map[string]string{}, SSE: sse}
		for _, header := range headers {
			server.Headers[header.Name] = header.Value
		}
		servers = append(servers, server)
	}
	for _, server := range given {
		switch {
		case server.Http != nil:
			remote(server.Http.Name, server.Http.Url, server.Http.Headers, false)
		case server.Sse != nil:
			remote(server.Sse.Name, server.Sse.Url, server.Sse.Headers, true)
		case server.Stdio != nil:
			env := map[string]string{}
			for _, variable := range server.Stdio.Env {
				env[variable.Name] = variable.Value
			}
			servers = append(servers, mcp.Server{Name: server.Stdio.Name, Command: server.Stdio.Command, Args: server.Stdio.Args, Env: env})
		}
	}
	for i := range servers {
		servers[i].Source = "the editor"
	}
	return servers
}

func (s *server) find(id sdk.SessionId) (*thread, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.threads[id]; t != nil {
		return t, nil
	}
	return nil, notFound("session %q is not open; load it, or begin a new one", id)
}

// CloseSession implements sdk.Agent.
func (s *server) CloseSession(_ context.Context, r sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
	// A load that came now would find the log still held, and fork it.
	s.loading.Lock()
	defer s.loading.Unlock()
	t, err := s.find(r.SessionId)
	if err != nil {
		return sdk.CloseSessionResponse{}, err
	}
	err = t.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.threads, r.SessionId)
	return sdk.CloseSessionResponse{}, failure(err)
}

const pageSize, titleCells = 100, 100

// ListSessions implements sdk.Agent. A cursor counts the sessions before its page.
func (s *server) ListSessions(_ context.Context, r sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	page := sdk.ListSessionsResponse{Sessions: []sdk.SessionInfo{}}
	skipped := 0
	if r.Cursor != nil {
		count, err := strconv.ParseUint(*r.Cursor, 10, 30)
		if err != nil {
			return page, invalid("%q is not a cursor that a list gave", *r.Cursor)
		}
		skipped = int(count)
	}
	found, err := s.saved(r.Cwd, skipped+pageSize+1)
	if err != nil {
		return page, failure(err)
	}
	if found = found[min(skipped, len(found)):]; len(found) > pageSize {
		found, page.NextCursor = found[:pageSize], new(strconv.Itoa(skipped+pageSize))
	}
	for _, summary := range found {
		if r.Cwd != nil {
			summary.Dir = *r.Cwd // as the editor spells it, which may be through a link
		}
		page.Sessions = append(page.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(summary.ID), Cwd: summary.Dir,
			Title: new(render.Line(withoutAttached(summary.Title), titleCells)), UpdatedAt: new(summary.Updated.Format(time.RFC3339)),
		})
	}
	return page, nil
}

// saved returns the conversations that began in dir or, if that is nil, the last limit of all.
func (s *server) saved(dir *string, limit int) ([]session.Summary, error) {
	options := s.options
	if dir != nil {
		options.Dir = *dir
	}
	a, err := app.Locate(options, newThread(s.working, s.editor, sdk.ClientCapabilities{}))
	if err != nil {
		return nil, err
	}
	defer a.Close()
	if dir == nil {
		return a.Store().Where(limit, func(summary session.Summary) bool { return summary.Title != "" && summary.Workflow == nil })
	}
	found, err := a.Store().Recent(a.Place.Workspace, math.MaxInt32)
	return slices.DeleteFunc(found, func(summary session.Summary) bool { return permissions.Resolve(summary.Dir) != a.Place.Dir }), err
}
