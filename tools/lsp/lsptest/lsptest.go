// Package lsptest is a language server for tests. In its language, .toy,
// `def x` defines x and `@x` uses it, which is an error if no file defines it.
//
// Like a real server, it reads the disk at the start and then only when told to.
// Its argument says how it gives diagnostics: pull, push, unversioned, silent, or both (warnings by either
// way, errors only pushed); that it knows only open files at first: indexing or, without saying so, lazy; or that it
// does not start: deaf or broken. Hovering on crash, hang, flood or noise does that,
// and on anything else tells what the client has answered.
// The edit in ./edit.json is offered as three kinds of code action.
package lsptest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"
)

type object = map[string]any

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type word struct {
	uri, name     string
	start         position
	defines, uses bool
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

func (w word) span() object {
	return object{"start": w.start, "end": position{w.start.Line, w.start.Character + units(w.name)}}
}

func (w word) location() object { return object{"uri": w.uri, "range": w.span()} }

type server struct {
	mode       string
	out        io.Writer
	options    json.RawMessage
	disk, open map[string]string
	indexed    time.Time
	asking     sync.WaitGroup
	answers    []string
}

// Main serves on the standard streams.
//
//nolint:forbidigo // it is a program of its own
func Main() {
	s := &server{mode: os.Args[1], out: os.Stdout, disk: map[string]string{}, open: map[string]string{}}
	switch s.mode {
	case "broken":
		fmt.Fprintln(os.Stderr, "no toolchain found")
		os.Exit(3)
	case "deaf":
		time.Sleep(time.Hour)
	}
	streams := struct {
		io.ReadCloser
		io.Writer
	}{os.Stdin, os.Stdout}
	stream := jsonrpc2.NewBufferedStream(streams, jsonrpc2.VSCodeObjectCodec{})
	<-jsonrpc2.NewConn(context.Background(), stream, s).DisconnectNotify()
}

func (s *server) read(path string) {
	uri := (&url.URL{Scheme: "file", Path: path}).String()
	if content, err := os.ReadFile(path); err != nil {
		delete(s.disk, uri)
	} else if filepath.Ext(path) == ".toy" {
		s.disk[uri] = string(content)
	}
}

func pathOf(uri string) string {
	path, _ := url.PathUnescape(strings.TrimPrefix(uri, "file://"))
	return path
}

// words counts a byte order mark as a character, and U+2028 as a line's end, as some servers do.
func (s *server) words(keep func(word) bool) (found []word) {
	texts, pattern := maps.Clone(s.disk), regexp.MustCompile(`(def |@)?(\pL+)`)
	if time.Now().Before(s.indexed) || s.mode == "lazy" {
		clear(texts)
	}
	maps.Copy(texts, s.open)
	for _, uri := range slices.Sorted(maps.Keys(texts)) {
		for n, line := range strings.Split(strings.ReplaceAll(texts[uri], "\u2028", "\n"), "\n") {
			for _, at := range pattern.FindAllStringSubmatchIndex(line, -1) {
				mark := line[at[0]:at[4]]
				if w := (word{uri, line[at[4]:at[5]], position{n, units(line[:at[4]])}, mark == "def ", mark == "@"}); keep(w) {
					found = append(found, w)
				}
			}
		}
	}
	return found
}

func each(words []word, item func(word) object) []object {
	items := []object{}
	for _, w := range words {
		items = append(items, item(w))
	}
	return items
}

func (s *server) problems(uri string) []object {
	defined := s.words(func(w word) bool { return w.defines })
	return each(s.words(func(w word) bool {
		isDefined := slices.ContainsFunc(defined, func(d word) bool { return d.name == w.name })
		return w.uri == uri && (w.name == "todo" || w.uses && !isDefined)
	}), func(w word) object {
		if !w.uses {
			return object{"range": w.span(), "message": "unfinished", "severity": 2}
		}
		return object{"range": w.span(), "message": "undefined: " + w.name}
	})
}

// publish first reports nothing: for the version before or, with no versions, as its first stage.
func (s *server) publish(ctx context.Context, conn *jsonrpc2.Conn, uri string, version int) {
	first, second := object{"uri": uri, "diagnostics": []object{}}, object{"uri": uri, "diagnostics": s.problems(uri)}
	switch s.mode {
	case "push", "both":
		first["version"], second["version"] = version-1, version
	case "unversioned":
	default:
		return
	}
	_ = conn.Notify(ctx, "textDocument/publishDiagnostics", first)
	time.AfterFunc(200*time.Millisecond, func() { _ = conn.Notify(ctx, "textDocument/publishDiagnostics", second) })
}

func (s *server) ask(ctx context.Context, conn *jsonrpc2.Conn) {
	for _, question := range [][2]string{
		{"workspace/configuration", `{"items":[{"section":"toy.lint"},{"section":"other"}]}`},
		{"window/workDoneProgress/create", `{"token":1}`},
		{"workspace/applyEdit", `{"edit":{}}`},
		{"toy/unheardOf", `[1]`},
	} {
		var answer json.RawMessage
		err := conn.Call(ctx, question[0], json.RawMessage(question[1]), &answer)
		s.answers = append(s.answers, fmt.Sprintf("%s %s %v", question[0], answer, err))
	}
}

type params struct {
	RootURI, NewName, Query, Title string
	InitializationOptions          json.RawMessage
	TextDocument                   struct {
		URI, Text string
		Version   int
	}
	Position       position
	ContentChanges []struct{ Text string }
	Changes        []struct{ URI string }
}

func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var p params
	if request.Params != nil {
		_ = json.Unmarshal(*request.Params, &p)
	}
	uri := p.TextDocument.URI
	switch request.Method {
	case "initialized":
		s.asking.Go(func() { s.ask(ctx, conn) })
		if s.mode == "indexing" {
			s.indexed = time.Now().Add(500 * time.Millisecond)
			_ = conn.Notify(ctx, "$/progress", object{"token": 1, "value": object{"kind": "begin", "title": "Indexing"}})
			end := object{"token": 1, "value": object{"kind": "end"}}
			time.AfterFunc(time.Until(s.indexed), func() { _ = conn.Notify(ctx, "$/progress", end) })
		}
	case "textDocument/didChange":
		p.TextDocument.Text = p.ContentChanges[0].Text
		fallthrough
	case "textDocument/didOpen":
		s.open[uri] = p.TextDocument.Text
		s.publish(ctx, conn, uri, p.TextDocument.Version)
	case "textDocument/didClose":
		delete(s.open, uri)
	case "workspace/didChangeWatchedFiles":
		for _, change := range p.Changes {
			s.read(pathOf(change.URI))
		}
	case "textDocument/hover":
		go s.hover(ctx, conn, request.ID, s.nameAt(uri, p.Position))
	case "workspace/executeCommand":
		go func() {
			_ = conn.Call(ctx, "workspace/applyEdit", object{"edit": cannedEdit()}, nil)
			_ = conn.ReplyWithError(ctx, request.ID, &jsonrpc2.Error{Message: "edits not applied"})
		}()
	default:
		if !request.Notif {
			_ = conn.Reply(ctx, request.ID, s.answer(request.Method, p))
		}
	}
}

func (s *server) nameAt(uri string, at position) string {
	for _, w := range s.words(func(w word) bool { return w.uri == uri && w.start.Line == at.Line }) {
		if offset := at.Character - w.start.Character; offset >= 0 && offset < units(w.name) {
			return w.name
		}
	}
	return ""
}

func (s *server) hover(ctx context.Context, conn *jsonrpc2.Conn, id jsonrpc2.ID, name string) {
	s.asking.Wait()
	switch name {
	case "crash":
		panic("asked to")
	case "hang":
	case "flood":
		_, _ = s.out.Write(make([]byte, 33<<20))
	case "noise":
		fmt.Fprint(s.out, "Starting up\r\n\r\n")
	default:
		about := fmt.Sprintf("%s, by process %d, with %s", name, os.Getpid(), s.options)
		code := object{"language": "toy", "value": strings.Join(s.answers, "\n")}
		_ = conn.Reply(ctx, id, object{"contents": []any{about, code}})
	}
}

func cannedEdit() json.RawMessage {
	root, _ := filepath.Abs(".")
	edit, _ := os.ReadFile("edit.json")
	return []byte(strings.ReplaceAll(string(edit), "ROOT", (&url.URL{Scheme: "file", Path: root}).String()))
}

func (s *server) answer(method string, p params) any {
	uri, name := p.TextDocument.URI, s.nameAt(p.TextDocument.URI, p.Position)
	named := s.words(func(w word) bool { return w.name == name })
	switch method {
	case "initialize":
		s.options = p.InitializationOptions
		_ = filepath.WalkDir(pathOf(p.RootURI), func(path string, _ fs.DirEntry, _ error) error {
			s.read(path)
			return nil
		})
		pulls := s.mode == "pull" || s.mode == "indexing" || s.mode == "both"
		return object{"capabilities": object{"textDocumentSync": 1, "diagnosticProvider": pulls}}
	case "textDocument/diagnostic":
		onlyPushed := func(problem object) bool { return s.mode == "both" && problem["severity"] == nil }
		return object{"kind": "full", "items": slices.DeleteFunc(s.problems(uri), onlyPushed)}
	case "textDocument/definition":
		if i := slices.IndexFunc(named, func(w word) bool { return w.defines }); i >= 0 {
			return named[i].location()
		}
	case "textDocument/references":
		return each(named, word.location)
	case "textDocument/rename":
		changes := map[string][]object{}
		for _, w := range named {
			changes[w.uri] = append(changes[w.uri], object{"range": w.span(), "newText": p.NewName})
		}
		return object{"changes": changes}
	case "textDocument/documentSymbol", "workspace/symbol":
		return each(s.words(func(w word) bool {
			return w.defines && (w.uri == uri || uri == "" && strings.Contains(w.name, p.Query))
		}),
			func(w word) object { return object{"name": w.name, "kind": 12, "location": w.location()} })
	case "textDocument/codeAction":
		run := object{"title": "run", "command": "toy.run"}
		return []object{
			{"title": "Fix", "kind": "quickfix", "edit": cannedEdit()},
			{"title": "Fix", "data": 1},
			{"title": "Extract", "kind": "refactor.extract", "command": run},
			{"title": "Install", "kind": "quickfix", "command": run},
			{"title": "Off", "data": 1, "disabled": object{"reason": "no"}},
			run,
		}
	case "codeAction/resolve":
		return object{"title": p.Title, "edit": cannedEdit()}
	}
	return nil
}
