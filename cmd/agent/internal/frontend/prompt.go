package frontend

import "errors"

// ErrNoPrompt is why Lua cannot reach the input or the status.
var ErrNoPrompt = errors.New("only the REPL has an input and a status, and not on a plain terminal")

// Prompt is a UI whose input and status the user's Lua may change.
type Prompt interface {
	Draft() (string, error)
	ReplaceDraft(text string) error
	SetStatus(name, text string) error
	// ClearStatuses comes when the Lua that has set them, or its session, has ended.
	ClearStatuses()
}

// Prompt returns the front end's or, if it has none, one that says so.
func (u *User) Prompt() Prompt {
	if prompt, ok := u.UI.(Prompt); ok {
		return prompt
	}
	return noPrompt{}
}

type noPrompt struct{}

func (noPrompt) Draft() (string, error)      { return "", ErrNoPrompt }
func (noPrompt) ReplaceDraft(string) error   { return ErrNoPrompt }
func (noPrompt) SetStatus(_, _ string) error { return ErrNoPrompt }
func (noPrompt) ClearStatuses()              {}
