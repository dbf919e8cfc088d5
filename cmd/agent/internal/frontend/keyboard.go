package frontend

import (
	"context"

	"agentrc/agent/gate"
)

// Keyboard is a UI that hears single keys, and has an input of its own.
type Keyboard interface {
	// PickAction is Pick that also returns the key of the action that the user took.
	PickAction(ctx context.Context, title string, items []string, actions []Action) (index int, key string, err error)
	// SetDraft puts text into the input, on a line before whatever is there. Starting a /command drops it.
	SetDraft(text string)
}

// Action is something to do with a picked item. Its key is one letter, or empty for Enter.
type Action struct{ Key, Label string }

// PickAction implements Keyboard. Without one, the action is always that of Enter.
func (u *User) PickAction(
	ctx context.Context, title string, items []string, actions []Action,
) (index int, key string, err error) {
	keyboard, ok := u.UI.(Keyboard)
	if !ok {
		index, err = u.Pick(ctx, title, items)
		return index, "", err
	}
	index, err = gate.WithPrompt(ctx, u.Prompter, func() (picked int, err error) {
		picked, key, err = keyboard.PickAction(ctx, title, items, actions)
		return picked, err
	})
	return index, key, err
}

// SetDraft implements Keyboard. Without one, it does nothing.
func (u *User) SetDraft(text string) {
	if keyboard, ok := u.UI.(Keyboard); ok {
		keyboard.SetDraft(text)
	}
}
