package gate

import (
	"context"

	"agentrc/agent/event"
	"agentrc/agent/hook"
)

// Prompter is a front end at which only one question is open at a time, whoever asks it.
type Prompter struct {
	ui   event.UI
	open chan struct{}
}

// NewPrompter wraps a front end. Nothing else must ask it a question.
func NewPrompter(ui event.UI) *Prompter { return &Prompter{ui: ui, open: make(chan struct{}, 1)} }

// lockPrompt waits until no other question is open. A hook's time does not run
// while it waits for the user, and starts anew with the answer.
func (p *Prompter) lockPrompt(ctx context.Context) (unlock func(), err error) {
	hook.StopTimers(ctx)
	select {
	case p.open <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	restartTimers := hook.StopTimers(ctx) // another branch of the same hook may have started them
	return func() {
		restartTimers()
		<-p.open
	}, nil
}

// WithPrompt runs ask while no other question is open.
func WithPrompt[T any](ctx context.Context, p *Prompter, ask func() (T, error)) (answer T, _ error) {
	unlock, err := p.lockPrompt(ctx)
	if err != nil {
		return answer, err
	}
	defer unlock()
	return ask()
}

// Emit implements event.UI.
func (p *Prompter) Emit(ev event.Event) { p.ui.Emit(ev) }

// Ask implements event.UI.
func (p *Prompter) Ask(ctx context.Context, question event.Question) (event.Answer, error) {
	return WithPrompt(ctx, p, func() (event.Answer, error) { return p.ui.Ask(ctx, question) })
}

// Pick implements event.UI.
func (p *Prompter) Pick(ctx context.Context, title string, items []string) (int, error) {
	picked, err := WithPrompt(ctx, p, func() (int, error) { return p.ui.Pick(ctx, title, items) })
	if err == nil {
		noteAnswer(ctx)
	}
	return picked, err
}

// Input implements event.UI.
func (p *Prompter) Input(ctx context.Context, prompt string) (string, error) {
	line, err := WithPrompt(ctx, p, func() (string, error) { return p.ui.Input(ctx, prompt) })
	if err == nil {
		noteAnswer(ctx)
	}
	return line, err
}
