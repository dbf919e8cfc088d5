package llm

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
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
	// ForgetKey, if set, makes Key fetch it anew. It is called when the service has refused the key.
	ForgetKey func()
	// KeyHint says how to give a key, for when the service refuses this one.
	KeyHint string
	Headers map[string]string
	// Body holds extra top-level fields for every request. An object is merged
	// into the one that it meets, and null removes a field.
	Body map[string]json.RawMessage
	// HeadersFor, if set, adds to Headers for each request.
	HeadersFor func(context.Context) (map[string]string, error)
	// BodyFor, if set, stands for Body. It is shown the request's fields, but for the conversation.
	BodyFor func(ctx context.Context, fields json.RawMessage) (map[string]json.RawMessage, error)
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

// Secrets returns what looks like a credential in the headers, after any "Bearer", and in the address.
func (e Endpoint) Secrets() []string {
	var secrets []string
	for header, value := range e.Headers {
		if namesCredential(header) {
			secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	address, err := url.Parse(e.BaseURL)
	if err != nil {
		return secrets
	}
	if password, isSet := address.User.Password(); isSet {
		secrets = append(secrets, password)
	}
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if namesCredential(name) {
			decoded, _ := url.QueryUnescape(value) // a server may quote either form
			secrets = append(secrets, value, decoded)
		}
	}
	return secrets
}

func namesCredential(name string) bool {
	name = strings.ToLower(name)
	has := func(word string) bool { return strings.Contains(name, word) }
	return name == "code" || name == "sig" || // Azure's words for a key and a signature
		slices.ContainsFunc([]string{"auth", "key", "token", "secret", "cookie", "passw", "signature"}, has)
}
