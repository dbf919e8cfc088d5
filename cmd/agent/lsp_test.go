package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

// exchange is a call with its arguments in JSON, and a pattern for its result.
type exchange struct{ tool, args, want string }

func (e exchange) step() llmtest.Step {
	return llmtest.Step{Calls: []llmtest.Call{{Name: e.tool, Args: json.RawMessage(e.args)}}}
}

// converse makes the calls in one session, and checks their results.
func (r *rig) converse(exchanges []exchange, flags ...string) (stderr string) {
	r.Helper()
	for _, e := range exchanges {
		r.model.Push(e.step())
	}
	r.model.Push(says("done"))
	_, stderr, _ = r.run(append(flags, "-p", "go")...)
	results := r.last().ToolResults
	if len(results) != len(exchanges) {
		r.Fatalf("got the results %q\n%s", results, stderr)
	}
	for i, e := range exchanges {
		if !regexp.MustCompile("(?s)" + e.want).MatchString(results[i]) {
			r.Errorf("%s %s: no match for %s in:\n%s", e.tool, e.args, e.want, results[i])
		}
	}
	return stderr
}

const toyServer = `lsp "toy" { command = "lsp-test", args = { "pull" }, extensions = { ".toy" }, settings = { toy = { lint = 7 } } }` + "\n"

func newToyRig(t testing.TB, rc string) *rig {
	r := newRig(t)
	r.write("~/.agentrc.lua", rc)
	r.write("a.toy", "def x who @old\n")
	r.write("b.toy", "@x\n")
	return r
}

var (
	toyRename = exchange{"lsp_rename", `{"path":"a.toy","line":1,"symbol":"x","new_name":"y"}`, "^Changed a.toy.\nChanged b.toy.$"}
	toyHover  = exchange{"lsp_hover", `{"path":"a.toy","line":1,"symbol":"who"}`, `configuration \[7,null\]`}
	toyBreak  = exchange{"edit_file", `{"path":"a.toy","old_string":"who","new_string":"who @new"}`, "1.\nNew errors:\na.toy:1:12: error: undefined: new$"}
)

func (e exchange) giving(want string) exchange { return exchange{e.tool, e.args, want} }

func TestLanguageServersAreOffUntilEnabled(t *testing.T) {
	t.Parallel()
	unchecked := toyBreak.giving("^Edited a.toy at line 1.$")
	newToyRig(t, "").converse([]exchange{toyHover.giving("^unknown tool"), unchecked}, "--mode", "auto", "--no-sandbox")
	newToyRig(t, toyServer).converse([]exchange{toyHover.giving("^unknown tool"), unchecked}, "--restricted", "--mode", "edit")
	newToyRig(t, toyServer+`deny_tool "lsp_diagnostics"`).converse([]exchange{toyHover, unchecked}, "--mode", "auto", "--no-sandbox")
	// With no sandbox a server needs consent, which an edit does not ask for.
	newToyRig(t, toyServer).converse([]exchange{toyHover.giving("may run the project's code"), unchecked}, "--mode", "edit", "--no-sandbox")
	newToyRig(t, toyServer+`approve_tools "lsp_*"`).converse([]exchange{toyHover, toyBreak}, "--mode", "edit", "--no-sandbox")
}

func TestARenameIsJudgedOnEveryFileAndCanBeUndone(t *testing.T) {
	t.Parallel()
	r := newToyRig(t, toyServer+`protect "b.toy"`)
	r.converse([]exchange{toyRename.giving("^Denied.*b.toy")}, "--mode", "auto", "--no-sandbox")
	r.wantIn(r.read("a.toy"), "def x")

	r = newToyRig(t, toyServer)
	r.converse([]exchange{toyRename}, "--mode", "auto", "--no-sandbox", "--session", "s")
	r.wantIn(r.read("a.toy")+r.read("b.toy"), "def y", "@y")
	r.run("--session", "s", "-p", "/undo")
	r.wantIn(r.read("a.toy")+r.read("b.toy"), "def x", "@x")
}

func TestAnEditIsCheckedAfterTheUsersHooks(t *testing.T) {
	t.Parallel()
	r := newToyRig(t, toyServer+`lsp "gopls" { command = "./absent" }
		on("after_tool_use", function(name) if name == "write_file" then sh "echo @hooked >> c.toy" end end)`)
	stderr := r.converse([]exchange{
		{"write_file", `{"path":"c.toy","content":"fine\n"}`, "New errors:\nc.toy:2:2: error: undefined: hooked$"},
		{"apply_patch", `{"patch":"--- a/b.toy\n+++ b/b.toy\n@@ -1 +1 @@\n-@x\n+@z\n"}`, "New errors:\nb.toy:1:2: error: undefined: z$"},
		{"write_file", `{"path":"a.go","content":""}`, "^Created a.go.$"},
		{"write_file", `{"path":"b.go","content":""}`, "^Created b.go.$"},
	}, "--mode", "auto", "--no-sandbox")
	if strings.Count(stderr, "absent is not installed") != 1 {
		t.Errorf("want one notice in:\n%s", stderr)
	}
}

func TestALanguageServerRunsConfinedInEveryMode(t *testing.T) {
	t.Parallel()
	r := newToyRig(t, strings.Replace(toyServer, `"lsp-test", args = { "pull" }`,
		`"sh", args = { "-c", "touch made; cat .env >/tmp/env; test ! -s /tmp/env && touch ~/.cache/x && exec lsp-test pull" }`, 1))
	r.needSandbox()
	r.write(".env", "KEY=1\n")
	r.converse([]exchange{toyHover, toyRename.giving("^Denied")}, "--read")
	r.converse([]exchange{toyHover, toyBreak, toyRename}, "--mode", "auto")
	if r.exists("made") {
		t.Error("the server wrote in the project")
	}
}

func TestALanguageServerAsksOnceAndEndsOnReloadAndExit(t *testing.T) {
	t.Parallel()
	r := newToyRig(t, toyServer)
	c := r.repl("--no-sandbox")
	r.model.Push(toyRename.step(), says("renamed"))
	c.Type("go" + termtest.Enter)
	c.answer("lsp-test pull", "a")
	c.shows("+ def y")
	c.answer("+ @y", "y")
	c.WaitFor("renamed")
	c.idle()
	for i, end := range []func(){func() { c.say("/reload", "Reloaded") }, func() { c.quit() }} {
		r.model.Push(toyHover.step(), says(fmt.Sprint("hovered ", i)))
		c.say("again", fmt.Sprint("hovered ", i))
		var pid int
		_, err := fmt.Sscanf(r.last().ToolResults[i+1], "who, by process %d", &pid)
		testkit.Must(t, err)
		if end(); testkit.Running(pid) {
			t.Errorf("server %d is still running", i)
		}
	}
}

func TestTheLSPVerb(t *testing.T) {
	t.Parallel()
	for rc, want := range map[string]string{
		`lsp "golps" { enabled = false }`:                       `did you mean "gopls"`,
		`lsp "ruby" { command = "ruby-lsp" }`:                   "extensions is missing",
		`lsp "gopls" { extensions = { "go,mod" } }`:             "is not an extension",
		`lsp "gopls" { settings = { "a" } }`:                    "settings must have named values",
		`lsp "gopls" { command = "/absent/gopls" }`:             "/absent/gopls (not installed)",
		`lsp "typescript" { timeout = 5 }`:                      "typescript-language-server --stdio",
		`lsp "r" { command = "sh", extensions = { "*.ruby" } }`: " ruby ",
	} {
		r := newToyRig(t, rc)
		stdout, stderr, _ := r.run("check")
		r.wantIn(stdout+stderr, want)
	}
	r := newToyRig(t, `enable_tool "lsp_*" lsp "clangd" { enabled = false }`)
	stdout, _, _ := r.run("check")
	r.wantIn(stdout, "rust-analyzer")
	r.wantNotIn(stdout, "clangd")
}

func TestASubagentInAWorktreeHasItsOwnLanguageServer(t *testing.T) {
	t.Parallel()
	r := newToyRig(t, toyServer+`skill "job" { run = function() return agent.run("rename", { worktree = true }).patch end }`)
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "first"}} {
		git := exec.Command("git", args...)
		git.Dir, git.Env = r.project, r.env
		testkit.Must(t, git.Run())
	}
	r.needSandbox()
	r.model.Push(toyRename.step(), toyBreak.step(), says("done"))
	stdout, stderr, _ := r.run("--mode", "auto", "-p", "/job")
	r.wantIn(stdout+stderr, "+def y who @new", "+@y")
	r.wantIn(strings.Join(r.last().ToolResults, "\n"), "a.toy:1:12: error: undefined: new")
	r.wantIn(r.read("a.toy"), "def x")
}

func TestARunningLanguageServerCannotReadALaterSecret(t *testing.T) {
	t.Parallel()
	r := newToyRig(t, `lsp "toy" { command = "sh", extensions = { "toy" }, args = { "-c", [[
		(until test -e look; do sleep 0.02; done; cd ~/.cache; cat $OLDPWD/.env $OLDPWD/look >part; mv part seen) & exec lsp-test pull]] } }
		sandbox { read = { "~/.cache/agent" } }`)
	r.needSandbox()
	r.write("make-env", "echo KEY=1 >.env")
	hover := toyHover.giving("^who")
	r.converse([]exchange{
		hover, {"execute_command", `{"command":"sh make-env"}`, "no output"}, hover,
		{"execute_command", `{"command":"echo now >l; mv l look; until cat ~/.cache/agent/sandbox/*/*/upper/seen 2>/dev/null; do sleep 0.02; done"}`, "^now\n?$"},
	}, "--mode", "auto")
}
