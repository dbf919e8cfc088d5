package llm

import (
	"context"
	"encoding/json"
	"strings"
)

// API names a wire format.
type API string

// The wire formats.
const (
	APIChat      API = "chat"
	APIResponses API = "responses"
	APIMessages  API = "messages"
	APIGemini    API = "gemini"
	APIOllama    API = "ollama"
)

// Endpoint says how to reach one named provider.
type Endpoint struct {
	Name string
	API  API
	// BaseURL may have a query, which goes with every request.
	BaseURL string
	// Key gives the credential when a request needs it. It is nil if there is none.
	Key func(ctx context.Context) (string, error)
	// KeyHint says how to give a key, for when the service refuses this one.
	KeyHint string
	Headers map[string]string
	// Body holds extra top-level fields for every request. An object is merged
	// into the one that it meets, and null removes a field.
	Body map[string]json.RawMessage
	// ContextWindow, MaxOutput and Price override what is known of the model.
	ContextWindow int
	MaxOutput     int
	Price         *Price
	// Models holds, by id, the same three for single models. They win over those above.
	Models map[string]Info
	Quirks Quirks
	// ServerWindow is OLLAMA_CONTEXT_LENGTH: the window that the user has set as Ollama's own.
	ServerWindow int
	// KeepAlive is how long Ollama keeps the model loaded: "10m", or seconds.
	KeepAlive string
	// ChatGPT keeps Responses requests to what a ChatGPT plan allows.
	ChatGPT bool
	// Source is the file:line that configured the provider, if any did.
	Source string
}

// HeaderSecrets returns the values of the headers that look like credentials, after any "Bearer".
func (e Endpoint) HeaderSecrets() []string {
	var secrets []string
	for header, value := range e.Headers {
		lower := strings.ToLower(header)
		if strings.Contains(lower, "auth") || strings.Contains(lower, "key") || strings.Contains(lower, "token") {
			secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	return secrets
}
