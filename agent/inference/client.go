// Package inference sends an agent's requests to its model: through the hooks, with retries and fallbacks.
package inference

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/agent/prompt"
	"agentrc/agent/session"
	"agentrc/internal/mask"
	"agentrc/tools"
)

// Client is one agent's. It is safe for concurrent use.
type Client struct {
	Providers *providers.Registry
	Config    *config.Config
	Live      *config.Live
	Hooks     *hook.Runner
	Recorder  *session.Recorder
	Secrets   *mask.Masker
	Logger    *slog.Logger
	Origin    tools.Origin
	// Windows holds, by providers.ModelRef, the tokens that an overflow has shown to be the limit.
	Windows *sync.Map
	Warmer  *Warmer

	lastEffort atomic.Pointer[string]
}

// Request is one request, and where to send it.
type Request struct {
	llm.Request
	Ref providers.ModelRef
	// Fallback names the fallback to start with, since those before it have failed earlier in the turn.
	Fallback string
	Watcher  llm.Watcher
}

// Response is the reply to a Request.
type Response struct {
	llm.Response
	// Fallback names the model that answered, if that was not the one asked for.
	Fallback string

	// model is the one that answered, and sent the request as the hooks left it.
	model llm.Model
	sent  llm.Request
	// began is when the try that succeeded began.
	began time.Time
}

// RequestFor makes a request of the agent's conversation. All that share its cache are made here.
func (c *Client) RequestFor(setup *event.Setup, messages []llm.Message) llm.Request {
	return llm.Request{
		System:   prompt.System(setup.Instructions, setup.Facts),
		Messages: messages,
		Tools:    setup.Tools,
		CacheKey: c.Recorder.Log().ID() + c.Recorder.Agent,
	}
}

// Send gets the conversation's next reply, and keeps its cache warm from then on. It does not log the reply.
func (c *Client) Send(ctx context.Context, request Request) (Response, error) {
	entry := &cached{history: request.Messages, ref: request.Ref, effort: c.Live.Options().ReasoningEffort}
	c.Warmer.Forget()
	expected := c.expect(entry.effort)
	response, err := c.send(ctx, request)
	if err == nil {
		entry.model, entry.request = response.model, response.sent
		entry.reply, entry.began = response.Response, response.began.Round(0)
		c.Warmer.keep(entry)
		c.explainMiss(expected, response)
	}
	return response, err
}

func (c *Client) send(ctx context.Context, request Request) (Response, error) {
	options := c.Live.Options()
	if options.ReasoningEffort != config.DefaultEffort {
		request.Effort = options.ReasoningEffort
	}
	request, err := c.runRequestHooks(ctx, request)
	if err != nil {
		return Response{}, err
	}
	models, err := c.open(ctx, request.Ref)
	if err != nil {
		return Response{}, err
	}
	chosen := models[0].Name()
	models = models[indexOf(models, request.Fallback):]

	c.Logger.Debug("request", "model", models[0].Name(), "messages", len(request.Messages), "tools", len(request.Tools))
	retry := llm.Retry{Attempts: options.Retries + 1, Stall: time.Duration(options.StallTimeout * float64(time.Second))}
	response := Response{sent: request.Request, began: time.Now()}
	watcher := request.Watcher
	watcher.Retry = func(wait llm.Wait) {
		response.began = time.Now().Add(wait.Delay)
		if request.Watcher.Retry != nil {
			request.Watcher.Retry(wait)
		}
		c.Recorder.Show(event.Retry{Wait: wait})
		c.observeError(ctx, wait.Err, true)
	}
	reply, err := retry.Complete(ctx, models, request.Request, watcher)
	c.Logger.Debug("response", "stop", reply.Stop, "usage", reply.Usage, "error", err)
	if err != nil {
		if ctx.Err() == nil {
			c.observeError(ctx, err, false)
		}
		return Response{}, err
	}
	if reply.Usage == (llm.Usage{}) {
		c.Recorder.Meter().MarkUncounted()
	}
	c.observeResponse(ctx, reply)
	response.Response, response.model = reply, models[indexOf(models, reply.Message.Author)]
	if reply.Message.Author != chosen {
		response.Fallback = reply.Message.Author
	}
	return response, nil
}

// indexOf finds a model by name, or else gives the first.
func indexOf(models []llm.Model, name string) int {
	return max(0, slices.IndexFunc(models, func(model llm.Model) bool { return model.Name() == name }))
}
