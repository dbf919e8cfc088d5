package web

import (
	"net/http"
	"testing"

	"agentrc/tools/tooltest"
)

func TestDuckDuckGo(t *testing.T) {
	const (
		noAnswer = `{"Abstract": "", "Answer": {"from": "calculator"}}`
		answer   = `{"Abstract": "A language.", "AbstractURL": "https://wiki.example/Lua", "Answer": ""}`
		pages    = `<a class="result__a" href="https://duckduckgo.com/y.js?ad=1">Ad</a><a class="result__snippet">Buy</a>
			<a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Flua.example%2F&amp;rut=1">The <b>Lua</b> site</a><a class="result__snippet">Its manual.</a>`
		listed = "1. The Lua site\n   https://lua.example/\n   Its manual."
	)
	for _, c := range []struct {
		instant, pages, want string
		failed               bool
	}{
		{answer, pages, "Summary: A language. https://wiki.example/Lua\n" + listed, false},
		{noAnswer, pages, listed, false},
		{"<html>", pages, "may have changed. Searched with DuckDuckGo.]\n" + listed, false},
		{noAnswer, `<div class="no-results">`, "No results.", false},
		{"{}", `<div class="no-results">`, "cannot be understood", true},
		{noAnswer, "<p>a new layout", "cannot be understood", true},
		{noAnswer, "", "cannot be understood", true},
		{noAnswer, `<form id="challenge-form">`, "proof that a person", true},
	} {
		n := newInternet(t, func(w http.ResponseWriter, r *http.Request) {
			if query := r.URL.Query().Get("q"); query != "lua & c" {
				t.Errorf("the query is %q", query)
			}
			serving("text/html", map[string]string{"/instant": c.instant, "/pages": c.pages}[r.URL.Path])(w, r)
		})
		tooltest.Want(t, n.Call("web_search", tooltest.Args{"query": "lua &\nc"}), c.failed, c.want)
	}
	down := newInternet(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	tooltest.Want(t, down.Call("web_search", tooltest.Args{"query": "lua"}), true, "HTTP 503")
}
