package headless

import (
	"context"

	"agentrc/agent/event"
)

// Asker is the asking part of a front end.
type Asker interface {
	event.UI
	Secret(ctx context.Context, prompt string) (string, error)
}

// Ask implements frontend.UI.
func (u *UI) Ask(ctx context.Context, question event.Question) (event.Answer, error) {
	return ask(u, func(asker Asker) (event.Answer, error) { return asker.Ask(ctx, question) })
}

// Pick implements frontend.UI.
func (u *UI) Pick(ctx context.Context, title string, items []string) (int, error) {
	return ask(u, func(asker Asker) (int, error) { return asker.Pick(ctx, title, items) })
}

// Input implements frontend.UI.
func (u *UI) Input(ctx context.Context, prompt string) (string, error) {
	return ask(u, func(asker Asker) (string, error) { return asker.Input(ctx, prompt) })
}

// Secret implements frontend.UI.
func (u *UI) Secret(ctx context.Context, prompt string) (string, error) {
	return ask(u, func(asker Asker) (string, error) { return asker.Secret(ctx, prompt) })
}

// ask holds all other output back while a question is open.
func ask[T any](u *UI, question func(Asker) (T, error)) (answer T, err error) {
	if u.Asker == nil {
		return answer, event.ErrNobody
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	return question(u.Asker)
}
