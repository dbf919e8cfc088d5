package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"agentrc/agent/llm/llmtest"
)

// website serves a page on loopback, or redirects to the parameter "to", and counts its requests.
func website(t *testing.T) (url, host string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Query().Has("to") {
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
			return
		}
		fmt.Fprint(w, "<html><h1>The manual</h1>")
	}))
	t.Cleanup(server.Close)
	return server.URL, server.Listener.Addr().String(), requests
}

func TestWebFetchPassesTheGate(t *testing.T) {
	t.Parallel()
	listed, listedHost, listedRequests := website(t)
	other, _, otherRequests := website(t)
	r := newRig(t, call("web_fetch", "url", listed), call("web_fetch", "url", other), call("web_fetch", "url", listed+"?to="+other), says("done"),
		call("web_fetch", "url", listed), says("done"))
	r.write("~/.agentrc.lua", fmt.Sprintf("allow_hosts %q; approve_tools 'web_*'", listedHost))
	r.runTo(0, "--read", "-p", "go")
	results := r.last().ToolResults
	r.wantIn(results[0], "# The manual")
	r.wantIn(results[1], "not a public address", "allow_hosts")
	r.wantIn(results[2], "redirect", "not a public address")
	r.runTo(0, "--restricted", "-p", "go")
	r.wantIn(r.last().ToolResults[0], "--restricted asks", "nobody can be asked")
	if listedRequests.Load() != 2 || otherRequests.Load() != 0 {
		t.Errorf("the sites got %d and %d requests", listedRequests.Load(), otherRequests.Load())
	}
	r.wantIn(r.runTo(0, "check"), "allow_hosts", listedHost)
}

func TestARedirectAsksAgain(t *testing.T) {
	t.Parallel()
	first, _, _ := website(t)
	second, _, secondRequests := website(t)
	fetch := call("web_fetch", "url", first+"?to="+second)
	r := newRig(t, fetch, says("refused"), fetch, says("read"))
	r.write("~/.agentrc.lua", `allow_hosts "127.0.0.1"`)
	c := r.repl("--restricted")
	for _, turn := range [][2]string{{"n", "refused"}, {"y", "read"}} {
		c.Type("go\r")
		c.answer("?to=", "y")
		c.answer("by a redirect", turn[0])
		c.WaitFor(turn[1])
		c.idle()
	}
	if results := r.last().ToolResults; !strings.Contains(results[0], "declined") || !strings.Contains(results[1], "# The manual") || secondRequests.Load() != 1 {
		t.Errorf("got %q after %d requests", results, secondRequests.Load())
	}
}

func TestHooksSeeEachRedirect(t *testing.T) {
	t.Parallel()
	site, host, requests := website(t)
	fetch := func(to string) llmtest.Step { return call("web_fetch", "url", site+"?to=/%25"+to) }
	// The first URL does not spell out where it leads.
	r := newRig(t, fetch("61dmin"), fetch("6Fld"), fetch("6Danual"), says("done"))
	r.write("~/.agentrc.lua", fmt.Sprintf("allow_hosts %q", host)+`
		on("before_tool_use", function(_, args)
			if args.url:find "/%%61dmin" then deny "not there" end
			rewrite { url = (args.url:gsub("/%%6Fld", "/new")), method = args.method }
		end)`)
	r.runTo(0, "-p", "go")
	results := r.last().ToolResults
	r.wantIn(results[0], "Denied: not there")
	r.wantIn(results[1], "make that call yourself")
	r.wantIn(results[2], "# The manual")
	if requests.Load() != 4 {
		t.Errorf("the site got %d requests", requests.Load())
	}
}

func TestClaudeCodesHooksGuardTheWebTools(t *testing.T) {
	t.Parallel()
	site, host, requests := website(t)
	// With nobody to ask, the search could not be sent even if the hook let it pass.
	r := newRig(t, call("web_fetch", "url", site), call("web_search", "query", "lua"), says("done"))
	r.write("~/.agentrc.lua", fmt.Sprintf("allow_hosts %q", host))
	r.write("~/.config/agent/hooks.json", `{"hooks": {"PreToolUse": [{"matcher": "WebFetch|WebSearch", "hooks": [{"type": "command", "command": "cat >&2; exit 2"}]}]}}`)
	r.runTo(0, "-p", "go")
	r.wantIn(r.last().ToolResults[0], "Denied", `"tool_name":"WebFetch"`, `"url":"`+site)
	r.wantIn(r.last().ToolResults[1], "Denied", `"tool_name":"WebSearch"`, `"query":"lua"`)
	if requests.Load() != 0 {
		t.Errorf("the site got %d requests", requests.Load())
	}
}
