package providers

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"agentrc/agent/llm"
)

// The names of providers that need handling of their own.
const (
	Codex  = "codex"
	Ollama = "ollama"
	Custom = "custom"
	Vertex = "vertex"
	Sim    = "sim"
)

// Builtin describes a provider that needs no provider block.
type Builtin struct {
	Name string
	// About describes it in set-up's list.
	About string
	API   llm.API
	// KeyVars and URLVars are environment variables; the first that is set counts.
	KeyVars, URLVars []string
	// TokenVar is one of KeyVars whose value is sent as a bearer token.
	TokenVar string
	// HeaderVars maps variables to the headers that they fill. HeadersVar has a NAME: VALUE on each line.
	HeaderVars map[string]string
	HeadersVar string
	BaseURL    string
	// locate, if set, makes the address from the one that was given, which may be empty, and the environment.
	locate func(given string, env environment) (string, error)
	// DefaultModel is empty where the first model that the service lists is used.
	DefaultModel string
	// Table names the provider whose rows of the catalogue it uses, if it has none of its own.
	Table  string
	Quirks llm.Quirks
	// NoList is set if the service has no list of models.
	NoList bool
	// Local providers work without a key.
	Local bool
	// Server marks a program that set-up looks for. Anything may listen at its port, so it is used only once chosen.
	Server bool
}

// Builtins lists the built-in providers, in the order in which one is picked.
func Builtins() []Builtin { return slices.Concat(mainRows(), furtherRows()) }

// rowsFor puts the rows of the user's provider blocks between the main ones and the further ones.
func rowsFor(sources Sources) []Builtin {
	rows, further := mainRows(), furtherRows()
	for _, block := range sources.Configured {
		named := func(b Builtin) bool { return b.Name == block.Name }
		if slices.ContainsFunc(rows, named) {
			continue
		}
		row := Builtin{Name: block.Name, About: "from your configuration", API: llm.APIChat, Local: true}
		if i := slices.IndexFunc(further, named); i >= 0 && !further[i].sharesOnlyName(block, sources.Getenv) {
			row = further[i]
		}
		rows, further = append(rows, row), slices.DeleteFunc(further, named)
	}
	return append(rows, further...)
}

// sharesOnlyName reports whether a block is a server of the user's own, named after the open model that it runs.
// The hosted service would need a key.
func (b Builtin) sharesOnlyName(block llm.Endpoint, env environment) bool {
	_, fromEnv := env.first(b.URLVars...)
	elsewhere := !slices.Contains([]string{"", hostOf(b.BaseURL), hostOf(fromEnv)}, hostOf(block.BaseURL))
	return elsewhere && block.Key == nil && !b.Local && b.locate == nil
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

// tuneOllama reads the address and the settings as Ollama's own tools do.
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
	serverWindow, _ := strconv.Atoi(getenv("OLLAMA_CONTEXT_LENGTH")) // Ollama too passes over a bad one
	endpoint.ServerWindow = max(0, serverWindow)
	text := getenv("OLLAMA_NUM_CTX")
	if endpoint.ContextWindow != 0 || text == "" {
		return nil
	}
	window, err := strconv.Atoi(text)
	if err != nil || window <= 0 {
		return fmt.Errorf("OLLAMA_NUM_CTX must be a number of tokens, not %q", text)
	}
	endpoint.ContextWindow = window
	return nil
}
