package providers

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentrc/agent/llm"
	"agentrc/agent/llm/llmtest"
)

// teller is the strict test server with documents of a test's own, by path. A path has its last one from then on.
type teller struct {
	t       *testing.T
	model   *llmtest.Server
	url     string
	dataDir string

	mu        sync.Mutex
	documents map[string][]string
	asked     []string
}

func tell(t *testing.T, documents map[string][]string) *teller {
	s := &teller{t: t, model: llmtest.Start(), dataDir: t.TempDir(), documents: documents}
	t.Cleanup(s.model.Close)
	behind, _ := url.Parse(s.model.URL)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if document := s.next(r.URL.Path); document != "" {
			_, _ = io.WriteString(w, document)
		} else {
			httputil.NewSingleHostReverseProxy(behind).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *teller) next(path string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, path)
	documents := s.documents[path]
	if len(documents) == 0 {
		return ""
	}
	s.documents[path] = documents[min(1, len(documents)-1):]
	return documents[0]
}

// start is a new run of the agent.
func (s *teller) start(provider string, env map[string]string) *Registry {
	i := slices.IndexFunc(Builtins(), func(b Builtin) bool { return b.Name == provider })
	row, address := Builtins()[i], s.url
	if row.API != llm.APIMessages {
		address += "/v1"
	}
	getenv := func(name string) string {
		if name == row.URLVars[0] {
			return address
		}
		return env[name]
	}
	registry := &Registry{}
	registry.Reset(Sources{Getenv: getenv, DataDir: s.dataDir})
	return registry
}

func (s *teller) say(registry *Registry, ref ModelRef) llm.Model {
	s.t.Helper()
	model, err := registry.Open(s.t.Context(), ref)
	if err != nil {
		s.t.Fatal(err)
	}
	request := llm.Request{Messages: []llm.Message{{Role: llm.User, Parts: []llm.Part{llm.TextPart("hi")}}}}
	if _, err := (llm.Retry{}).Complete(s.t.Context(), []llm.Model{model}, request, llm.Watcher{}); err != nil {
		s.t.Fatal(err)
	}
	return model
}

func TestLimitsAreAskedForAndRemembered(t *testing.T) {
	for _, test := range []struct {
		provider, list, path, more string
		window, output             int
	}{
		{"anthropic", `{"data":[{"id":"m","max_input_tokens":500000,"max_tokens":64000}]}`, "", "", 500_000, 64_000},
		{"groq", `{"data":[{"id":"m","context_window":131072,"max_completion_tokens":8192}]}`, "", "", 131_072, 8192},
		{"mistral", `{"data":[{"id":"x"},{"id":"m","max_context_length":32768}]}`, "", "", 32_768, 0},
		{"together", `[{"id":"m","context_length":40960,"pricing":{"prompt":1}}]`, "", "", 40_960, 0},
		{"codex", `{"models":[{"slug":"m","context_window":272000}]}`, "", "", 272_000, 0},
		{"google", "", "/v1/models/m", `{"inputTokenLimit":1048576,"outputTokenLimit":65536}`, 1_048_576, 65_536},
		{"vllm", `{"data":[{"id":"m","max_model_len":16384}]}`, "", "", 16_384, 0},
		{Custom, `{"data":[{"id":"a.gguf","owned_by":"llamacpp","meta":{"n_ctx":4096,"n_ctx_train":9999}}]}`, "", "", 4096, 0},
		{
			Custom, `{"data":[{"id":"m","owned_by":"llamacpp"}]}`,
			"/props", `{"default_generation_settings":{"n_ctx":2048}}`, 2048, 0,
		},
		{
			Custom, `{"data":[{"id":"m","owned_by":"organization_owner"}]}`,
			"/api/v0/models", `{"data":[{"id":"m","max_context_length":131072,"loaded_context_length":8000}]}`, 8000, 0,
		},
		{Custom, `{"data":[{"id":"m","context_length":-1,"max_tokens":7}]}`, "", "", 0, 0},
		{Custom, `<html>`, "", "", 0, 0},
	} {
		s := tell(t, map[string][]string{"/v1/models": {test.list}, test.path: {test.more}})
		ref := ModelRef{test.provider, "m"}
		registry := s.start(test.provider, nil)
		if info := registry.Info(ref); info.ContextWindow != 0 || len(s.asked) > 0 {
			t.Errorf("%s: at the start %+v, after %v", test.list, info, s.asked)
		}
		first := s.say(registry, ref).Info()
		for _, info := range []llm.Info{first, s.start(test.provider, nil).Info(ref)} {
			if info.ContextWindow != test.window || info.MaxOutput != test.output {
				t.Errorf("%s%s: got %+v", test.list, test.more, info)
			}
		}
	}
}

func TestALocalServerIsAskedInEachRunAndAHostedOneDaily(t *testing.T) {
	for provider, want := range map[string]int{"vllm": 2000, "groq": 1000} {
		s := tell(t, map[string][]string{"/v1/models": {
			`[{"id":"m","max_model_len":1000}]`, `[{"id":"m","max_model_len":2000}]`, `[{"id":"m","max_model_len":3000}]`,
		}})
		ref := ModelRef{provider, "m"}
		s.say(s.start(provider, nil), ref)
		second := s.start(provider, nil)
		s.say(second, ref)
		if got := s.say(second, ref).Info().ContextWindow; got != want {
			t.Errorf("%s: the window is %d", provider, got)
		}
	}
}

func TestOpenRouterTellsThePriceOfANewModel(t *testing.T) {
	s := tell(t, map[string][]string{"/v1/models": {`{"data":[
		{"id":"new","pricing":{"prompt":"0.000002","completion":"0.00001","input_cache_read":"0.0000002"}},
		{"id":"router","pricing":{"prompt":"-1","completion":"-1"}}]}`}})
	s.say(s.start("openrouter", nil), ModelRef{"openrouter", "new"})
	registry := s.start("openrouter", nil)
	want := llm.Price{Input: 2, Output: 10, CacheRead: 0.2, CacheWrite: 2}
	if got := registry.Info(ModelRef{"openrouter", "new"}).Price; got == nil || *got != want {
		t.Errorf("got %+v", got)
	}
	if got := s.say(registry, ModelRef{"openrouter", "router"}).Info().Price; got != nil {
		t.Errorf("a router costs %+v", got)
	}
}

func TestStoredLimits(t *testing.T) {
	s := tell(t, map[string][]string{"/v1/models": {`[{"id":"m","max_model_len":2000}]`}})
	path, ref := filepath.Join(s.dataDir, "models.json"), ModelRef{"vllm", "m"}
	stored := `{"version":1,"data":{"` + memoryKey(s.url+"/v1", "m") + `":{"context_window":1000,"at":"2027-01-02T00:00:00Z"}}}`
	for content, want := range map[string]int{stored: 1000, strings.Replace(stored, ":1,", ":2,", 1): 0, "{": 0} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		registry := s.start("vllm", nil)
		before, after := registry.Info(ref).ContextWindow, s.say(registry, ref).Info().ContextWindow
		now, _ := os.ReadFile(path)
		if untouched := string(now) == content; before != want || after != 2000 || untouched != (want == 0) {
			t.Errorf("%s: %d, then %d, and now %s", content, before, after, now)
		}
	}
}

func TestOllamasWindow(t *testing.T) {
	const trained = `"model_info":{"general.architecture":"a","a.context_length":131072}`
	for _, test := range []struct {
		show, loaded, variable, value string
		want                          int
	}{
		{"", "32768", "", "", 32_768},
		{"", "4096", "", "", 8192},
		{"", "0", "", "", 8192}, // an old server does not say
		{"", "4096", "OLLAMA_CONTEXT_LENGTH", "65536", 65_536},
		{"", "4096", "OLLAMA_CONTEXT_LENGTH", "999999", 131_072},
		{"", "32768", "OLLAMA_NUM_CTX", "2048", 2048},
		{`"parameters":"top_k 1\nnum_ctx    3000",`, "3000", "", "", 3000},
		{`"remote_host":"https://cloud.test",`, "0", "", "", 131_072},
	} {
		s := tell(t, map[string][]string{
			"/api/show": {"{" + test.show + trained + "}"}, "/api/generate": {"{}"},
			"/api/ps": {`{"models":[]}`, `{"models":[{"name":"m:latest","context_length":` + test.loaded + `}]}`},
		})
		model := s.say(s.start(Ollama, map[string]string{test.variable: test.value}), ModelRef{Ollama, "m"})
		var sent struct{ Options map[string]int }
		_ = json.Unmarshal(s.model.Requests()[0].Body, &sent)
		if known := model.Info().ContextWindow; known != test.want || sent.Options["num_ctx"] != test.want {
			t.Errorf("%+v: known %d, sent %v", test, known, sent.Options)
		}
	}
}

func TestOllamasDefaultCanCallTools(t *testing.T) {
	s := tell(t, map[string][]string{
		"/api/tags": {`{"models":[{"name":"bge","capabilities":["embedding"]},{"name":"talker"},{"name":"coder"}]}`},
		"/api/show": {`{"capabilities":["completion"]}`, `{"capabilities":["completion","tools"]}`},
	})
	if model := s.say(s.start(Ollama, nil), ModelRef{Provider: Ollama}); model.ID != "coder" {
		t.Errorf("the default is %s", model.ID)
	}
}
