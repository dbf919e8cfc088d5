package agent

import (
	"context"
	"errors"
	"fmt"

	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/tools"
)

const (
	// fullShare of the window leaves room for a reply and its results.
	fullShare = 0.8
	// Past suspectShare, a request that is refused for no known reason may be too long with the room for its reply.
	suspectShare = 0.6
	// One result may take resultShare of the window, and all those of one reply replyShare.
	resultShare, replyShare = 0.25, 0.35
	minOutputLimit          = 2_000
	// maxFutile is how many compactions in a row may leave the window full.
	maxFutile = 3
)

// sendWithinWindow sends the conversation: cleared if that pays, compacted if it still nearly
// fills the window, and again whenever the provider says that it is too long.
func (t *turn) sendWithinWindow(ctx context.Context) (llm.Response, error) {
	if err := t.clearIfWorthIt(ctx); err != nil {
		return llm.Response{}, err
	}
	var overflow error
	for {
		shortened, err := t.compactIfNeeded(ctx, overflow != nil)
		if err != nil {
			return llm.Response{}, err
		}
		if overflow != nil && !shortened {
			return llm.Response{}, t.overflowErr(overflow)
		}
		response, err := t.send(ctx, t.recorder.Conversation().Messages)
		switch {
		case llm.KindOf(err) == llm.ErrOverflow:
			t.model.Overflowed(t.recorder.Conversation().Tokens())
		case llm.KindOf(err) == llm.ErrRequest && overflow == nil && t.fills(suspectShare):
			// Not every service says why it refuses. This is only a guess, so the window stays as it is.
		default:
			return response, err
		}
		overflow = err
	}
}

// compactIfNeeded reports whether it has shortened the next request.
func (t *turn) compactIfNeeded(ctx context.Context, overflowed bool) (bool, error) {
	if !overflowed && !t.isFull() {
		t.futileCompactions = 0
		return false, nil
	}
	// The cache is about to be lost anyway, and the instructions may have been shortened.
	shortened, err := t.sections.Shorten(ctx)
	if err != nil || shortened && !t.isFull() {
		return shortened, err
	}
	// If what awaits an answer is too long by itself, summarising the rest would lose detail for nothing.
	conversation := t.recorder.Conversation()
	hopeless := t.overflows(conversation.Messages[conversation.Unanswered():])
	if t.compact == nil || !t.agent.live.Options().AutoCompact || hopeless {
		return shortened, nil
	}
	if t.futileCompactions == maxFutile {
		return false, t.overflowErr(fmt.Errorf("the context window is still full after %d compactions", maxFutile))
	}
	compacted, err := t.compact(ctx)
	if err != nil || !compacted {
		return shortened, err
	}
	t.repeats = repeats{} // what was summarised may well be read again
	t.futileCompactions++
	if !overflowed && !t.isFull() {
		t.futileCompactions = 0
	}
	return true, nil
}

func (t *turn) isFull() bool { return t.fills(fullShare) }

func (t *turn) fills(share float64) bool {
	return float64(t.recorder.Conversation().Tokens()) > share*float64(t.model.Window())
}

// overflows reports whether the user's text in messages is too long for the window.
// A compaction can summarise the rest.
func (t *turn) overflows(messages []llm.Message) bool {
	size := 0
	for _, message := range messages {
		if message.Role == llm.User && message.Parts[0].Kind == llm.PartText {
			size += session.Bytes(message)
		}
	}
	conversation := t.recorder.Conversation()
	tokens := float64(session.SetupBytes(conversation.Setup)+size) / conversation.BytesPerToken()
	return size > 0 && tokens > float64(t.model.Window())
}

// overflowErr adds to err how much of the window no compaction can free.
func (t *turn) overflowErr(err error) error {
	if failure, ok := errors.AsType[*llm.Error](err); ok && (failure.PerMinute || failure.Kind != llm.ErrOverflow) {
		return err
	}
	conversation, window := t.recorder.Conversation(), t.model.Window()
	fixed := int(float64(session.SetupBytes(conversation.Setup)) / conversation.BytesPerToken())
	if fixed <= window/2 {
		return err
	}
	return fmt.Errorf("%w: the system prompt, AGENTS.md and the tool list alone take about %d of its %d tokens; "+
		"shorten them, or use a larger context_window", err, fixed, window)
}

// fitOutputTo sets the limit on each of so many results.
func (t *turn) fitOutputTo(results int) {
	if results == 0 {
		return
	}
	share := min(resultShare, replyShare/float64(results))
	room := int64(share * float64(t.model.Window()) * t.recorder.Conversation().BytesPerToken())
	t.agent.outputLimit.Store(max(minOutputLimit, min(tools.DefaultOutputLimit, room)))
}
