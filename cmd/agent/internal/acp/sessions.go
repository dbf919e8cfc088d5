package acp

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/paths"
	"agentrc/tools/mcp"
)

// openRequest holds the parameters of session/new, session/load and session/resume. The SDK's requests cannot
// serve: they fail to decode as a whole if a local MCP server leaves out "args" or "env", which we accept.
type openRequest struct {
	// SessionID is empty for a new session.
	SessionID             sdk.SessionId
	Cwd                   string
	AdditionalDirectories []string
	MCPServers            []mcpServer
}

type mcpServer struct {
	Type, Name, Command, URL string
	Args                     []string
	Env                      []sdk.EnvVariable
	Headers                  []sdk.HttpHeader
}

func (s *server) newSession(ctx context.Context, r openRequest) (sdk.NewSessionResponse, error) {
	r.SessionID = ""
	t, err := s.open(ctx, r, false)
	if err != nil {
		return sdk.NewSessionResponse{}, err
	}
	modes, options := t.settings.describe()
	return sdk.NewSessionResponse{SessionId: t.id, Modes: modes, ConfigOptions: options}, nil
}

func (s *server) loadSession(ctx context.Context, r openRequest) (sdk.LoadSessionResponse, error) {
	t, err := s.openSaved(ctx, r, true)
	if err != nil {
		return sdk.LoadSessionResponse{}, err
	}
	modes, options := t.settings.describe()
	return sdk.LoadSessionResponse{Modes: modes, ConfigOptions: options}, nil
}

// resumeSession is loadSession without the replay.
func (s *server) resumeSession(ctx context.Context, r openRequest) (sdk.ResumeSessionResponse, error) {
	t, err := s.openSaved(ctx, r, false)
	if err != nil {
		return sdk.ResumeSessionResponse{}, err
	}
	modes, options := t.settings.describe()
	return sdk.ResumeSessionResponse{Modes: modes, ConfigOptions: options}, nil
}

// openSaved opens a saved session. One that is open already stays as it is, with its background tasks.
func (s *server) openSaved(ctx context.Context, r openRequest, replay bool) (*thread, error) {
	if err := session.CheckID(string(r.SessionID)); err != nil {
		return nil, frontend.Usage(err)
	}
	s.loading.Lock()
	defer s.loading.Unlock()
	t, err := s.find(r.SessionID)
	if err != nil {
		return s.open(ctx, r, replay)
	}
	if replay {
		err = t.replayLog(ctx)
	}
	return t, err
}

func (s *server) open(ctx context.Context, r openRequest, replay bool) (*thread, error) {
	if err := checkAbsolute(append([]string{r.Cwd}, r.AdditionalDirectories...)...); err != nil {
		return nil, err
	}
	options := s.options
	options.Dir, options.DirGiven, options.Session = r.Cwd, true, string(r.SessionID)
	options.AllowDirs = slices.Concat(options.AllowDirs, r.AdditionalDirectories)
	options.Servers = serversOf(r.MCPServers)
	s.mu.Lock()
	client, closed := s.client, s.closed
	if !closed {
		s.opening.Add(1)
		defer s.opening.Done()
	}
	s.mu.Unlock()
	if closed {
		return nil, context.Canceled
	}

	t := newThread(s.working, s.editor, client)
	if err := t.open(ctx, options, replay); err != nil {
		_ = t.close() // the first error is the cause
		return nil, err
	}
	s.mu.Lock()
	closed = s.closed
	if !closed {
		s.threads[t.id] = t
	}
	s.mu.Unlock()
	switch {
	case closed:
		_ = t.close() // nobody is left to tell
		return nil, context.Canceled
	case r.SessionID == "":
		t.beginAfter(s.wire.told(t.id))
	default:
		t.begin()
	}
	return t, nil
}

func checkAbsolute(dirs ...string) error {
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			return invalid("the folder %q must be an absolute path", dir)
		}
	}
	return nil
}

func serversOf(given []mcpServer) []mcp.Server {
	var servers []mcp.Server
	for _, server := range given {
		env, headers := map[string]string{}, map[string]string{}
		for _, variable := range server.Env {
			env[variable.Name] = variable.Value
		}
		for _, header := range server.Headers {
			headers[header.Name] = header.Value
		}
		servers = append(servers, mcp.Server{
			Name: server.Name, Command: server.Command, Args: server.Args, Env: env,
			URL: server.URL, Headers: headers, SSE: server.Type == "sse", Source: "the editor",
		})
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

func (s *server) closeSession(_ context.Context, r sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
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
	return sdk.CloseSessionResponse{}, err
}

const pageSize, titleCells = 100, 100

// list gives one page. A cursor counts the sessions before its page.
func (s *server) list(_ context.Context, r sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	var page sdk.ListSessionsResponse
	cursor, dir := orZero(r.Cursor), orZero(r.Cwd)
	skipped := 0
	if cursor != "" {
		count, err := strconv.ParseUint(cursor, 10, 30)
		if err != nil {
			return page, invalid("%q is not a cursor that a list gave", cursor)
		}
		skipped = int(count)
	}
	found, err := s.saved(dir, skipped+pageSize+1)
	if err != nil {
		return page, err
	}
	found = found[min(skipped, len(found)):]
	if len(found) > pageSize {
		found, page.NextCursor = found[:pageSize], new(strconv.Itoa(skipped+pageSize))
	}
	for _, summary := range found {
		page.Sessions = append(page.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(summary.ID),
			Cwd:       cmp.Or(dir, summary.Dir), // as the editor spells it, which may be through a link
			Title:     new(render.Line(withoutAttached(summary.Label()), titleCells)),
			UpdatedAt: new(summary.Updated.Format(time.RFC3339)),
		})
	}
	return page, nil
}

// saved returns the last limit of the conversations that began in dir or, if that is empty, anywhere.
func (s *server) saved(dir string, limit int) ([]session.Summary, error) {
	options := s.options
	options.Dir = cmp.Or(dir, options.Dir)
	if err := checkAbsolute(options.Dir); err != nil {
		return nil, err
	}
	h, err := host.Open(s.working, options, newThread(s.working, s.editor, client{}), nil)
	if err != nil {
		return nil, err
	}
	defer h.Close()
	if dir == "" {
		isConversation := func(summary session.Summary) bool { return summary.Title != "" && summary.Workflow == nil }
		return h.Sessions.Where(limit, isConversation)
	}
	beganHere := func(summary session.Summary) bool {
		move := paths.Move{From: summary.Workspace, To: h.Dirs.Workspace} // it may have been renamed
		return paths.Resolve(move.Path(summary.Dir)) == h.Dirs.Dir
	}
	return h.Sessions.RecentWhere(h.Dirs.Workspace, limit, beganHere)
}
