package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/internal/text"
)

// offer lets the before_request hooks change one request, and returns the model to send it to.
func (a *Agent) offer(ctx context.Context, ref providers.ModelRef, request *llm.Request) (providers.ModelRef, error) {
	if !a.hasHooks(hook.BeforeRequest) {
		return ref, nil
	}
	describe := func() json.RawMessage {
		tools := append([]llm.Tool{}, request.Tools...)
		return text.JSON(hook.RequestDetails{Model: new(ref.String()), System: &request.System, Messages: &request.Messages, Tools: &tools, Origin: a.origin()})
	}
	input := hook.Input{Event: hook.BeforeRequest, Details: describe()}
	hookResult := a.consult(ctx, &input, func(rewritten string) error {
		var changed hook.RequestDetails
		decoder := json.NewDecoder(strings.NewReader(rewritten))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&changed); err != nil {
			return fmt.Errorf("the rewritten request is not like the one given: %w", err)
		}
		if changed.Model != nil {
			ref = a.providers.Parse(*changed.Model, ref.Provider)
		}
		if changed.System != nil {
			request.System = *changed.System
		}
		if changed.Messages != nil {
			request.Messages = *changed.Messages
		}
		if changed.Tools != nil {
			request.Tools = *changed.Tools
		}
		input.Details = describe()
		return nil
	})
	if hookResult.Deny {
		return ref, hookResult.AsError("the request is withheld")
	}
	return ref, nil
}

// OfferCompaction lets the before_compact hooks see the messages that are about
// to be summarised, and returns the summary if one supplies it.
func (a *Agent) OfferCompaction(ctx context.Context, messages []llm.Message, focus string) (summary string, err error) {
	if !a.hasHooks(hook.BeforeCompact) {
		return "", nil
	}
	if previous := a.Conversation(); previous.Compacted.Summary != "" {
		messages = append(previous.Messages[:1:1], messages...)
	}
	hookResult := a.consult(ctx, &hook.Input{Event: hook.BeforeCompact, Text: focus, Details: text.JSON(hook.Shown(messages))}, func(text string) error {
		summary = a.mask(text)
		return nil
	})
	if hookResult.Deny {
		return "", hookResult.AsError("it is withheld")
	}
	return summary, nil
}
