package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

func runLua(code string) llmtest.Step { return call("run_lua", "code", code) }

// The 50 plain calls come in one reply, which is the fewest bytes that they can take.
func TestAScriptSendsATenthOfTheBytes(t *testing.T) {
	t.Parallel()
	const files, wanted = 50, "timeout = 37"
	sent := func(step llmtest.Step) (bytes int) {
		r := newRig(t, step, says("f37.conf"))
		r.write("~/.agentrc.lua", `provider "custom" { context_window = 1000000 }`) // or the 50 results are cut to fit
		for n := range files {
			r.write(fmt.Sprintf("f%d.conf", n), strings.Repeat("# a line of about forty bytes, like most\n", 100)+fmt.Sprintf("timeout = %d\n", n))
		}
		if _, stderr, status := r.run("-p", "Which file has "+wanted+"?"); status != 0 {
			t.Fatal(stderr)
		}
		r.wantIn(strings.Join(r.last().ToolResults, "\n"), wanted)
		for _, request := range r.model.Requests() {
			bytes += len(request.Body)
		}
		return bytes
	}
	var reads llmtest.Step
	for n := range files {
		reads.Calls = append(reads.Calls, call("read_file", "path", fmt.Sprintf("f%d.conf", n)).Calls...)
	}
	plain, scripted := sent(reads), sent(runLua(`
		for path in tools.list_files { pattern = "*.conf" }:gmatch "%S+%.conf" do
			print(path, tools.read_file { path = path }:match "timeout = %d+")
		end`))
	t.Logf("read_file: %d bytes; run_lua: %d bytes", plain, scripted)
	if scripted*10 > plain {
		t.Error("the script sent more than a tenth")
	}
}

func TestTheSessionOutlivesARunawayScript(t *testing.T) {
	t.Parallel()
	cases := [][2]string{
		{`while true do end`, "time limit of 5s"},
		{`return #("x"):rep(1e9)`, "memory limit of 256 MB"},
		{`local function f() return 1 + f() end f()`, "limit on the depth of calls"},
		{`while true do print(("x"):rep(99)) end`, "output limit of 1 MB"},
		{`return "still " .. "here"`, "still here"},
	}
	r := newRig(t)
	for _, c := range cases {
		r.model.Push(runLua(c[0]))
	}
	r.model.Push(says("done"))
	if stdout, stderr, status := r.run("-p", "go"); status != 0 || stdout != "done\n" || len(r.last().ToolResults) != len(cases) {
		t.Fatalf("status %d, %q, %s", status, stdout, stderr)
	}
	for i, c := range cases {
		r.wantIn(r.last().ToolResults[i], c[1])
	}
}

func TestAScriptsCallsAskAndCanBeInterrupted(t *testing.T) {
	t.Parallel()
	r := newRig(t, runLua(`
		print(tools.write_file { path = "yes.txt", content = "y" })
		print(tools.write_file { path = "no.txt", content = "n" })`), says("asked twice"),
		runLua(`tools.write_file { path = "started", content = "" } while true do end`), says("went on"))
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.answer("yes.txt", "y")
	c.answer("no.txt", "n not that one")
	c.WaitFor("asked twice")
	c.idle()
	if r.wantIn(r.last().ToolResults[0], "nil\t", "not that one"); !r.exists("yes.txt") || r.exists("no.txt") {
		t.Error("the answers were not followed")
	}

	c.Type("again" + termtest.Enter)
	c.answer("started", "y")
	testkit.Eventually(t, "the script runs", func() bool { return r.exists("started") })
	c.Type(termtest.Ctrl('c'))
	c.WaitFor("Interrupted.")
	c.idle()
	c.say("and now", "went on")
	r.wantIn(r.last().ToolResults[1], "interrupted")
}

func TestConcurrentEditsOfOneFileAllLand(t *testing.T) {
	t.Parallel()
	r := newRig(t, runLua(`
		local list = {}
		for n = 1, 32 do list[n] = { path = "a.txt", old_string = "<" .. n .. ">", new_string = "x" } end
		return select(2, map(list, function(args) assert(tools.edit_file(args)) end, { limit = 16 }))`), says("done"))
	var content strings.Builder
	for n := range 32 {
		fmt.Fprintf(&content, "<%d>", n+1)
	}
	r.write("a.txt", content.String())
	r.run("--mode", "edit", "-p", "go")
	if got := r.read("a.txt"); got != strings.Repeat("x", 32) || !slices.Equal(r.last().ToolResults, []string{"{}"}) {
		t.Errorf("the file holds %q; the errors are %q", got, r.last().ToolResults)
	}
}

// The child runs outside the sandbox, and the agent's file may lie in the workspace.
func TestAScriptNeverRunsAReplacedExecutable(t *testing.T) {
	r := newRig(t, shell("mv impostor agent"), runLua(`return "the " .. "real one"`), says("done"))
	cmd := r.command("-p", "go")
	program, err := os.ReadFile(cmd.Path)
	testkit.Must(t, err)
	r.write("agent", string(program))
	r.write("impostor", "#!/bin/sh\necho >"+r.path("ran")+"\n")
	r.write("~/.agentrc.lua", `allow_commands "mv *"`)
	cmd.Path, cmd.Args[0] = r.path("agent"), r.path("agent")
	testkit.Must(t, cmd.Run())
	want := map[string]string{"linux": "the real one", "darwin": "has been replaced"}[runtime.GOOS]
	if r.wantIn(r.last().ToolResults[1], want); r.exists("ran") || r.exists("impostor") {
		t.Errorf("the impostor ran, or was never put in place: %q", r.last().ToolResults)
	}
}

func TestTheDocumentedScriptRuns(t *testing.T) {
	t.Parallel()
	_, example, _ := strings.Cut(readDoc(t, "docs/run-lua.md"), "```\n")
	example, _, _ = strings.Cut(example, "```")
	r := newRig(t, runLua(example), says("done"))
	r.write("a/package.json", "{\n  \"license\": \"MIT\"\n}\n")
	r.write("b/package.json", "{}\n")
	r.run("-p", "go")
	r.wantIn(strings.Join(r.last().ToolResults, ""), "a/package.json\tMIT\nb/package.json\tnone")
}
