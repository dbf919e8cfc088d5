package providers

import (
	"strings"

	"agentrc/agent/llm"
	"agentrc/agent/llm/sim"
)

// mainRows are picked before the user's own provider blocks.
func mainRows() []Builtin {
	return []Builtin{
		{
			Name: "openai", About: "OpenAI, with an API key", API: llm.APIResponses,
			KeyVars: []string{"OPENAI_API_KEY"}, URLVars: []string{"OPENAI_BASE_URL"},
			HeaderVars: map[string]string{
				"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project",
			},
			HeadersVar: "OPENAI_CUSTOM_HEADERS",
			BaseURL:    "https://api.openai.com/v1", DefaultModel: "gpt-6.2-sol",
			Quirks: llm.Quirks{Search: llm.HostedSearch{API: llm.APIResponses, Fee: 0.01}},
		},
		{
			Name: Codex, About: "OpenAI, with your ChatGPT plan", API: llm.APIResponses,
			KeyVars: []string{"CODEX_ACCESS_TOKEN"}, URLVars: []string{"CODEX_BASE_URL"},
			BaseURL: "https://api.openai.com/v1", DefaultModel: "gpt-6.3-astra",
		},
		{
			Name: "anthropic", About: "Claude, with an API key", API: llm.APIMessages,
			KeyVars: []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"}, URLVars: []string{"ANTHROPIC_BASE_URL"},
			TokenVar: "ANTHROPIC_AUTH_TOKEN", HeadersVar: "ANTHROPIC_CUSTOM_HEADERS",
			BaseURL: "https://api.anthropic.com", DefaultModel: "claude-opus-5-6",
			Quirks: llm.Quirks{Search: llm.HostedSearch{API: llm.APIMessages, Fee: 0.01}},
		},
		service("openrouter", "many models, with one API key", "https://openrouter.ai/api/v1", "openai/gpt-6.2-sol",
			llm.Quirks{TakesEffort: true, Bills: true, Search: llm.HostedSearch{API: llm.APIChat}}),
		{
			Name: "google", About: "Gemini, with an API key", API: llm.APIGemini,
			KeyVars: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
			URLVars: []string{"GOOGLE_BASE_URL", "GOOGLE_GEMINI_BASE_URL"},
			BaseURL: "https://generativelanguage.googleapis.com/v1beta", DefaultModel: "gemini-4-argon",
			Quirks: llm.Quirks{Search: llm.HostedSearch{API: llm.APIGemini, Fee: 0.014}},
		},
		{
			Name: Ollama, About: "local models", API: llm.APIOllama, Local: true,
			KeyVars: []string{"OLLAMA_API_KEY"}, URLVars: []string{"OLLAMA_HOST", "OLLAMA_BASE_URL"},
			BaseURL: "http://127.0.0.1:11434",
		},
		{
			Name: Custom, About: "any OpenAI-compatible server", API: llm.APIChat, Local: true,
			KeyVars: []string{"CUSTOM_API_KEY"}, URLVars: []string{"CUSTOM_BASE_URL"},
		},
		{Name: Sim, About: "an offline simulator, to look around", DefaultModel: sim.Model, Local: true},
	}
}

// furtherRows are picked last, so that a key which is set for another program takes nobody off their own server.
func furtherRows() []Builtin {
	const (
		thinkOn  = `{"thinking":{"type":"enabled"}}`
		thinkOff = `{"thinking":{"type":"disabled"}}`
	)
	return []Builtin{
		service("deepseek", "DeepSeek", "https://api.deepseek.com", "deepseek-v4-pro", llm.Quirks{
			TakesEffort: true, OutputField: "max_tokens", NeedsReasoning: true, ThinkOn: thinkOn, ThinkOff: thinkOff,
		}),
		service("xai", "Grok", "https://api.x.ai/v1", "grok-4.7", llm.Quirks{}),
		service("groq", "open models at Groq", "https://api.groq.com/openai/v1", "openai/gpt-oss-120b", llm.Quirks{
			TakesEffort: true, OutputField: "max_completion_tokens",
		}),
		service("mistral", "Mistral", "https://api.mistral.ai/v1", "mistral-medium-latest", llm.Quirks{
			TakesEffort: true, Fields: `{"stream_options":null}`,
		}),
		service("cerebras", "open models at Cerebras", "https://api.cerebras.ai/v1", "gpt-oss-120b", llm.Quirks{
			TakesEffort: true, OutputField: "max_completion_tokens",
		}),
		service("together", "open models at Together", "https://api.together.ai/v1", "moonshotai/Kimi-K3", llm.Quirks{
			TakesEffort: true, OutputField: "max_tokens",
			ThinkOn: `{"reasoning":{"enabled":true}}`, ThinkOff: `{"reasoning":{"enabled":false}}`,
		}),
		service("moonshot", "Kimi", "https://api.moonshot.ai/v1", "kimi-k3.1-pro", llm.Quirks{
			TakesEffort: true, OutputField: "max_tokens", NeedsReasoning: true, ThinkOff: thinkOff,
		}),
		service("zai", "GLM", "https://api.z.ai/api/paas/v4", "glm-5.4", llm.Quirks{
			TakesEffort: true, OutputField: "max_tokens", Fields: `{"tool_stream":true}`,
			ThinkOn: `{"thinking":{"type":"enabled","clear_thinking":false}}`, ThinkOff: thinkOff,
		}),
		{
			Name: "azure", About: "Azure OpenAI", API: llm.APIResponses,
			KeyVars:  []string{"AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "AZURE_OPENAI_AD_TOKEN"},
			TokenVar: "AZURE_OPENAI_AD_TOKEN",
			URLVars:  []string{"AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_BASE_URL", "AZURE_BASE_URL"},
			locate:   locateAzure, DefaultModel: "gpt-6.2-sol", Table: "openai",
			Quirks: llm.Quirks{KeyHeader: "Api-Key"},
		},
		{
			Name: "bedrock", About: "Claude on Amazon Bedrock, with an API key", API: llm.APIMessages,
			KeyVars: []string{"AWS_BEARER_TOKEN_BEDROCK", "BEDROCK_API_KEY"},
			URLVars: []string{"ANTHROPIC_BEDROCK_MANTLE_BASE_URL", "BEDROCK_BASE_URL"},
			locate:  locateBedrock, DefaultModel: "anthropic.claude-opus-5-5", NoList: true,
			Quirks: llm.Quirks{KeyHeader: "Authorization"},
		},
		{
			Name: Vertex, About: "Claude on Google Cloud", API: llm.APIMessages,
			KeyVars: []string{"VERTEX_ACCESS_TOKEN"}, URLVars: []string{"ANTHROPIC_VERTEX_BASE_URL", "VERTEX_BASE_URL"},
			locate: locateVertex, DefaultModel: "claude-opus-5-5", Table: "anthropic", NoList: true,
			Quirks: llm.Quirks{KeyHeader: "Authorization", Vertex: true},
		},
		server("lmstudio", "LM Studio", "http://127.0.0.1:1234/v1"),
		server("llamacpp", "llama.cpp", "http://127.0.0.1:8080/v1"),
		server("vllm", "vLLM", "http://127.0.0.1:8000/v1"),
	}
}

// service is the row of one that speaks Chat Completions, with NAME_API_KEY and NAME_BASE_URL.
func service(name, about, address, model string, quirks llm.Quirks) Builtin {
	prefix := strings.ToUpper(name)
	return Builtin{
		Name: name, About: about, API: llm.APIChat, BaseURL: address, DefaultModel: model, Quirks: quirks,
		KeyVars: []string{prefix + "_API_KEY"}, URLVars: []string{prefix + "_BASE_URL"},
	}
}

func server(name, about, address string) Builtin {
	row := service(name, about, address, "", llm.Quirks{})
	row.Local, row.Server = true, true
	return row
}
