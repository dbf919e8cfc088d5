package main

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"agentrc/agent/llm"
	"agentrc/internal/testkit"
)

// searchesWith puts a server before the model's, which answers the requests to search. It gives the last of those.
func (r *rig) searchesWith(answer string) (request *string) {
	request = new(string)
	model, err := url.Parse(r.model.URL)
	testkit.Must(r, err)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		if !bytes.Contains(body, []byte(llm.SearchInstructions)) {
			req.Body = io.NopCloser(bytes.NewReader(body))
			httputil.NewSingleHostReverseProxy(model).ServeHTTP(w, req)
			return
		}
		*request = req.URL.Path + asJSON(req.Header) + string(body)
		_, _ = io.WriteString(w, answer)
	}))
	r.Cleanup(front.Close)
	for i, entry := range r.env {
		r.env[i] = strings.ReplaceAll(entry, r.model.URL, front.URL)
	}
	return request
}

func TestAProviderSearchesAndIsPaid(t *testing.T) {
	t.Parallel()
	for provider, c := range map[string]struct {
		key, answer string
		request     []string
		cost        float64
	}{
		"anthropic": {"ANTHROPIC_API_KEY", `{"content": [{"type": "text", "text": "Let me look."}, {"type": "server_tool_use"},
			{"type": "web_search_tool_result", "content": [{"title": "Lua", "url": "https://lua.example/"}]},
			{"type": "text", "text": "A language.", "citations": [{"title": "Lua", "url": "https://lua.example/", "cited_text": "small"}]}],
			"usage": {"input_tokens": 1000000, "server_tool_use": {"web_search_requests": 1}}}`,
			[]string{"/v1/messages", `"X-Api-Key":["the-key"]`, "Anthropic-Version", `"type":"web_search_20250305"`}, 1.01},
		"openai": {"OPENAI_API_KEY", `{"output": [{"type": "reasoning"},
			{"type": "web_search_call", "status": "completed", "action": {"type": "search", "sources": [{"type": "url", "url": "https://lua.example/"}]}},
			{"type": "web_search_call", "status": "completed", "action": {"type": "open_page"}},
			{"type": "message", "content": [{"text": "A language.", "annotations": [{"title": "Lua", "url": "https://lua.example/"}]}]}],
			"usage": {"input_tokens": 1000000}}`,
			[]string{"/v1/responses", "Bearer the-key", `"type":"web_search"`, `"store":false`}, 1.01},
		"google": {"GEMINI_API_KEY", `{"candidates": [{"content": {"parts": [{"text": "A language."}]}, "groundingMetadata":
			{"webSearchQueries": ["a", "b"], "groundingChunks": [{"web": {"title": "Lua", "uri": "https://lua.example/"}}]}}],
			"usageMetadata": {"promptTokenCount": 1000000}}`,
			[]string{"/models/m:generateContent", `"X-Goog-Api-Key":["the-key"]`, `"googleSearch":{}`}, 1.028},
		"openrouter": {"OPENROUTER_API_KEY", `{"choices": [{"message": {"content": "A language.",
			"annotations": [{"url_citation": {"title": "Lua", "url": "https://lua.example/"}}]}}],
			"usage": {"prompt_tokens": 1000000, "cost": 0.5, "server_tool_use_details": {"web_search_requests": 1}}}`,
			[]string{"/chat/completions", "Bearer the-key", `"type":"openrouter:web_search"`}, 0.5},
	} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, call("web_search", "query", "what is lua"), says("done"))
			r.env = append(r.env, c.key+"=the-key")
			request := r.searchesWith(c.answer)
			r.write("~/.agentrc.lua", `set { search_with = { "provider" } } approve_tools "web_search"
				provider "`+provider+`" { price = { input = 1, output = 0 } }`)
			stdout, stderr, _ := r.run("--provider", provider, "-m", "m", "--output", "json", "-p", "my own words")
			r.wantIn(r.last().ToolResults[0]+stderr, "Summary: A language.\n1. Lua\n   https://lua.example/")
			r.wantNotIn(r.last().ToolResults[0], "2. ")
			r.wantIn(*request, append(c.request, "what is lua")...)
			r.wantNotIn(*request, "my own words")
			var outcome struct{ Usage llm.Usage }
			testkit.Must(t, json.Unmarshal([]byte(stdout), &outcome))
			if tokens := float64(outcome.Usage.Prompt()-1e6) / 1e6; math.Abs(outcome.Usage.Cost-tokens-c.cost) > 0.002 {
				t.Errorf("the usage is %+v", outcome.Usage)
			}
		})
	}
}

func TestASearchAsksAboutWhereItGoesAndSaysWhatFailed(t *testing.T) {
	t.Parallel()
	for answer, why := range map[string]string{
		`{"content": [{"type": "web_search_tool_result", "content": {"error_code": "too_many_requests"}}]}`: "too_many_requests",
		`{"content": [{"type": "text", "text": "I know this already."}]}`:                                   "without searching",
	} {
		searx := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"results": [{"title": "Lua", "url": "https://lua.example/"}]}`)
		}))
		t.Cleanup(searx.Close)
		r := newRig(t, call("web_search", "query", "lua"), says("done"))
		r.env = append(r.env, "SEARXNG_URL="+searx.URL)
		r.searchesWith(answer)
		r.write("~/.agentrc.lua", `set { search_with = { "provider", "searxng" } }`)
		e := r.ide("--provider", "anthropic")
		e.willAnswer("y")
		e.open().say("go")
		r.wantIn(asJSON(e.questions()), "the query goes to 127.0.0.1:", "then if need be SearXNG at 127.0.0.1:")
		r.wantIn(r.last().ToolResults[0], why, "Searched with SearXNG", "1. Lua")
	}
}

func TestSearchKeysAreKeptFromCommandsAndTheModel(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("read_file", "path", "notes"), says("done"))
	for _, name := range []string{"BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY", "TAVILY_API_KEY", "EXA_API_KEY"} {
		r.env = append(r.env, name+"=kept-back-"+name)
		r.write("notes", r.read("notes")+"kept-back-"+name+"\n")
	}
	r.env = append(r.env, "SEARXNG_URL=http://me:kept-back@127.0.0.1:1")
	r.write("~/.agentrc.lua", `sh "env >seen"`)
	r.runTo(0, "-p", "hi")
	r.wantIn(r.read("seen"), "HOME=")
	r.wantNotIn(r.read("seen")+r.last().ToolResults[0], "kept-back")
	r.write("~/.agentrc.lua", `set { search_with = { "bravo" } }`)
	r.wantIn(r.lastError(2, "check"), `did you mean "brave"`)
}
