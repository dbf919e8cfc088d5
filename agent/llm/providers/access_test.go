package providers

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrc/agent/llm"
)

// seen is a request as a server got it.
type seen struct {
	target, body string
	header       http.Header
}

// send makes one request to a server that refuses it. URL in a variable's value stands for that server's address.
func send(t *testing.T, ref ModelRef, env map[string]string, blocks ...llm.Endpoint) seen {
	t.Helper()
	requests := make(chan seen, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- seen{r.RequestURI, string(body), r.Header}
		http.Error(w, "no", http.StatusBadRequest)
	}))
	defer server.Close()
	for name, value := range env {
		env[name] = strings.Replace(value, "URL", server.URL, 1)
	}
	for i := range blocks {
		blocks[i].BaseURL = strings.Replace(blocks[i].BaseURL, "URL", server.URL, 1)
	}
	registry := registryOf(env, blocks...)
	if e, _ := registry.find(ref.Provider); e == nil || !strings.HasPrefix(e.BaseURL, server.URL) {
		t.Fatalf("%v is not at the test's server", ref)
	}
	model, err := registry.Open(t.Context(), ref)
	if err != nil {
		t.Fatal(err)
	}
	request := llm.Request{Messages: []llm.Message{{Role: llm.User, Parts: []llm.Part{llm.TextPart("hi")}}}}
	_, err = llm.Retry{Attempts: 1}.Complete(t.Context(), []llm.Model{model}, request, llm.Watcher{})
	if len(requests) == 0 {
		t.Fatal(err)
	}
	return <-requests
}

func TestAKeyIsEnough(t *testing.T) {
	for name, fields := range map[string][]string{
		"deepseek": {`"thinking":{"type":"enabled"}`, `"reasoning_effort":"high"`, `"max_tokens":128000`},
		"xai":      {`"model":"grok-`},
		"groq":     {`"reasoning_effort":"medium"`, `"max_completion_tokens":`},
		"mistral":  {`"reasoning_effort":"high","stream":true}`},
		"cerebras": {`"max_completion_tokens":`},
		"together": {`"reasoning":{"enabled":true}`, `"max_tokens":`},
		"moonshot": {`"max_tokens":`},
		"zai":      {`"clear_thinking":false`, `"tool_stream":true`},
	} {
		prefix := strings.ToUpper(name)
		got := send(t, ModelRef{}, map[string]string{prefix + "_API_KEY": "the-key", prefix + "_BASE_URL": "URL/v1"})
		if got.target != "/v1/chat/completions" || got.header.Get("Authorization") != "Bearer the-key" {
			t.Errorf("%s: %+v", name, got)
		}
		for _, field := range fields {
			if !strings.Contains(got.body, field) {
				t.Errorf("%s: no %s in %s", name, field, got.body)
			}
		}
	}
}

func TestVariablesOfTheSDKs(t *testing.T) {
	type vars = map[string]string
	for _, test := range []struct {
		env     vars
		target  string
		headers vars
	}{
		{
			vars{
				"ANTHROPIC_BASE_URL": "URL", "ANTHROPIC_AUTH_TOKEN": "token", "ANTHROPIC_API_KEY": "key",
				"ANTHROPIC_CUSTOM_HEADERS": "X-Team: a:b\nnonsense\nx-other:c",
			},
			"/v1/messages", vars{"Authorization": "Bearer token", "X-Api-Key": "", "X-Team": "a:b", "X-Other": "c"},
		},
		{
			vars{"OPENAI_BASE_URL": "URL/v1", "OPENAI_API_KEY": "key", "OPENAI_ORG_ID": "org", "OPENAI_PROJECT_ID": "p"},
			"/v1/responses", vars{"OpenAI-Organization": "org", "OpenAI-Project": "p"},
		},
		{
			vars{"AZURE_OPENAI_ENDPOINT": "URL/", "AZURE_OPENAI_API_KEY": "key"},
			"/openai/v1/responses", vars{"Api-Key": "key", "Authorization": ""},
		},
		{
			vars{"AZURE_OPENAI_ENDPOINT": "URL/openai/deployments/d?api-version=1", "AZURE_OPENAI_AD_TOKEN": "token"},
			"/openai/deployments/d/chat/completions?api-version=1", vars{"Api-Key": "", "Authorization": "Bearer token"},
		},
		{
			vars{"ANTHROPIC_BEDROCK_MANTLE_BASE_URL": "URL/anthropic", "AWS_BEARER_TOKEN_BEDROCK": "key"},
			"/anthropic/v1/messages", vars{"Authorization": "Bearer key", "X-Api-Key": ""},
		},
	} {
		got := send(t, ModelRef{}, test.env)
		if got.target != test.target {
			t.Errorf("%v: sent to %s", test.env, got.target)
		}
		for name, want := range test.headers {
			if got.header.Get(name) != want {
				t.Errorf("%v: %s is %q", test.env, name, got.header.Get(name))
			}
		}
	}
}

func TestNothingFromTheEnvironmentFollowsANewAddress(t *testing.T) {
	for _, row := range Builtins() {
		if row.Name == Custom || row.Name == Sim || row.Name == Ollama {
			continue
		}
		env := map[string]string{vertexProjectVar: "p"}
		if row.HeadersVar != "" {
			env[row.HeadersVar] = "X-Key: secret"
		}
		for _, name := range row.KeyVars {
			env[name] = "secret"
		}
		got := send(t, ModelRef{row.Name, "m"}, env, llm.Endpoint{Name: row.Name, BaseURL: "URL"})
		if sent, _ := json.Marshal(got.header); strings.Contains(string(sent), "secret") {
			t.Errorf("%s: %s", row.Name, sent)
		}
	}
}

func TestCloudAddresses(t *testing.T) {
	const models = "/v1/projects/p/locations/"
	for _, test := range []struct{ provider, variable, value, want string }{
		{"bedrock", "", "", "https://bedrock-mantle.us-east-1.api.aws/anthropic"},
		{"bedrock", "AWS_REGION", "eu-west-1", "https://bedrock-mantle.eu-west-1.api.aws/anthropic"},
		{"bedrock", "AWS_REGION", "a.example/", "AWS_REGION may have only"},
		{Vertex, "", "", "https://aiplatform.googleapis.com" + models + "global/publishers/anthropic"},
		{Vertex, "CLOUD_ML_REGION", "eu", "https://aiplatform.eu.rep.googleapis.com" + models + "eu/"},
		{Vertex, "CLOUD_ML_REGION", "us-east5", "https://us-east5-aiplatform.googleapis.com" + models + "us-east5/"},
		{Vertex, vertexProjectVar, "", "set " + vertexProjectVar},
		{"azure", "", "", "set AZURE_OPENAI_ENDPOINT"},
	} {
		env := map[string]string{"BEDROCK_API_KEY": "key", vertexProjectVar: "p"}
		env[test.variable] = test.value
		e, _ := registryOf(env).find(test.provider)
		got := e.BaseURL
		if e.problem != nil {
			got = e.problem.Error()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestVertexWithGooglesCredentials(t *testing.T) {
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("refresh_token") != "refresh" && strings.Count(r.FormValue("assertion"), ".") != 2 {
			w.WriteHeader(http.StatusBadRequest)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"access_token":"made","expires_in":3600}`)
	}))
	defer issuer.Close()
	key, err := rsa.GenerateKey(rand.Reader, 1024) //nolint:gosec // for speed
	if err != nil {
		t.Fatal(err)
	}
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	for _, file := range []map[string]string{
		{"type": "authorized_user", "refresh_token": "refresh", "token_uri": issuer.URL},
		{"type": "service_account", "private_key": string(private), "token_uri": issuer.URL},
	} {
		path := filepath.Join(t.TempDir(), "credentials.json")
		content, _ := json.Marshal(file)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		got := send(t, ModelRef{Model: "claude-haiku-4-5@20251001"}, map[string]string{
			"ANTHROPIC_VERTEX_BASE_URL": "URL/v1", vertexProjectVar: "p", "GOOGLE_APPLICATION_CREDENTIALS": path,
		})
		want := "/v1/projects/p/locations/global/publishers/anthropic/models/claude-haiku-4-5@20251001:streamRawPredict"
		if got.target != want || got.header.Get("Authorization") != "Bearer made" ||
			strings.Contains(got.body, `"model"`) || !strings.Contains(got.body, `"anthropic_version":"vertex-`) {
			t.Errorf("%s: %+v", file["type"], got)
		}
	}
}

func TestAKeyForAnotherProgramChangesNoChoice(t *testing.T) {
	lab := llm.Endpoint{Name: "lab", BaseURL: "http://lab.test/v1"}
	registry := registryOf(map[string]string{"GROQ_API_KEY": "key", "GOOGLE_CLOUD_PROJECT": "p"}, lab)
	if got := registry.Offered(); !slices.Equal(got, []string{"lab", "groq"}) {
		t.Errorf("offered: %v", got)
	}
	for name, want := range map[[2]string]ModelRef{
		{"deepseek/v4", "openrouter"}: {"openrouter", "deepseek/v4"},
		{"bedrock/claude", ""}:        {"", "bedrock/claude"},
		{"deepseek/v4", "anthropic"}:  {"deepseek", "v4"},
		{"groq/m", "lab"}:             {"groq", "m"},
		{"vllm/m", "lab"}:             {"vllm", "m"},
	} {
		if got := registry.Parse(name[0], name[1]); got != want {
			t.Errorf("%v: got %+v", name, got)
		}
	}
}

func TestAGatewayInTheEnvironmentKeepsItsModelsNames(t *testing.T) {
	registry := registryOf(map[string]string{"ANTHROPIC_BASE_URL": "http://gateway.test", "ANTHROPIC_API_KEY": "key"})
	for _, name := range []string{"bedrock/claude", "vertex/claude", "deepseek/v4"} {
		if got := registry.Parse(name, ""); got != (ModelRef{"", name}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnOwnServerMayHaveAServicesName(t *testing.T) {
	block := llm.Endpoint{Name: "deepseek", BaseURL: "http://gpu.test:8000/v1"}
	if got, err := registryOf(nil, block).Settle(ModelRef{}); err != nil || got != (ModelRef{"deepseek", ""}) {
		t.Errorf("got %+v, %v", got, err)
	}
	block.BaseURL = "URL"
	if got := send(t, ModelRef{"deepseek", "deepseek-v4-pro"}, nil, block); strings.Contains(got.body, "thinking") {
		t.Errorf("it got the service's fields: %s", got.body)
	}
}

func TestSecretsOfHeadersAndAddresses(t *testing.T) {
	lab := llm.Endpoint{
		Name: "lab", BaseURL: "http://lab.test/v1?api-version=1&api_key=a",
		Headers: map[string]string{"CF-Access-Client-Secret": "b", "Cookie": "id=c", "X-Team": "core"},
	}
	got := slices.Compact(slices.Sorted(slices.Values(registryOf(nil, lab).Secrets())))
	if !slices.Equal(got, []string{"a", "b", "id=c"}) {
		t.Errorf("got %q", got)
	}
}

func TestABlockGetsTheQuirksOfItsHost(t *testing.T) {
	e, _ := registryOf(nil, llm.Endpoint{Name: "mine", BaseURL: "https://api.deepseek.com/v1"}).find("mine")
	if !e.Quirks.NeedsReasoning || e.info("deepseek-v4-pro").Price == nil {
		t.Errorf("%+v", e.row)
	}
}

func TestLocalServersAreFoundAndSentNothing(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	registry := registryOf(map[string]string{
		"VLLM_BASE_URL": "http://" + listener.Addr().String(), "VLLM_API_KEY": "key",
		"LMSTUDIO_BASE_URL": "none", "LLAMACPP_BASE_URL": "none",
	})
	var names []string
	for _, choice := range registry.Choices(t.Context()) {
		names = append(names, choice.Name)
	}
	if !slices.Contains(names, "vllm") || slices.Contains(names, "lmstudio") || len(registry.Offered()) > 0 {
		t.Fatalf("choices %v, offered %v", names, registry.Offered())
	}
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if sent, _ := io.ReadAll(conn); len(sent) > 0 {
		t.Errorf("it was sent %q", sent)
	}
}

func TestALocalServersPortIsReservedOnceChosen(t *testing.T) {
	const address = "http://127.0.0.1:8000/v1"
	registry := registryOf(nil)
	before := slices.Contains(registry.Addresses(), address)
	_, err := registry.Settle(ModelRef{Provider: "vllm"}) // it contacts nothing
	if after := slices.Contains(registry.Addresses(), address); before || !after || err != nil {
		t.Errorf("before %v, after %v, %v", before, after, err)
	}
}
