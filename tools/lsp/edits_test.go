package lsp

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrc/internal/filetest"
	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

func replacing(file string, from, to int, text string) string {
	return fmt.Sprintf(`{"textDocument":{"uri":"ROOT/%s"},"edits":[{"range":{"start":{"line":0,"character":%d},"end":{"line":0,"character":%d}},"newText":%q}]}`, file, from, to, text)
}

func (r *rig) offer(steps ...string) {
	r.Put("edit.json", `{"documentChanges":[`+strings.Join(steps, ",")+`]}`)
}

func TestCodeActions(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	r.Put("a.toy", "x\n")
	r.offer(replacing("a.toy", 0, 0, "+"))
	r.gives("lsp_code_actions", at(""), "Fix [quickfix]\n(2) Fix")
	r.ExecCtx.Sandbox = r.Launcher.Run
	r.gives("lsp_code_actions", at(""), "Fix [quickfix]\n(2) Fix\nExtract [refactor.extract]")
	for _, title := range []string{"Fix", "Fix [quickfix]", "(2) Fix", "Extract"} {
		r.gives("lsp_code_actions", at("", "apply", title), "Changed a.toy.")
	}
	r.fails("lsp_code_actions", at("", "apply", "Install"), "no action", "Fix [quickfix]")
	r.holds("a.toy", "++++x\n")
}

func TestAnEditLandsWhollyOrNotAtAll(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	start := filetest.Tree{"a.toy": {Content: "x\n"}, "b.toy": {Content: "y\u2028z\n", Executable: true}, "dir/c.toy": {Content: "c"}, "link.toy": {Content: "a.toy", Link: true}}
	for _, c := range []struct {
		steps   []string
		changed filetest.Tree
		gone    string
		failure string
	}{
		{steps: []string{`{"kind":"create","uri":"ROOT/new/n.toy"}`, replacing("new/n.toy", 0, 0, "n\n")}, changed: filetest.Tree{"new/n.toy": {Content: "n\n"}}},
		{
			steps:   []string{replacing("b.toy", 0, 1, "1"), `{"kind":"rename","oldUri":"ROOT/b.toy","newUri":"ROOT/m.toy"}`, replacing("m.toy", 2, 99, "2")},
			changed: filetest.Tree{"m.toy": {Content: "1\u20282\n", Executable: true}}, gone: "b.toy",
		},
		{steps: []string{`{"kind":"delete","uri":"ROOT/b.toy"}`, `{"kind":"create","uri":"ROOT/a.toy","options":{"ignoreIfExists":true}}`}, gone: "b.toy"},
		{steps: []string{replacing("a.toy", 0, 0, "+"), replacing("link.toy", 0, 0, "+")}, changed: filetest.Tree{"a.toy": {Content: "+x\n"}}},
		{steps: []string{replacing("a.toy", 0, 0, "+"), replacing("link.toy", 0, 0, "-")}, failure: "two ways"},
		{steps: []string{replacing("a.toy", 0, 0, "+"), `{"kind":"rename","oldUri":"ROOT/a.toy","newUri":"ROOT/b.toy"}`}, failure: "would overwrite"},
		{steps: []string{`{"kind":"create","uri":"ROOT/a.toy"}`}, failure: "would overwrite"},
		{steps: []string{`{"kind":"rename","oldUri":"ROOT/dir","newUri":"ROOT/other"}`}, failure: "the folder dir"},
		{steps: []string{`{"kind":"delete","uri":"ROOT/link.toy"}`}, failure: "a link"},
		{steps: []string{replacing("a.toy", 0, 0, "+"), replacing("b.toy", 0, 3, "")}, failure: "line separator"},
		{steps: []string{replacing("a.toy", 1, 0, "+")}, failure: "outside its text"},
		{steps: []string{replacing("../out.toy", 0, 0, "+")}, failure: "outside the workspace"},
		{steps: []string{`{"kind":"create","uri":"untitled:one"}`}, failure: "outside the workspace"},
		{steps: []string{`{"kind":"create"}`}, failure: "names no file"},
		{steps: []string{`{"kind":"shred","uri":"ROOT/a.toy"}`}, failure: "cannot be taken"},
	} {
		start.Write(t, r.Dir)
		r.offer(c.steps...)
		want := filetest.Read(t, r.Dir)
		delete(want, c.gone)
		maps.Copy(want, c.changed)
		tooltest.Want(t, r.call("lsp_code_actions", at("", "apply", "Fix")), c.failure != "", c.failure)
		want.Want(t, r.Dir, strings.Join(c.steps, ","))
	}
}

func TestARenameIsJudgedOnEveryPathAndRefusesNewerText(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	paths := []string{r.Put("a.toy", "def x\n"), r.Put("b.toy", "@x\n")}
	first, err := r.Prepare("lsp_rename", at("x", "new_name", "y"))
	if err != nil || !first.Exclusive || first.Effects.Program == "" || first.Effects.Writes != nil {
		t.Fatalf("got %+v, %v", first, err)
	}
	next := r.Call("lsp_rename", at("x", "new_name", "y")).Next
	if !slices.Equal(next.Effects.Writes, paths) {
		t.Errorf("it is judged on %q", next.Effects.Writes)
	}
	time.Sleep(20 * time.Millisecond)
	testkit.Must(t, os.WriteFile(paths[1], []byte("no\n"), 0o644))
	if _, err := next.Preview(); err == nil || !strings.Contains(err.Error(), "b.toy has just changed") {
		t.Errorf("got %v", err)
	}
}
