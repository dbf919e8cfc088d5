package session_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/internal/fingerprint"
	"agentrc/internal/testkit"
	"agentrc/permissions"
	"agentrc/tools"
)

// records has every kind of record but Start, with every field set somewhere. testdata/v1 holds them in format 1.
func records() []event.Record {
	state := func(text string) (s checkpoint.State) {
		if err := s.UnmarshalText([]byte(text)); err != nil {
			panic(err)
		}
		return s
	}
	const content = "0123456789abcdef0123456789abcdef01234567"
	changes := []checkpoint.Change{{Path: "/w/a.go", Before: state("file 644 " + content + " 7"), After: state("link " + content)}}
	call := event.Call{ID: "c1", Name: "write_file", Subject: "a.go", Parent: "c0"}
	usage := llm.Usage{Input: 1, Output: 2, CacheRead: 3, CacheWrite: 4, Cost: 0.5}
	return []event.Record{
		event.Note{Topic: "mode", Text: "Plan mode is on", Gone: true},
		event.Prompt{Text: "fix <a> & \"b\"\n日本語", Steers: true, Automatic: true, FromHook: true, Pin: "skill", Attached: []llm.Part{
			{Kind: llm.PartImage, MediaType: "image/png", Data: []byte{0, 1}}, {Kind: llm.PartText, Text: "a file", Failed: true},
		}},
		event.Setup{Instructions: "be good", Facts: map[string]string{"today": "Monday"}, Safe: true, Servers: []string{"files"}, Tools: []llm.Tool{{Name: "t", Description: "d", Schema: []byte(`{"type":"object"}`)}}},
		event.Reply{Response: llm.Response{
			Message: llm.Message{Role: llm.Assistant, Author: "p/m", Refused: []llm.PartKind{llm.PartImage}, Parts: []llm.Part{
				{Kind: llm.PartReasoning, Text: "hm", Opaque: []byte(`{"signature":"s"}`)},
				{Kind: llm.PartText, Text: "on it"},
				{Kind: llm.PartCall, ID: "c1", Name: "write_file", Args: `{"path":`},
			}},
			Stop: llm.StopEnd, Usage: usage,
		}},
		event.Granted{Grant: permissions.Grant{Kind: permissions.GrantPrefix, Value: "go test"}, Revoked: true},
		event.CallStart{Call: call, Args: `{"path":"a.go"}`, Saved: changes},
		event.CallEnd{
			Call: call, Status: event.Ran, Writes: []string{"/w/a.go"},
			Judged: &event.Judged{Verdict: "allow", Mode: "edit", Origin: "model", Args: `{"path":"b.go"}`, Dir: "/w", NoSandbox: true, Held: true, Uncovered: "undo could not bring back data"},
			Result: tools.Result{
				Text: "no", Failed: true, Diff: "+x", Show: "a list", Todos: []tools.Todo{{Content: "one", Status: "pending"}}, Pins: map[string]string{"todos": "one"},
				Images: []tools.Image{{MediaType: "image/gif", Data: []byte{2}}}, Stamps: map[string]fingerprint.Stamp{"/w/a.go": "1@2"},
			},
			Record: checkpoint.Record{Changes: changes, Uncovered: []string{"a commit"}, MovedHead: true},
		},
		event.Withheld{Messages: true},
		event.Reverted{Changes: []checkpoint.Change{{Path: "/w/new", After: state("folder 755")}}},
		event.Undone{Turns: 2, Changes: []checkpoint.Change{{Path: "/w/caf\xe9", Before: state("other 1")}}},
		event.Redone{Changes: changes},
		event.Spent{Usage: usage, Author: "p/m", Purpose: event.ForSummary},
		event.Goal{
			Condition: "the tests pass", State: event.GoalPaused, Since: time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC),
			Turns: 3, Reason: "one fails", TurnsBefore: 1, TokensBefore: 900,
		},
		event.Compacted{Summary: "so far", Said: []string{"fix it"}, Lasting: []string{"a todo"}, Kept: 2},
		event.Began{Title: "/format"},
		event.Workflow{File: "/w/review.lua", Args: []string{"main"}},
		event.Step{ID: "3/7.2", Name: "sh", Args: "5d41", Results: []byte(`["out"]`), Error: "exit status 1", Failed: true},
		event.Setup{Instructions: "be brief", Tools: []llm.Tool{}, Deferred: []string{"web_fetch"}},
		event.Withheld{Exchange: true},
		event.Compacted{Summary: "later", Overlap: 1, NoHistory: true},
		event.CallEnd{Call: call, Status: event.Unasked, Writes: []string{"/tmp/a"}, Stray: permissions.Scratch},
		event.Reverted{Trial: true},
		event.Prompt{Text: "see @a.go", Command: "/look a.go", Views: []tools.View{{Path: "/w/a.go", Stamp: "9@2", Spans: []tools.Span{{From: 4, To: 9, Last: true}}, Altered: true}}},
		event.CallEnd{Call: call, Status: event.Ran, Result: tools.Result{Views: []tools.View{{Path: "/w/b.go", Stamp: "9@3", EditOf: &tools.View{Path: "/w/a.go", Stamp: "9@2"}}}}},
		event.Reply{Response: llm.Response{Stop: llm.StopEnd, Message: llm.Message{
			Role: llm.Assistant, Prefix: "0a1b2c3d", Refused: []llm.PartKind{llm.TextAfterResult},
			Parts: []llm.Part{{Kind: llm.PartCall, ID: "c2", GivenID: "functions.t:0", Name: "t"}},
		}}},
		event.CallStart{Call: call, Held: true},
		event.Changed{Record: checkpoint.Record{
			Changes: []checkpoint.Change{{Path: "/w/a.log", After: state("file 644 " + content), Ignored: true, Unsure: true}},
			From:    checkpoint.Head{Branch: "refs/heads/main", Commit: content}, To: checkpoint.Head{Commit: content},
		}},
		event.Cleared{Kept: 20, Span: 31, Tokens: 9000, Listed: true},
		event.Note{Text: "Use tabs", Pin: "note:style"},
		event.State{Key: "todos", Value: []byte(`["one"]`)},
		event.CallEnd{Call: call, Status: event.Ran, QuotesUser: true},
	}
}

func fixture(t *testing.T) session.Past {
	store := session.Store{Dir: t.TempDir()}
	testkit.Must(t, os.CopyFS(store.Dir, os.DirFS("testdata")))
	_, past := open(t, store, "v1")
	return past
}

func TestFormatOneOpensWhole(t *testing.T) {
	past := fixture(t)
	wantRecords(t, past, records())
	want := event.Start{Version: 1, Workspace: "/w", Dir: "/w/sub", Identity: "7@8", ForkOf: []string{"original"}}
	if !reflect.DeepEqual(past.Events[0].Data, want) || len(past.Damaged) > 0 {
		t.Errorf("it starts with %+v, and has the damaged lines %v", past.Events[0].Data, past.Damaged)
	}
}

func TestEveryRecordSurvivesBeingSaved(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	log, _ := open(t, store, "s")
	save(t, log, records()...)
	_, past := open(t, store, "s")
	wantRecords(t, past, records())
}

func TestEveryKindHasASampleAndIsDocumented(t *testing.T) {
	read := func(pattern string) (text string) {
		paths, err := filepath.Glob(pattern)
		testkit.Must(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			testkit.Must(t, err)
			text += string(content)
		}
		return text
	}
	source, sampled := read("../event/*.go"), map[string]bool{}
	for _, ev := range fixture(t).Events {
		sampled[reflect.TypeOf(ev.Data).Name()] = true
	}
	kinds := regexp.MustCompile(`(\w+)\) Kind\(\) string\s*\{\s*return "(\w+)"`).FindAllStringSubmatch(source, -1)
	if methods := strings.Count(source, ") Kind"+"() string"); len(kinds) != methods || methods < len(sampled) {
		t.Fatalf("%d of %d kinds were understood", len(kinds), methods)
	}
	for _, kind := range kinds {
		if !sampled[kind[1]] {
			t.Errorf("%s has no sample; add one to records and to testdata/v1", kind[1])
		}
		if !strings.Contains(read("../../docs/sessions.md"), "`"+kind[2]+"`") {
			t.Errorf("docs/sessions.md does not list the kind %s", kind[2])
		}
	}
}

func TestEveryFieldHasASample(t *testing.T) {
	set := map[string]bool{}
	var visit func(reflect.Value)
	visit = func(value reflect.Value) {
		switch value.Kind() {
		case reflect.Pointer:
			visit(value.Elem())
		case reflect.Slice:
			for _, item := range value.Seq2() {
				visit(item)
			}
		case reflect.Struct:
			for field, inner := range value.Fields() {
				if name := value.Type().String() + "." + field.Name; field.IsExported() && field.Tag.Get("json") != "-" {
					set[name] = set[name] || !inner.IsZero()
					visit(inner)
				}
			}
		}
	}
	for _, ev := range fixture(t).Events {
		visit(reflect.ValueOf(ev))
		visit(reflect.ValueOf(ev.Data))
	}
	for name, isSet := range set {
		if !isSet {
			t.Errorf("%s is set in no sample; set it in records and in testdata/v1", name)
		}
	}
}
