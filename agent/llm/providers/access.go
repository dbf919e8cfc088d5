package providers

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentrc/agent/llm"
	"agentrc/agent/llm/auth"
)

// newEntry settles a provider's address, key and headers.
func newEntry(row Builtin, sources Sources) *entry {
	e := &entry{Endpoint: llm.Endpoint{Name: row.Name}, defaultModel: row.DefaultModel}
	if i := slices.IndexFunc(sources.Configured, func(c llm.Endpoint) bool { return c.Name == row.Name }); i >= 0 {
		e.Endpoint = sources.Configured[i]
	}
	for _, pair := range sources.DefaultModels {
		if provider, model, _ := strings.Cut(pair, "/"); Canonical(provider) == row.Name {
			e.defaultModel = model
		}
	}
	env := environment(sources.Getenv)
	configured := e.BaseURL
	_, fromEnv := env.first(row.URLVars...)
	given := cmp.Or(configured, fromEnv)
	if row.Name == Custom {
		given = cmp.Or(given, sources.CustomURL)
	}
	row = row.orCompatible(e.API, given)
	if row.Name == "azure" && strings.Contains(given, "/deployments/") { // a deployment's own address has no Responses
		row.API = llm.APIChat
	}
	e.API = cmp.Or(e.API, row.API)
	e.BaseURL, e.problem = row.address(given, env)
	e.row = row.like(e.Endpoint)
	e.Quirks, e.ChatGPT = e.row.Quirks, row.Name == Codex

	// What was given for a built-in provider must not go to an address that the configuration has substituted.
	usual, _ := row.address(fromEnv, env)
	moved := configured != "" && e.BaseURL != usual && (usual != "" || !row.Local)
	e.KeyHint = e.keyHint(moved)
	if !moved {
		e.findKey(sources, given)
		e.addHeaders(env)
	}
	switch {
	case row.Server:
		e.offered = configured != ""
	case row.Name == Vertex: // Google's credentials are there for many other purposes
		e.offered = e.Key != nil && (given != "" || env(vertexProjectVar) != "")
	default:
		e.offered = e.Key != nil || row.Local && given != ""
	}
	if e.API == llm.APIOllama {
		e.problem = tuneOllama(&e.Endpoint, sources.Getenv)
	}
	if e.problem == nil && row.Name != Sim {
		e.problem = e.check(env)
	}
	e.wire = sync.OnceValue(func() llm.Provider { return dial(e.Endpoint) })
	return e
}

func (b Builtin) address(given string, env environment) (address string, err error) {
	address = cmp.Or(given, b.BaseURL)
	if b.locate != nil {
		address, err = b.locate(given, env)
	}
	return strings.TrimRight(address, "/"), err
}

// like gives a row the quirks and the models of another service, if it points to that one's host.
func (b Builtin) like(endpoint llm.Endpoint) Builtin {
	if b.locate != nil || hostOf(endpoint.BaseURL) == hostOf(b.BaseURL) {
		return b
	}
	for _, other := range Builtins() {
		if !other.Local && other.BaseURL != "" && hostOf(other.BaseURL) == hostOf(endpoint.BaseURL) {
			b.Quirks, b.Table = other.Quirks, other.Name
			break
		}
	}
	return b
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Host
}

func (e *entry) keyHint(moved bool) string {
	switch {
	case e.Key != nil:
		return "check api_key at " + e.Source
	case moved || len(e.row.KeyVars) == 0:
		return "give api_key at " + e.Source
	case e.ChatGPT:
		return `run "agent login"`
	case e.Name == Vertex:
		return `run "gcloud auth application-default login", or set ` + e.row.KeyVars[0]
	default:
		plain := slices.IndexFunc(e.row.KeyVars, func(name string) bool { return name != e.row.TokenVar })
		return "set " + e.row.KeyVars[plain] + " or run /setup"
	}
}

// findKey looks in the environment and then among what is stored, unless the configuration gave a key.
func (e *entry) findKey(sources Sources, address string) {
	if e.Key != nil {
		return
	}
	variable, key := environment(sources.Getenv).first(e.row.KeyVars...)
	if key != "" && variable == e.row.TokenVar {
		e.Quirks.KeyHeader, e.KeyHint = "Authorization", "check "+variable
	}
	// The custom provider's stored key belongs to the stored address, and must not be sent to any other.
	if e.Name != Custom || address == sources.StoredCustomURL {
		key = cmp.Or(key, sources.Stored.Keys[e.Name])
	}
	switch {
	case key != "":
		e.Key = func(context.Context) (string, error) { return key, nil }
	case e.ChatGPT && sources.Stored.SignedIn:
		e.Key = sources.ChatGPT.Token
	case e.Name == Vertex:
		e.Key = (&auth.Google{Path: googleCredentials(sources.Getenv)}).Token
	}
}

// googleCredentials is where Google's SDKs look for their file.
func googleCredentials(env environment) string {
	folder := cmp.Or(env("CLOUDSDK_CONFIG"), filepath.Join(cmp.Or(env("HOME"), "/"), ".config", "gcloud"))
	return cmp.Or(env("GOOGLE_APPLICATION_CREDENTIALS"), filepath.Join(folder, "application_default_credentials.json"))
}

// addHeaders reads those that the service's SDK takes from the environment. The configuration's win.
func (e *entry) addHeaders(env environment) {
	headers := map[string]string{}
	add := func(name, value string) {
		value = strings.TrimSpace(value)
		if value != "" {
			headers[http.CanonicalHeaderKey(strings.TrimSpace(name))] = value
		}
	}
	for variable, name := range e.row.HeaderVars {
		add(name, env(variable))
	}
	for line := range strings.Lines(env(e.row.HeadersVar)) {
		name, value, _ := strings.Cut(line, ":")
		add(name, value)
	}
	if len(headers) == 0 {
		return
	}
	for name, value := range e.Headers {
		headers[http.CanonicalHeaderKey(name)] = value
	}
	e.Headers = headers
}

// check says why no request could be made.
func (e *entry) check(env environment) error {
	if e.BaseURL == "" {
		return fmt.Errorf("the provider %s has no address: set CUSTOM_BASE_URL, or base_url in a provider block", e.Name)
	}
	if err := CheckURL(e.BaseURL); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(e.row.URLVars, " or "), err)
	}
	// At another address, such as a local server's, a key may not be needed.
	if own, _ := e.row.address("", env); e.Key == nil && !e.row.Local && e.BaseURL == own {
		return fmt.Errorf("the provider %s has %w: %s", e.Name, ErrNoKey, e.KeyHint)
	}
	return nil
}
