package providers

import (
	"slices"
	"testing"

	"agentrc/agent/llm"
)

func TestGoogleAddresses(t *testing.T) {
	const native = "https://generativelanguage.googleapis.com/v1beta"
	for _, test := range []struct {
		block           llm.Endpoint
		variable, value string
		api             llm.API
		address         string
	}{
		{api: llm.APIGemini, address: native},
		{block: llm.Endpoint{API: llm.APIChat}, api: llm.APIChat, address: native + "/openai"},
		{block: llm.Endpoint{BaseURL: native + "/openai"}, api: llm.APIChat, address: native + "/openai"},
		{variable: "GOOGLE_BASE_URL", value: "http://proxy/v1beta/openai/", api: llm.APIChat, address: "http://proxy/v1beta/openai"},
		{variable: "GOOGLE_BASE_URL", value: "http://proxy/openai?a=b", api: llm.APIChat, address: "http://proxy/openai?a=b"},
		{variable: "GOOGLE_GEMINI_BASE_URL", value: "http://proxy", api: llm.APIGemini, address: "http://proxy"},
	} {
		env := map[string]string{"GEMINI_API_KEY": "key", test.variable: test.value}
		test.block.Name = "google"
		row := Builtins()[slices.IndexFunc(Builtins(), func(b Builtin) bool { return b.Name == "google" })]
		e := newEntry(row, Sources{Configured: []llm.Endpoint{test.block}, Getenv: func(name string) string { return env[name] }})
		if e.API != test.api || e.BaseURL != test.address || e.Key == nil {
			t.Errorf("%+v: got %s at %s, with a key: %t", test, e.API, e.BaseURL, e.Key != nil)
		}
	}
}
