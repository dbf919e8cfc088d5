package chat

import (
	"cmp"
	"errors"

	"github.com/sashabaranov/go-openai"

	"agentrc/agent/llm"
)

// envelope returns a request's fields beside its messages, and patches for those that go-openai lacks.
//
//nolint:staticcheck // MaxTokens is deprecated at OpenAI, but most servers know no other
func (p *provider) envelope(req llm.Request) (openai.ChatCompletionRequest, []string) {
	quirks := p.client.Quirks
	if quirks.TakesEffort {
		req = req.Thinking()
	}
	envelope := openai.ChatCompletionRequest{
		Model:         req.Model,
		Tools:         p.client.Functions(req.Tools),
		StreamOptions: &openai.StreamOptions{IncludeUsage: true},
		MaxTokens:     p.client.MaxOutput,
	}
	var thinking string
	envelope.ReasoningEffort, thinking = reasoning(req, quirks)
	if quirks.OutputField != "" {
		envelope.MaxTokens = cmp.Or(p.client.MaxOutput, req.OutputRoom())
	}
	deprecated := errors.Is(openai.NewReasoningValidator().Validate(envelope), openai.ErrReasoningModelMaxTokensDeprecated)
	if deprecated || quirks.OutputField == "max_completion_tokens" {
		envelope.MaxTokens, envelope.MaxCompletionTokens = 0, envelope.MaxTokens
	}
	return envelope, []string{quirks.Fields, thinking}
}

// reasoning returns reasoning_effort, and the service's own switch. Either may be empty.
func reasoning(req llm.Request, quirks llm.Quirks) (effort, patch string) {
	if req.Effort == "" || req.Known().NoReasoning {
		return "", ""
	}
	// Some models cannot be told not to think.
	off := req.Effort == "none" && llm.NearestEffort("none", req.Known().Efforts...) == "none"
	if off && quirks.ThinkOff != "" {
		return "", quirks.ThinkOff
	}
	return req.FittedEffort(), quirks.ThinkOn
}
