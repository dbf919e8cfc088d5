package agent

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/agent/prompt"
)

// ask sends the conversation to the model and records its reply.
func (a *Agent) ask(ctx context.Context, t *turn) (llm.Response, error) {
	err := a.settleChoice(ctx)
	if err == nil {
		err = a.fixSetup(ctx)
	}
	if err == nil {
		err = a.tellChanges(ctx)
	}
	if err != nil {
		return llm.Response{}, err
	}
	response, err := a.sendWithRoom(ctx, t)
	if t.steps == 1 && a.parent == nil && a.blamesContent(err) {
		response, err = a.recoverFrom(ctx, t, err)
	}
	if err != nil {
		return response, err
	}
	if err := a.Record(event.Reply{Response: response}); err != nil {
		return response, err
	}
	a.fitOutputTo(len(response.Message.Calls()))
	return response, nil
}

// send gets a reply to messages, and shows it as it comes.
func (a *Agent) send(ctx context.Context, t *turn, messages []llm.Message) (llm.Response, error) {
	setup := a.Conversation().Setup
	request := llm.Request{System: prompt.System(setup.Instructions, setup.Facts), Messages: messages, Tools: setup.Tools, CacheKey: a.log.ID() + a.id}
	var shown strings.Builder
	response, err := a.transmit(ctx, a.Choice(), request, &t.fallback, llm.Watcher{
		Delta: func(part llm.Part) {
			if part.Kind == llm.PartText {
				shown.WriteString(part.Text)
			}
			a.show(event.Delta{Text: part.Text, Reasoning: part.Kind == llm.PartReasoning})
		},
		Retry: func(llm.Wait) { shown.Reset() },
	})
	if err != nil && ctx.Err() != nil {
		a.keepInterrupted(shown.String())
	}
	return response, err
}

// ErrCutOff comes with the part of an Aside that there is.
var ErrCutOff = errors.New("the model's answer was cut off")

// Aside gets one completion with no tools, outside the conversation: only its
// cost is logged. An empty model means the one in use.
func (a *Agent) Aside(ctx context.Context, model, system, text string) (string, error) {
	if err := errors.Join(a.meter.admit(a.Options().MaxCost), a.settleChoice(ctx)); err != nil {
		return "", err
	}
	request := llm.Request{System: system, Messages: []llm.Message{{Role: llm.User, Parts: []llm.Part{llm.TextPart(a.mask(text))}}}}
	response, err := a.transmit(ctx, a.choiceFor(model), request, new(string), llm.Watcher{})
	if err != nil {
		return "", err
	}
	if err = a.Record(event.Spent{Usage: response.Usage}); err == nil && response.Stop != llm.StopEnd {
		err = ErrCutOff
	}
	return strings.TrimSpace(response.Message.Text()), err
}

// transmit takes a request through the hooks to the model, with retries and
// fallbacks. fallback holds the name of one that has had to stand in before.
func (a *Agent) transmit(ctx context.Context, ref providers.ModelRef, request llm.Request, fallback *string, watch llm.Watcher) (llm.Response, error) {
	options := a.Options()
	if options.ReasoningEffort != config.DefaultEffort {
		request.Effort = options.ReasoningEffort
	}
	ref, err := a.offer(ctx, ref, &request)
	if err != nil {
		return llm.Response{}, err
	}
	models, err := a.models(ctx, ref)
	if err != nil {
		return llm.Response{}, err
	}
	first := models[0].Name()
	models = models[max(0, slices.IndexFunc(models, func(model llm.Model) bool { return model.Name() == *fallback })):]
	failed := func(err error, retrying bool) {
		Observe(ctx, a, hook.ProviderError, hook.ErrorDetails{Error: err.Error(), Kind: llm.KindOf(err), Retrying: retrying})
	}

	a.logger.Debug("request", "model", models[0].Name(), "messages", len(request.Messages), "tools", len(request.Tools))
	retry := llm.Retry{Attempts: options.Retries + 1, Stall: time.Duration(options.StallTimeout * float64(time.Second))}
	response, err := retry.Complete(ctx, models, request, llm.Watcher{Delta: watch.Delta, Retry: func(wait llm.Wait) {
		if watch.Retry != nil {
			watch.Retry(wait)
		}
		a.show(event.Retry{Wait: wait})
		failed(wait.Err, true)
	}})
	a.logger.Debug("response", "stop", response.Stop, "usage", response.Usage, "error", err)
	if err != nil {
		if ctx.Err() == nil {
			failed(err, false)
		}
		return llm.Response{}, err
	}
	if response.Message.Author != first {
		*fallback = response.Message.Author
	}
	if response.Usage == (llm.Usage{}) {
		a.meter.goBlind()
	}
	Observe(ctx, a, hook.AfterResponse, detailsOfResponse(response))
	return response, nil
}

func detailsOfResponse(response llm.Response) hook.ResponseDetails {
	details := hook.ResponseDetails{Model: response.Message.Author, Text: response.Message.Text(), Calls: []string{}, Stop: response.Stop, Usage: response.Usage}
	for _, call := range response.Message.Calls() {
		details.Calls = append(details.Calls, call.Name)
	}
	return details
}

const stopInterrupted llm.Stop = "interrupted"

// keepInterrupted records what the user saw of a reply, since their next message may refer to it.
func (a *Agent) keepInterrupted(shown string) {
	if strings.TrimSpace(shown) == "" {
		return
	}
	message := llm.Message{Role: llm.Assistant, Author: a.Choice().String(), Parts: []llm.Part{llm.TextPart(shown)}}
	err := a.Record(event.Reply{Response: llm.Response{Message: message, Stop: stopInterrupted}})
	if err == nil {
		err = a.Tell("The user interrupted that reply.")
	}
	if err != nil {
		a.warn("%v", err)
	}
}
