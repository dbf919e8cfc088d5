package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

func TestEachServicesRequestAndAnswer(t *testing.T) {
	const list = `{"results": [{"title": "Lua & C", "url": "https://lua.example/", "content": "Its manual."}]}`
	cases := map[string]struct{ request, answer string }{
		"searxng": {"GET /sub/search?format=json&q=lua+site%3Aa.example+OR+site%3Ab.example+-site%3Ac.example Basic bWU6cHc= ", list},
		"brave": {
			"GET /res/v1/web/search?count=8&q=lua+site%3Aa.example+OR+site%3Ab.example+-site%3Ac.example&text_decorations=false key ",
			`{"type": "search", "web": {"results": [{"title": "Lua &amp; C", "url": "https://lua.example/", "description": "Its manual."}]}}`,
		},
		"tavily": {`POST /search Bearer key {"query":"lua","max_results":8,"include_domains":["a.example","b.example"],"exclude_domains":["c.example"]}`, list},
		"exa": {
			`POST /search key {"query":"lua","numResults":8,"includeDomains":["a.example","b.example"],"excludeDomains":["c.example"],"contents":{"highlights":{"maxCharacters":1000}}}`,
			`{"results": [{"title": "Lua & C", "url": "https://lua.example/", "highlights": ["Its manual."]}]}`,
		},
	}
	header := map[string]string{"searxng": "Authorization", "brave": "X-Subscription-Token", "tavily": "Authorization", "exa": "X-Api-Key"}
	for _, r := range rows() {
		answer := cases[r.id].answer
		n := newInternet(t, func(w http.ResponseWriter, req *http.Request) {
			body, _ := io.ReadAll(req.Body)
			if got := fmt.Sprintf("%s %s %s %s", req.Method, req.URL, req.Header.Get(header[r.id]), body); got != cases[r.id].request {
				t.Errorf("%s got %s", r.id, got)
			}
			serving("application/json", answer)(w, req)
		})
		value := "key"
		if r.address = strings.Replace(r.address, "https:", "http:", 1); r.address == "" {
			value = "http://me:pw@127.0.0.1:8888/sub/"
		}
		search := func() (Found, error) {
			return n.client.service(r, "VARIABLE", value).Search(t.Context(), "lua site:a.example OR site:b.example -site:c.example")
		}
		found, err := search()
		testkit.Must(t, err)
		if got := found.String(); got != "1. Lua & C\n   https://lua.example/\n   Its manual." {
			t.Errorf("%s gives %q", r.id, got)
		}
		for _, answer = range []string{"{}", "<html>", `{"results": [], "unresponsive_engines": [["bing", "timeout"]]}`} {
			isEmpty := strings.Contains(answer, "results") && (r.id == "tavily" || r.id == "exa")
			if _, err := search(); (err == nil) != isEmpty {
				t.Errorf("%s takes %s with the error %v", r.id, answer, err)
			}
		}
	}
}

func TestASearchNamesItsServicesAndFallsBack(t *testing.T) {
	var asked []string
	n := newInternet(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/search" {
			asked = append(asked, "searx")
			w.WriteHeader(http.StatusForbidden)
			return
		}
		serving("text/html", map[string]string{"/instant": `{"Abstract": ""}`, "/pages": `<a class="result__a" href="https://lua.example/">Lua</a>`}[r.URL.Path])(w, r)
	})
	n.env["SEARXNG_URL"] = "http://searx.example"
	n.choice.Provider = Service{"models.example", func(context.Context, string) (Found, error) {
		asked = append(asked, "provider")
		return Found{}, errors.New("it is turned off")
	}}
	query := tooltest.Args{"query": "lua"}
	tooltest.Want(t, n.Call("web_search", query), false, "[SearXNG at searx.example failed: HTTP 403 Forbidden; add json to search.formats in its settings.yml. "+
		"models.example failed: it is turned off. Searched with DuckDuckGo.]\n1. Lua")
	n.choice.Names = []string{"exa", "provider"}
	tooltest.Want(t, n.Call("web_search", query), true, "it is turned off")
	n.choice.Names = []string{"exa"}
	tooltest.Want(t, n.Call("web_search", query), true, "EXA_API_KEY is not set")
	if !slices.Equal(asked, []string{"searx", "provider", "provider"}) {
		t.Errorf("it asked %q", asked)
	}

	n.choice.Names, n.env["BRAVE_SEARCH_API_KEY"] = nil, "key"
	action, err := n.Prepare("web_search", query)
	testkit.Must(t, err)
	if got := action.Effects.Search; got != "SearXNG at searx.example, then if need be Brave, models.example, DuckDuckGo" {
		t.Errorf("the query goes to %s", got)
	}
}

func TestAServicesRedirectGetsNoKey(t *testing.T) {
	n := newInternet(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://other.example/", http.StatusTemporaryRedirect)
	})
	brave := rows()[1]
	brave.address = "http://brave.example/"
	if _, err := n.client.service(brave, "VARIABLE", "key").Search(t.Context(), "lua"); err == nil || len(n.dialled) != 1 {
		t.Errorf("%v, after %q", err, n.dialled)
	}
}
