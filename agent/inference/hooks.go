package inference

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/internal/text"
)

// runRequestHooks lets the before_request hooks change one request.
func (c *Client) runRequestHooks(ctx context.Context, request Request) (Request, error) {
	request, result := hook.Rewrite(ctx, c.Hooks, hook.BeforeRequest, request, c.describeRequest, c.rewriteRequest)
	if result.Deny {
		return request, result.AsError("the request is withheld")
	}
	return request, nil
}

func (c *Client) describeRequest(request Request) hook.Input {
	tools := append([]llm.Tool{}, request.Tools...)
	return hook.Input{Details: text.JSON(hook.RequestDetails{
		Model:    new(request.Ref.String()),
		System:   &request.System,
		Messages: &request.Messages,
		Tools:    &tools,
		Origin:   c.Origin,
	})}
}

func (c *Client) rewriteRequest(request Request, rewritten string) (Request, error) {
	var changed hook.RequestDetails
	decoder := json.NewDecoder(strings.NewReader(rewritten))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&changed); err != nil {
		return request, fmt.Errorf("the rewritten request is not like the one given: %w", err)
	}
	if changed.Model != nil {
		request.Ref = c.Providers.Parse(*changed.Model, request.Ref.Provider)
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
	return request, nil
}

func (c *Client) observeError(ctx context.Context, err error, retrying bool) {
	details := hook.ErrorDetails{Error: err.Error(), Kind: llm.KindOf(err), Retrying: retrying}
	hook.Observe(ctx, c.Hooks, hook.ProviderError, details)
}

func (c *Client) observeResponse(ctx context.Context, response llm.Response) {
	details := hook.ResponseDetails{
		Model: response.Message.Author,
		Text:  response.Message.Text(),
		Calls: []string{},
		Stop:  response.Stop,
		Usage: response.Usage,
	}
	for _, call := range response.Message.Calls() {
		details.Calls = append(details.Calls, call.Name)
	}
	hook.Observe(ctx, c.Hooks, hook.AfterResponse, details)
}
