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
	// lull is the longest gap between two stages of a server's work.
	lull = 200 * time.Millisecond
	// Work with no news for abandoned is not waited for: some servers show a lasting message that way.
	abandoned = 15 * time.Second
	// Work with no news for stuck is no reason to spare a server that does not answer.
	stuck = 10 * time.Minute
)

// inbox takes what a server sends of its own accord.
type inbox struct {
	settings json.RawMessage
	folders  []workspaceFolder

	mu sync.Mutex
	// work holds what it is busy with, by token, and stirred is when that last changed.
	work    map[string]string
	stirred time.Time
	// reports has an entry for each open document.
	reports map[string]*report
	// proposed is the last edit that it asked for.
	proposed *workspaceEdit
	// versioned: its reports say which version they are for. pulled: it has registered for textDocument/diagnostic.
	versioned, pulled bool
}

// report is the latest that a server has published about a document.
type report struct {
	version int
	items   []diagnostic
	// at is zero until there is one.
	at time.Time
}

func newInbox(settings json.RawMessage, folders []workspaceFolder) *inbox {
	return &inbox{settings: settings, folders: folders, work: map[string]string{}, reports: map[string]*report{}}
}

// message has the parameters that are read, of all methods.
type message struct {
	URI         uri
	Version     *int
	Diagnostics []diagnostic

	Token json.RawMessage
	Value struct{ Kind, Title string }

	Edit *workspaceEdit

	Items         []struct{ Section string }
	Registrations []struct{ Method string }
}

// Handle answers every request, since a server may wait for that before it goes on.
func (in *inbox) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var m message
	readable := request.Params != nil && json.Unmarshal(*request.Params, &m) == nil
	in.mu.Lock()
	defer in.mu.Unlock()
	var answer any
	switch method := request.Method; {
	case method == "textDocument/publishDiagnostics" && readable:
		in.publish(m)
	case method == "$/progress" && readable:
		in.progress(m)
	case method == "workspace/configuration":
		sections := make([]json.RawMessage, len(m.Items))
		for i, item := range m.Items {
			sections[i] = section(in.settings, item.Section)
		}
		answer = sections
	case method == "workspace/workspaceFolders":
		answer = in.folders
	case method == "workspace/applyEdit":
		in.proposed = m.Edit
		answer = json.RawMessage(`{"applied":false,"failureReason":"an edit must be approved first"}`)
	case method == "client/registerCapability":
		for _, registration := range m.Registrations {
			in.pulled = in.pulled || registration.Method == pullMethod
		}
	case method == "client/unregisterCapability", method == "window/workDoneProgress/create", method == "window/showMessageRequest",
		strings.HasSuffix(method, "/refresh"):
	case !request.Notif:
		_ = conn.ReplyWithError(ctx, request.ID, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: method + " is not supported"})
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

func (in *inbox) publish(m message) {
	in.versioned = in.versioned || m.Version != nil
	if r := in.reports[m.URI.path()]; r != nil && (!in.versioned || m.Version != nil && *m.Version == r.version) {
		r.items, r.at = m.Diagnostics, time.Now()
	}
}

func (in *inbox) progress(m message) {
	switch in.stirred = time.Now(); m.Value.Kind {
	case "begin":
		in.work[string(m.Token)] = cmp.Or(m.Value.Title, "working")
	case "end":
		delete(in.work, string(m.Token))
	}
}

// stir gives a server that has just started the time to say that it is busy.
func (in *inbox) stir() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.stirred = time.Now()
}

// doing names something that the server is busy with, if it is.
func (in *inbox) doing() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, title := range in.work {
		if time.Since(in.stirred) < stuck {
			return title
		}
	}
	return ""
}

func (in *inbox) idle() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return time.Since(in.stirred) > abandoned || len(in.work) == 0 && time.Since(in.stirred) > lull
}

// expect forgets what was reported about a document. Version 0 means that it is closed.
func (in *inbox) expect(path string, version int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if delete(in.reports, path); version > 0 {
		in.reports[path] = &report{version: version}
	}
}

func (in *inbox) latest(path string) (_ report, versioned bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return *in.reports[path], in.versioned
}

func (in *inbox) takeProposed() (edit *workspaceEdit) {
	in.mu.Lock()
	defer in.mu.Unlock()
	edit, in.proposed = in.proposed, nil
	return edit
}

func (in *inbox) takesPulls() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.pulled
}
