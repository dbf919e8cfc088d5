package frontend

import (
	"context"
	"errors"
	"io"
	"os"

	"agentrc/agent/gate"
)

// Keyboard is a UI that hears single keys, and has an input of its own.
type Keyboard interface {
	// PickAction is Pick that also returns the key of the action that the user took.
	PickAction(ctx context.Context, title string, items []string, actions []Action) (index int, key string, err error)
	// SetDraft puts text into the input, on a line before whatever is there. Starting a /command drops it.
	SetDraft(text string)
}

// ErrNoTerminal is what a Lender returns if it has only plain lines.
var ErrNoTerminal = errors.New("there is no terminal to lend")

// Lender is a UI that can let a program have its terminal.
type Lender interface {
	// Lend calls run with a terminal, whose output also goes to record.
	Lend(record io.Writer, run func(terminal *os.File)) error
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
