package proc

import (
	"slices"
	"strings"

	"agentrc/internal/mask"
)

// credentialNames are the variables that hold keys to model providers and search services. AWS's general
// credentials are not among them: without those, its tools silently use the default account.
var credentialNames = []string{
	"API_KEY", "AI_GATEWAY_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN",
	"ANTHROPIC_CUSTOM_HEADERS", "AWS_BEARER_TOKEN_BEDROCK", "AZURE_API_KEY", "AZURE_OPENAI_AD_TOKEN",
	"AZURE_OPENAI_API_KEY", "BEDROCK_API_KEY", "CEREBRAS_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_ACCESS_TOKEN",
	"CODEX_API_KEY", "COHERE_API_KEY", "CUSTOM_API_KEY", "DEEPSEEK_API_KEY", "FIREWORKS_API_KEY",
	"GEMINI_API_KEY", "GOOGLE_API_KEY", "GROQ_API_KEY", "LLAMACPP_API_KEY", "LMSTUDIO_API_KEY",
	"MINIMAX_API_KEY", "MISTRAL_API_KEY",
	"MOONSHOT_API_KEY", "OLLAMA_API_KEY", "OPENAI_API_KEY", "OPENAI_CUSTOM_HEADERS", "OPENROUTER_API_KEY",
	"PERPLEXITY_API_KEY", "TOGETHER_API_KEY", "VERTEX_ACCESS_TOKEN", "VLLM_API_KEY", "XAI_API_KEY", "ZAI_API_KEY",
	"BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY", "EXA_API_KEY", "TAVILY_API_KEY",
}

// keptNames stay even when they double as a provider's key, so that gh works.
var keptNames = []string{"GITHUB_TOKEN", "GH_TOKEN"}

// isCredential counts a SearXNG server's address too, if that holds a password.
func isCredential(name, value string) bool {
	return slices.Contains(credentialNames, name) || name == "SEARXNG_URL" && strings.Contains(value, "@")
}

func (l *Launcher) maskEnviron() {
	l.Secrets.AddEnviron(l.environ)
	for _, entry := range l.environ {
		if name, value, _ := strings.Cut(entry, "="); isCredential(name, value) {
			l.Secrets.Add(name, value)
		}
	}
}

// Withhold keeps from children every variable that holds key, whatever its name, and masks it.
func (l *Launcher) Withhold(key string) {
	l.Secrets.Add("api_key", key)
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(key) >= mask.MinKeyLength && !slices.Contains(l.keys, key) {
		l.keys = append(l.keys, key)
	}
}

// WithholdSecret is Withhold for a secret that is no provider's key, and so may be sent where a project's file says.
func (l *Launcher) WithholdSecret(name, secret string) {
	l.Secrets.Add(name, secret)
	l.mu.Lock()
	defer l.mu.Unlock()
	if secret = strings.TrimSpace(secret); len(secret) >= mask.MinKeyLength && !slices.Contains(l.withheld, secret) {
		l.withheld = append(l.withheld, secret)
	}
}

// WithholdName keeps a variable from children, and masks its value.
func (l *Launcher) WithholdName(name string) {
	for _, entry := range l.environ {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			l.Withhold(strings.TrimSpace(value))
		}
	}
}

// Pass lets children have the named variable although it is a credential, in the sandbox too.
func (l *Launcher) Pass(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.passed = append(l.passed, name)
}

// Environ returns the environment that a child gets.
func (l *Launcher) Environ() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Never nil: exec takes a nil environment to mean this process's own.
	return slices.DeleteFunc(append([]string{}, l.environ...), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return !l.passes(name) && (isCredential(name, value) || l.withholds(value))
	})
}

// IsKey reports whether a variable is kept from children as a provider's key.
func (l *Launcher) IsKey(name, value string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.passes(name) && (isCredential(name, value) || slices.Contains(l.keys, strings.TrimSpace(value)))
}

func (l *Launcher) passes(name string) bool {
	return slices.Contains(keptNames, name) || slices.Contains(l.passed, name)
}

func (l *Launcher) withholds(value string) bool {
	value = strings.TrimSpace(value)
	return slices.Contains(l.keys, value) || slices.Contains(l.withheld, value)
}

// Marks returns the entries that put a mark in place of each value that may be secret, for a confined child.
func (l *Launcher) Marks() (entries []string) {
	environ := l.Environ()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case slices.Contains(l.passed, name):
		case l.withholds(value):
			entries = append(entries, name+"="+mask.Mark(name))
		case mask.MayBeSecret(name, value):
			entries = append(entries, name+"="+mask.Marked(name, value))
		}
	}
	return entries
}

// LookupEnv finds a variable among NAME=value entries, of which the last counts.
func LookupEnv(environ []string, name string) (string, bool) {
	for _, entry := range slices.Backward(environ) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value, true
		}
	}
	return "", false
}
