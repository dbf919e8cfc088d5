package providers

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"agentrc/agent/llm"
	"agentrc/agent/llm/sim"
)

// The names of providers that need handling of their own.
const (
	Codex  = "codex"
	Ollama = "ollama"
	Custom = "custom"
	Sim    = "sim"
)

// Builtin describes a provider that needs no provider block.
type Builtin struct {
	Name string
	API  llm.API
	// KeyVars and URLVars are environment variables; the first that is set counts.
	KeyVars, URLVars []string
	BaseURL          string
	// DefaultModel is empty where the first model that the service lists is used.
	DefaultModel string
	// Local providers work without a key.
	Local bool
}

// Builtins lists the built-in providers, in the order in which one is picked.
func Builtins() []Builtin {
	return []Builtin{
		{
			"openai", llm.APIResponses, []string{"OPENAI_API_KEY"}, []string{"OPENAI_BASE_URL"},
			"https://api.openai.com/v1", "gpt-6.2-sol", false,
		},
		{
			Codex, llm.APIResponses, []string{"CODEX_ACCESS_TOKEN"}, []string{"CODEX_BASE_URL"},
			"https://api.openai.com/v1", "gpt-6.3-astra", false,
		},
		{
			"anthropic", llm.APIMessages, []string{"ANTHROPIC_API_KEY"}, []string{"ANTHROPIC_BASE_URL"},
			"https://api.anthropic.com", "claude-opus-5-6", false,
		},
		{
			"openrouter", llm.APIChat, []string{"OPENROUTER_API_KEY"}, []string{"OPENROUTER_BASE_URL"},
			"https://openrouter.ai/api/v1", "openai/gpt-6.2-sol", false,
		},
		{
			"google", llm.APIGemini, []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
			[]string{"GOOGLE_BASE_URL", "GOOGLE_GEMINI_BASE_URL"},
			"https://generativelanguage.googleapis.com/v1beta", "gemini-4-argon", false,
		},
		{
			Ollama, llm.APIOllama, []string{"OLLAMA_API_KEY"}, []string{"OLLAMA_HOST", "OLLAMA_BASE_URL"},
			"http://127.0.0.1:11434", "", true,
		},
		{Custom, llm.APIChat, []string{"CUSTOM_API_KEY"}, []string{"CUSTOM_BASE_URL"}, "", "", true},
		{Sim, "", nil, nil, "", sim.Model, true},
	}
}

// Canonical turns a provider's other spelling into its name.
func Canonical(name string) string {
	switch name {
	case "open_ai":
		return "openai"
	case "llmsim":
		return Sim
	default:
		return name
	}
}

// CheckURL refuses a base URL that no request could go to.
func CheckURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return fmt.Errorf("%q is not an address such as http://localhost:8000/v1", address)
	}
	return nil
}

const defaultOllamaWindow = 8192

// tuneOllama reads the address as Ollama's own tools do, and always sets a
// window, since the server's own default is too small for a tool list.
func tuneOllama(endpoint *llm.Endpoint, getenv func(string) string) error {
	address := strings.TrimSuffix(endpoint.BaseURL, "/v1")
	if !strings.Contains(address, "://") {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			host, port = strings.Trim(address, "[]"), "11434"
		}
		address = "http://" + net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
	}
	endpoint.BaseURL = address
	endpoint.KeepAlive = cmp.Or(getenv("OLLAMA_KEEP_ALIVE"), "10m")
	if endpoint.ContextWindow != 0 {
		return nil
	}
	text := cmp.Or(getenv("OLLAMA_NUM_CTX"), strconv.Itoa(defaultOllamaWindow))
	window, err := strconv.Atoi(text)
	if err != nil || window <= 0 {
		return fmt.Errorf("OLLAMA_NUM_CTX must be a number of tokens, not %q", text)
	}
	endpoint.ContextWindow = window
	return nil
}
