package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

const (
	// maxStageGap is the longest gap between two stages of a server's work.
	maxStageGap = 200 * time.Millisecond
	// Work with no news for abandonedAfter is not waited for: some servers show a lasting message that way.
	abandonedAfter = 15 * time.Second
	// Work with no news for stuckAfter is no reason to spare a server that does not answer.
	stuckAfter = 10 * time.Minute
)

// handler takes what a server sends of its own accord.
type handler struct {
	settings json.RawMessage
	folders  []workspaceFolder

	mu sync.Mutex
	// work holds what it is busy with, by token, and lastActive is when that last changed.
	work       map[string]string
	lastActive time.Time
	// reports has an entry for each open document.
	reports map[string]*report
	// proposed is the last edit that it asked for.
	proposed *workspaceEdit
	// versioned: its reports say which version they are for. pulled: it has registered for textDocument/diagnostic.
	versioned, pulled bool
	// cargo is nil for any server but rust-analyzer.
	cargo *cargoState
}

// report is the latest that a server has published about a document.
type report struct {
	version int
	items   []diagnostic
	// at is zero until there is one.
	at time.Time
}

func newHandler(settings json.RawMessage, folders []workspaceFolder) *handler {
	return &handler{settings: settings, folders: folders, work: map[string]string{}, reports: map[string]*report{}}
}

// message has the parameters that are read, of all methods.
type message struct {
	URI         uri
	Version     *int
	Diagnostics []diagnostic

	Token json.RawMessage
	Value struct{ Kind, Title string }

	Health, Message string
	Quiescent       bool

	Edit *workspaceEdit

	Items         []struct{ Section string }
	Registrations []struct{ Method string }
}

// Handle answers every request, since a server may wait for that before it goes on.
func (h *handler) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var m message
	readable := request.Params != nil && json.Unmarshal(*request.Params, &m) == nil
	h.mu.Lock()
	defer h.mu.Unlock()
	var answer any
	method := request.Method
	switch {
	case method == "textDocument/publishDiagnostics" && readable:
		h.publish(m)
	case method == "$/progress" && readable:
		h.progress(m)
	case method == statusMethod && readable && h.cargo != nil:
		h.cargo.setStatus(m)
	case method == "workspace/configuration":
		sections := make([]json.RawMessage, len(m.Items))
		for i, item := range m.Items {
			sections[i] = section(h.settings, item.Section)
		}
		answer = sections
	case method == "workspace/workspaceFolders":
		answer = h.folders
	case method == "workspace/applyEdit":
		h.proposed = m.Edit
		answer = json.RawMessage(`{"applied":false,"failureReason":"an edit must be approved first"}`)
	case method == "client/registerCapability":
		for _, registration := range m.Registrations {
			h.pulled = h.pulled || registration.Method == pullMethod
		}
	case method == "client/unregisterCapability",
		method == "window/workDoneProgress/create",
		method == "window/showMessageRequest",
		strings.HasSuffix(method, "/refresh"):
	case !request.Notif:
		refusal := &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: method + " is not supported"}
		_ = conn.ReplyWithError(ctx, request.ID, refusal)
		return
	}
	if !request.Notif {
		_ = conn.Reply(ctx, request.ID, answer) // the next call reports a broken connection
	}
}

// section follows a dotted name into the settings. It is null if nothing is there.
func section(settings json.RawMessage, name string) json.RawMessage {
	if name == "" {
		return settings
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(settings, &object) != nil {
		return nil
	}
	if value, found := object[name]; found {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	return section(object[first], rest)
}

func (h *handler) publish(m message) {
	if h.cargo != nil {
		h.cargo.publish(m)
		return
	}
	h.versioned = h.versioned || m.Version != nil
	if r := h.reports[m.URI.path()]; r != nil && (!h.versioned || m.Version != nil && *m.Version == r.version) {
		r.items, r.at = m.Diagnostics, time.Now()
	}
}

func (h *handler) progress(m message) {
	// Only diagnostics wait for a check.
	if h.cargo != nil && strings.HasPrefix(string(m.Token), checkToken) {
		h.cargo.progress(m)
		return
	}
	h.lastActive = time.Now()
	switch m.Value.Kind {
	case "begin":
		h.work[string(m.Token)] = cmp.Or(m.Value.Title, "working")
	case "end":
		delete(h.work, string(m.Token))
	}
}

// markActive gives a server that has just started the time to say that it is busy.
func (h *handler) markActive() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastActive = time.Now()
}

// busyWith names something that the server is busy with, if it is.
func (h *handler) busyWith() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.cargo != nil && len(h.cargo.running) > 0 {
		return "cargo check"
	}
	for _, title := range h.work {
		if time.Since(h.lastActive) < stuckAfter {
			return title
		}
	}
	return ""
}

func (h *handler) idle() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.cargo != nil && !h.cargo.loaded {
		return false
	}
	return time.Since(h.lastActive) > abandonedAfter || len(h.work) == 0 && time.Since(h.lastActive) > maxStageGap
}

// expect forgets what was reported about a document. Version 0 means that it is closed.
func (h *handler) expect(path string, version int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.reports, path)
	if version > 0 {
		h.reports[path] = &report{version: version}
	}
}

func (h *handler) latest(path string) (_ report, versioned bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return *h.reports[path], h.versioned
}

func (h *handler) takeProposed() (edit *workspaceEdit) {
	h.mu.Lock()
	defer h.mu.Unlock()
	edit, h.proposed = h.proposed, nil
	return edit
}

func (h *handler) takesPulls() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.pulled
}
