package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
	"agentrc/tools"
)

const (
	// defaultWindow is assumed for a model whose context window nobody reports.
	defaultWindow = 128_000
	// smallestWindow spares a short conversation the look into the catalogue.
	smallestWindow = 2_000
	// fullShare of the window leaves room for a reply and its results.
	fullShare = 0.8
	// One result may take resultShare of the window, and all those of one reply replyShare.
	resultShare, replyShare = 0.25, 0.35
	minOutputLimit          = 2_000
	// maxFutile is how many compactions in a row may leave the window full.
	maxFutile = 3
)

// ErrNothingToCompact means that no older messages are left to summarise.
var ErrNothingToCompact = errors.New("there is nothing to compact yet")

// Window returns the context window, in tokens, of the model in use.
func (a *Agent) Window() int { return a.WindowOf("") }

// WindowOf returns that of the named model, or of the one in use if the name is empty.
func (a *Agent) WindowOf(model string) int {
	ref := a.choiceFor(model)
	window := cmp.Or(a.providers.Info(ref).ContextWindow, defaultWindow)
	if learnt, found := a.windows.Load(ref); found {
		return min(window, learnt.(int))
	}
	return window
}

func (a *Agent) choiceFor(model string) providers.ModelRef {
	if model == "" {
		return a.Choice()
	}
	return a.providers.Parse(model, a.Choice().Provider)
}

// Overflowed learns that the model in use refused a request of about so many
// tokens, which is news only if they should have fitted.
func (a *Agent) Overflowed(tokens int) {
	if tokens < a.Window() {
		a.windows.Store(a.Choice(), max(smallestWindow, tokens*3/4))
	}
}

func (a *Agent) tokens() int {
	conversation := a.Conversation()
	return conversation.Tokens()
}

func (a *Agent) isFull() bool {
	tokens := a.tokens()
	return tokens > smallestWindow && float64(tokens) > fullShare*float64(a.Window())
}

// sendWithRoom sends the conversation, compacted first if it nearly fills the
// window, and again whenever the provider says that it is too long.
func (a *Agent) sendWithRoom(ctx context.Context, t *turn) (llm.Response, error) {
	var overflow error
	for {
		if overflow == nil && !a.isFull() {
			t.futile = 0
		} else if made, err := a.makeRoom(ctx, t, overflow != nil); err != nil {
			return llm.Response{}, err
		} else if !made && overflow != nil {
			return llm.Response{}, a.crowded(overflow)
		}
		response, err := a.send(ctx, t, a.Conversation().Messages)
		if llm.KindOf(err) != llm.ErrOverflow {
			return response, err
		}
		overflow = err
		a.Overflowed(a.tokens())
	}
}

// makeRoom reports whether it has shortened the next request.
func (a *Agent) makeRoom(ctx context.Context, t *turn, overflowed bool) (bool, error) {
	// The cache is about to be lost anyway, and the instructions may have been shortened.
	refreshed, err := a.refreshSetup(ctx)
	if err != nil || refreshed && !a.isFull() || a.compact == nil || !a.Options().AutoCompact || a.cannotFit() {
		return refreshed, err
	}
	if t.futile == maxFutile {
		return false, a.crowded(fmt.Errorf("the context window is still full after %d compactions", maxFutile))
	}
	err = a.compact(ctx, a, "")
	a.repeats = repeats{} // what was summarised may well be read again
	if errors.Is(err, ErrNothingToCompact) {
		return refreshed, nil
	}
	if t.futile++; !overflowed && !a.isFull() {
		t.futile = 0
	}
	return err == nil, err
}

// cannotFit reports whether the messages that await an answer are too long whatever
// precedes them, so that summarising the rest would lose detail for nothing.
func (a *Agent) cannotFit() bool {
	conversation := a.Conversation()
	return a.overflows(conversation.Messages[conversation.Unanswered():])
}

// earlierCannotFit is cannotFit for those that earlier turns left.
func (a *Agent) earlierCannotFit() bool {
	conversation := a.Conversation()
	start := conversation.TurnStart()
	return a.overflows(conversation.Messages[min(conversation.Unanswered(), start):start])
}

// overflows does not count results, which a compaction can summarise.
func (a *Agent) overflows(messages []llm.Message) bool {
	conversation := a.Conversation()
	size := 0
	for _, message := range messages {
		if message.Role == llm.User && message.Parts[0].Kind == llm.PartText {
			size += session.Bytes(message)
		}
	}
	return size > 0 && float64(session.SetupBytes(conversation.Setup)+size)/conversation.BytesPerToken() > float64(a.Window())
}

// crowded adds to err how much of the window no compaction can free.
func (a *Agent) crowded(err error) error {
	conversation := a.Conversation()
	fixed := int(float64(session.SetupBytes(conversation.Setup)) / conversation.BytesPerToken())
	if window := a.Window(); fixed > window/2 {
		return fmt.Errorf("%w: the system prompt, AGENTS.md and the tool list alone take about %d of its %d tokens; shorten them, or use a larger context_window", err, fixed, window)
	}
	return err
}

// fitOutputTo sets the limit on each of so many results.
func (a *Agent) fitOutputTo(results int) {
	if results == 0 {
		return
	}
	env, conversation := *a.Env(), a.Conversation()
	share := min(resultShare, replyShare/float64(results))
	env.OutputLimit = max(minOutputLimit, min(tools.DefaultOutputLimit, int(share*float64(a.Window())*conversation.BytesPerToken())))
	a.env.Store(&env)
}
