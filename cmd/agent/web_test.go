package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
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
	r := newRig(t, call("web_fetch", "url", listed), call("web_fetch", "url", other), call("web_fetch", "url", listed+"?to="+other), text("done"),
		call("web_fetch", "url", listed), text("done"))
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
	r := newRig(t, fetch, text("refused"), fetch, text("read"))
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
