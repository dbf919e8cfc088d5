package acp

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/paths"
	"agentrc/tools/mcp"
)

func (s *server) newSession(ctx context.Context, r openRequest) (menus, error) {
	r.SessionID = ""
	t, err := s.open(ctx, r, false)
	if err != nil {
		return menus{}, err
	}
	response := t.settings.describe()
	response.SessionID = t.id
	return response, nil
}

func (s *server) load(ctx context.Context, r openRequest, replay bool) (menus, error) {
	if err := session.CheckID(string(r.SessionID)); err != nil {
		return menus{}, frontend.Usage(err)
	}
	s.loading.Lock()
	defer s.loading.Unlock()
	t, err := s.find(r.SessionID)
	if err != nil {
		t, err = s.open(ctx, r, replay)
	} else if replay {
		// It stays as it is, with its background tasks.
		err = t.replayLog(ctx)
	}
	if err != nil {
		return menus{}, err
	}
	return t.settings.describe(), nil
}

func (s *server) open(ctx context.Context, r openRequest, replay bool) (*thread, error) {
	if err := checkAbsolute(append([]string{r.Cwd}, r.AdditionalDirectories...)...); err != nil {
		return nil, err
	}
	options := s.options
	options.Dir, options.DirGiven, options.Session = r.Cwd, true, string(r.SessionID)
	options.AllowDirs, options.Servers = slices.Concat(options.AllowDirs, r.AdditionalDirectories), serversOf(r.MCPServers)
	s.mu.Lock()
	can, closed := s.offers, s.closed
	if !closed {
		s.opening.Add(1)
		defer s.opening.Done()
	}
	s.mu.Unlock()
	if closed {
		return nil, context.Canceled
	}

	t := newThread(s.working, s.editor, can)
	if err := t.open(ctx, options, replay); err != nil {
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
	byName := func(list []namedValue) map[string]string {
		values := map[string]string{}
		for _, entry := range list {
			values[entry.Name] = entry.Value
		}
		return values
	}
	var servers []mcp.Server
	for _, server := range given {
		servers = append(servers, mcp.Server{
			Name: server.Name, Command: server.Command, Args: server.Args, Env: byName(server.Env),
			URL: server.URL, Headers: byName(server.Headers), SSE: server.Type == "sse", Source: "the editor",
		})
	}
	return servers
}

func (s *server) find(id sessionID) (*thread, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.threads[id]; t != nil {
		return t, nil
	}
	return nil, notFound("session %q is not open; load it, or begin a new one", id)
}

func (s *server) closeSession(_ context.Context, r sessionRequest) (struct{}, error) {
	// A load that came now would find the log still held, and fork it.
	s.loading.Lock()
	defer s.loading.Unlock()
	t, err := s.find(r.SessionID)
	if err != nil {
		return struct{}{}, err
	}
	err = t.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.threads, r.SessionID)
	return struct{}{}, err
}

const pageSize, titleCells = 100, 100

// list gives one page. A cursor counts the sessions before its page.
func (s *server) list(_ context.Context, r listRequest) (listResponse, error) {
	page := listResponse{Sessions: []sessionInfo{}}
	skipped := 0
	if r.Cursor != "" {
		count, err := strconv.ParseUint(r.Cursor, 10, 30)
		if err != nil {
			return page, invalid("%q is not a cursor that a list gave", r.Cursor)
		}
		skipped = int(count)
	}
	found, err := s.saved(r.Cwd, skipped+pageSize+1)
	if err != nil {
		return page, err
	}
	if found = found[min(skipped, len(found)):]; len(found) > pageSize {
		found, page.NextCursor = found[:pageSize], strconv.Itoa(skipped+pageSize)
	}
	for _, summary := range found {
		// The folder is as the editor spells it, which may be through a link.
		page.Sessions = append(page.Sessions, sessionInfo{
			summary.ID, cmp.Or(r.Cwd, summary.Dir), render.Line(withoutAttached(summary.Title), titleCells), summary.Updated.Format(time.RFC3339),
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
	h, err := host.Open(options, newThread(s.working, s.editor, offers{}), nil)
	if err != nil {
		return nil, err
	}
	defer h.Close()
	if dir == "" {
		return h.Sessions.Where(limit, func(summary session.Summary) bool { return summary.Title != "" && summary.Workflow == nil })
	}
	return h.Sessions.RecentWhere(h.Dirs.Workspace, limit, func(summary session.Summary) bool { return paths.Resolve(summary.Dir) == h.Dirs.Dir })
}
