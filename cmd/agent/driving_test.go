package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

func TestTheConsoleRunsInTheLiveSession(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("Heard it."))
	c := r.repl()
	for _, step := range [][2]string{
		{`t = { 1, "two", deep = { mode = agent.session.mode } }; t.self = t; return 6 * 7`, "42"},
		{`t`, `{ 1, "two", deep = { mode = "ask" }, self = {...} }`},
		{`error("bro" .. "ken")`, "broken"},
		{`agent.spawn(function() agent.send "wake" end, { after = 0.1 })`, "Heard it."},
		{`agent.spawn(function() error("la" .. "te") end, { every = 0.1 })`, "does not run again"},
		{`agent.spawn(function() agent.command "/reload" end)`, "Reloaded"},
		{`for i = 1, 500 do agent.spawn(print, { after = 1000 }):cancel() end return "all" .. " gone"`, "all gone"},
		{`for i = 1, 101 do agent.spawn(print, { after = 1000 }) end`, "in the background already"},
		{`agent.command "/reload" .. "sec" .. "ond"`, "second"},
		{`agent.spawn(function() print("ro" .. "om") end)`, "room"},
	} {
		c.Type("/lua " + step[0] + "\r")
		c.WaitFor(step[1])
		c.idle()
	}
}

func TestLuaDrivesASessionInAnEditor(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("Heard it."))
	r.write("~/.agentrc.lua", `
		skill "new-one" { run = function() return select(2, agent.command "/new") end }
		skill "later" { run = function() agent.spawn(function() agent.send "wake" end, { after = 0.1 }) end }`)
	e := r.ide()
	p := e.open()
	r.wantIn(p.say("/new-one").said, "does not work in an editor")
	p.say("/later")
	e.until("the answer", func() bool { return strings.Contains(p.now().said, "Heard it.") })
}

func TestARedirectWithinAWrapperIsJudged(t *testing.T) {
	t.Parallel()
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ARRIVED") }))
	defer target.Close()
	first := httptest.NewServer(http.RedirectHandler(target.URL+"/moved", http.StatusFound))
	defer first.Close()
	for guard, want := range map[string]string{"nothing": "ARRIVED", "/moved": "Denied: not there"} {
		r := newRig(t, call("web_fetch", "url", first.URL), says("ok"))
		r.write("~/.agentrc.lua", fmt.Sprintf(`
			allow_hosts { %q, %q }
			on("before_tool_use", function(_, args) if args.url:find(%q) then return deny "not there" end end)
			wrap_tool("web_fetch", function(args, _, next)
			  local text, why = next(args)
			  return "wrapped: " .. (text or why)
			end)`, first.Listener.Addr(), target.Listener.Addr(), guard))
		r.runTo(0, "-p", "go")
		r.wantIn(r.last().ToolResults[0], "wrapped: ", want)
	}
}

func TestLinksToTooManyFoldersOfModulesStopTheStart(t *testing.T) {
	t.Parallel()
	r, elsewhere := newRig(t), t.TempDir()
	for n := range 1000 {
		testkit.Must(t, os.Mkdir(fmt.Sprintf("%s/%d", elsewhere, n), 0o755))
	}
	r.write(".agents/lua/own.lua", "")
	testkit.Must(t, os.Symlink(elsewhere, r.path(".agents/lua/all")))
	r.wantIn(r.lastError(exitUsage, "check", "--trust"), "over 1000 folders")
}

func TestAScriptGetsOnlyItsOwnCommandsOutput(t *testing.T) {
	t.Parallel()
	asked, release := make(chan struct{}), make(chan struct{})
	r := newRigWith(t, llmtest.StartFunc(func(*llmtest.Request) llmtest.Step {
		close(asked)
		select {
		case <-release:
		case <-t.Context().Done():
		}
		return says("slow answer")
	}))
	c := r.repl()
	c.Type(`/lua agent.spawn(function() print("[" .. agent.command "/btw why?" .. "]") end)` + "\r")
	<-asked
	c.idle()
	c.say("/mode", "only reads")
	close(release)
	c.WaitFor("[slow answer]")
}
