package inference

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
)

const (
	asideOpen = "<agent-aside>This is a pause in the work. Call no tool, since none will run: answer in text.\n"
	// asideBridge keeps an aside from being joined to the results or the message before it.
	asideBridge = "(I pause here.)"
	// asideShare of the window may be taken by an aside's request. The rest is for its answer.
	asideShare = 0.88
)

// ErrCutOff comes with as much of a completion as there is.
var ErrCutOff = errors.New("the model's answer was cut off")

// ErrNoAside means that the question must be put in another way, which Complete can do.
var ErrNoAside = errors.New("the question cannot be added to the conversation")

// Aside asks a question after messages, which begin the conversation, and logs only the cost. The request keeps
// the system prompt and the tools, and does not bar calls: any of that would lose the provider's cache.
func (c *Client) Aside(
	ctx context.Context, purpose event.Purpose, messages []llm.Message, question string,
) (string, error) {
	conversation := c.Recorder.Conversation()
	if conversation.Answered == nil || len(messages) == 0 {
		return "", ErrNoAside
	}
	messages = withAside(messages, c.Secrets.Mask(question))
	size := session.SetupBytes(conversation.Answered) + session.Bytes(messages...)
	if float64(size)/conversation.BytesPerToken() > asideShare*float64(c.Window()) {
		return "", ErrNoAside
	}
	response, err := c.spend(ctx, purpose, "", c.RequestFor(conversation.Answered, messages))
	kind := llm.KindOf(err)
	switch {
	case kind == llm.ErrOverflow, kind == llm.ErrRequest:
		return "", ErrNoAside
	case err != nil:
		return "", err
	case len(response.Message.Calls()) > 0, response.CutCall: // it went on with the work, so any text is a preamble
		return "", ErrNoAside
	default:
		return answerIn(response)
	}
}

func withAside(messages []llm.Message, question string) []llm.Message {
	messages = slices.Clip(messages)
	last := messages[len(messages)-1]
	isEmpty := strings.TrimSpace(last.Text()) == "" // such a reply is not sent
	if last.Role == llm.User || len(last.Calls()) > 0 || isEmpty {
		messages = append(messages, llm.Message{Role: llm.Assistant, Parts: []llm.Part{llm.TextPart(asideBridge)}})
	}
	return append(messages, userMessage(asideOpen+question+"</agent-aside>"))
}

// Complete gets one completion with no tools and no conversation, and logs only its cost.
// An empty model means the one in use.
func (c *Client) Complete(ctx context.Context, purpose event.Purpose, model, system, text string) (string, error) {
	request := llm.Request{System: system, Messages: []llm.Message{userMessage(c.Secrets.Mask(text))}}
	response, err := c.spend(ctx, purpose, model, request)
	if err != nil {
		return "", err
	}
	return answerIn(response)
}

// spend makes a request outside the conversation.
func (c *Client) spend(
	ctx context.Context, purpose event.Purpose, model string, request llm.Request,
) (llm.Response, error) {
	if err := c.Recorder.Meter().Check(c.Live.Options().MaxCost); err != nil {
		return llm.Response{}, err
	}
	if err := c.ResolveModel(ctx); err != nil {
		return llm.Response{}, err
	}
	response, err := c.send(ctx, Request{Request: request, Ref: c.Parse(model)})
	if err != nil {
		return llm.Response{}, err
	}
	spent := event.Spent{Usage: response.Usage, Author: response.Message.Author, Purpose: purpose}
	return response.Response, c.Recorder.Record(spent)
}

func answerIn(response llm.Response) (string, error) {
	answer := strings.TrimSpace(response.Message.Text())
	switch response.Stop {
	case llm.StopEnd:
		return answer, nil
	case llm.StopRefusal:
		return "", response.Refusal()
	default:
		return answer, ErrCutOff
	}
}

func userMessage(text string) llm.Message {
	return llm.Message{Role: llm.User, Parts: []llm.Part{llm.TextPart(text)}}
}
