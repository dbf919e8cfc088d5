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
	kind := llm.KindOf(err)
	return kind == llm.ErrRequest || kind == llm.ErrRefused || kind == llm.ErrOverflow
}

// blamesContent adds the gateways that answer an oversized request with a rate limit or a broken connection.
func (t *turn) blamesContent(err error) bool {
	if llm.KindOf(err) != llm.ErrTransient {
		return refusesContent(err)
	}
	conversation := t.recorder.Conversation()
	start := conversation.TurnStart()
	return t.overflows(conversation.Messages[min(conversation.Unanswered(), start):start])
}

// recoverFrom keeps content that the provider refuses from staying in every later request. It acts when a
// turn's first request was refused. It tries without more and more of what earlier turns left: the last
// results, the unanswered messages, the last exchange. Failing that, it takes the new message back.
func (t *turn) recoverFrom(ctx context.Context, refusal error) (llm.Response, error) {
	conversation := t.recorder.Conversation()
	attempts := []event.Withheld{{}, {Messages: true}}
	// One exchange more or less does not cure an overflow, which is a matter for compaction.
	// One that ended well is suspected only once a message has been taken back in vain.
	if refusesContent(refusal) && llm.KindOf(refusal) != llm.ErrOverflow && conversation.Unsettled {
		attempts = append(attempts, event.Withheld{Messages: true, Exchange: true})
	}
	for _, withheld := range attempts {
		messages, found := conversation.Without(withheld)
		if !found {
			continue
		}
		t.recorder.Warnf("%v; trying without %s", refusal, withheld.What())
		response, err := t.send(ctx, messages)
		if err == nil {
			return response, t.recorder.Record(withheld)
		}
		if !t.blamesContent(err) {
			return response, err
		}
		refusal = err
	}
	if !refusesContent(refusal) {
		return llm.Response{}, refusal
	}
	return llm.Response{}, t.withdraw(refusal)
}

// refused ends a turn whose reply is a refusal. What was refused must go, or it would get each later
// message refused too: the user's message is taken back, and the conversation itself withholds anything later.
func (t *turn) refused(reply llm.Response) *Outcome {
	err := reply.Refusal()
	if t.steps == 1 && t.isMain() {
		err = t.withdraw(err)
	} else if t.isMain() {
		err = fmt.Errorf("%w (what it was last sent was taken out of the conversation)", err)
	}
	return t.end(event.Refused, err)
}

// withdraw takes the turn's message out of the conversation, and returns refusal with word of that.
func (t *turn) withdraw(refusal error) error {
	if len(checkpoint.Net(t.recorder.TurnChanges().Changes)) > 0 {
		return refusal
	}
	turns := t.recorder.Conversation().Turns
	if last := turns[len(turns)-1]; !last.Automatic {
		t.withdrawn = last.Prompt
	}
	if err := t.recorder.Record(event.Undone{Turns: 1}); err != nil {
		return err
	}
	return fmt.Errorf("%w (your message was taken out of the conversation)", refusal)
}
