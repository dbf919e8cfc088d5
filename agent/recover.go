package agent

import (
	"context"
	"fmt"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/llm"
)

// refusesContent reports whether sending the same conversation again would fail again.
func refusesContent(err error) bool {
	return llm.KindOf(err) == llm.ErrRequest || llm.KindOf(err) == llm.ErrOverflow
}

// blamesContent adds the gateways that answer an oversized request with a rate limit or a broken connection.
func (a *Agent) blamesContent(err error) bool {
	return refusesContent(err) || llm.KindOf(err) == llm.ErrTransient && a.earlierCannotFit()
}

// recoverFrom keeps content that the provider refuses from staying in every later request. It acts when
// a turn's first request was refused. It tries without what earlier turns left unanswered: the
// results, then the messages too. Failing that, it takes the new message back.
func (a *Agent) recoverFrom(ctx context.Context, t *turn, refusal error) (llm.Response, error) {
	conversation := a.Conversation()
	for _, withheld := range []event.Withheld{{}, {Messages: true}} {
		messages, found := conversation.Without(withheld)
		if !found {
			continue
		}
		a.warn("%v; trying without %s", refusal, withheld.What())
		response, err := a.send(ctx, t, messages)
		if err == nil {
			return response, a.Record(withheld)
		}
		if !a.blamesContent(err) {
			return response, err
		}
		refusal = err
	}
	if !refusesContent(refusal) {
		return llm.Response{}, refusal
	}
	return llm.Response{}, a.withdraw(t, refusal)
}

// withdraw takes the turn's message out of the conversation, and returns refusal with word of that.
func (a *Agent) withdraw(t *turn, refusal error) error {
	if len(checkpoint.Net(a.TurnChanges().Changes)) > 0 {
		return refusal
	}
	turns := a.Conversation().Turns
	if last := turns[len(turns)-1]; !last.Automatic {
		t.withdrawn = last.Prompt
	}
	if err := a.Record(event.Undone{Turns: 1}); err != nil {
		return err
	}
	return fmt.Errorf("%w (your message was taken out of the conversation)", refusal)
}
