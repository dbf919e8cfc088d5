// Package frontend says what a front end offers, and has the means to talk to its user.
package frontend

import (
	"context"

	"agentrc/agent/event"
	"agentrc/agent/gate"
)

// UI is what a front end offers. Where there is nobody to ask, each method
// that asks returns event.ErrNobody; if the user backs out, context.Canceled.
type UI interface {
	event.UI
	// Print shows a command's own output.
	Print(text string)
	// PrintDiff shows a unified diff as a command's output.
	PrintDiff(diff string)
	// PrintAnswer shows Markdown from the model as a command's output.
	PrintAnswer(text string)
	// Width is how many cells a line may have, or zero for any number.
	Width() int
	Secret(ctx context.Context, prompt string) (string, error)
	// Replay shows how a resumed session ended.
	Replay(past []event.Event)
}

// Console is a UI that can show a program's output as a terminal would.
type Console interface {
	// PrintOutput is Print for lines that are not prose, and are not wrapped as such.
	PrintOutput(lines string)
	// ShowUnfinished shows the line that is still being written, in place of the previous unfinished one.
	ShowUnfinished(line string)
}

// Clipboard is a UI that can copy text.
type Clipboard interface {
	// Copy reports whether the text is known to have arrived.
	Copy(ctx context.Context, text string) (sure bool, err error)
}

// User is whoever is at a front end. Only one question is put to them at a time.
type User struct {
	UI
	event.Notifier
	Prompter *gate.Prompter
	capture  *capture
}

// NewUser wraps a front end.
func NewUser(ui UI) *User {
	u := &User{UI: ui, Prompter: gate.NewPrompter(ui)}
	u.Notifier = event.Notifier{UI: u}
	return u
}

// Ask implements UI.
func (u *User) Ask(ctx context.Context, question event.Question) (event.Answer, error) {
	return u.Prompter.Ask(ctx, question)
}

// Pick implements UI.
func (u *User) Pick(ctx context.Context, title string, items []string) (int, error) {
	return u.Prompter.Pick(ctx, title, items)
}

// Input implements UI.
func (u *User) Input(ctx context.Context, prompt string) (string, error) {
	return u.Prompter.Input(ctx, prompt)
}

// Secret implements UI.
func (u *User) Secret(ctx context.Context, prompt string) (string, error) {
	return gate.WithPrompt(ctx, u.Prompter, func() (string, error) { return u.UI.Secret(ctx, prompt) })
}
