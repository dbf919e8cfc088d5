package providers

import (
	"strings"

	"agentrc/agent/llm"
)

// compatiblePath is where Google speaks Chat Completions, below its own API.
const compatiblePath = "/openai"

// orCompatible turns Google's row into that of its Chat Completions endpoint, if api or address asks for it.
func (b Builtin) orCompatible(api llm.API, address string) Builtin {
	address, _, _ = strings.Cut(address, "?")
	asked := api == llm.APIChat || strings.HasSuffix(strings.TrimRight(address, "/"), compatiblePath)
	if b.API == llm.APIGemini && asked {
		b.API, b.BaseURL = llm.APIChat, b.BaseURL+compatiblePath
	}
	return b
}
