package event

import (
	"context"
	"errors"
	"strings"

	"agentrc/agent/llm"
	"agentrc/permissions"
)

// ErrNobody is what UI.Ask returns when there is no one to ask.
var ErrNobody = errors.New("nobody can be asked")

// UI is a front end. Its methods may be called from any goroutine.
type UI interface {
	// Emit shows an event. It must not wait for the user.
	Emit(Event)
	// Ask returns the key of one of the question's choices. If the user stops
	// the turn instead of answering, it ends the turn's context and returns an error.
	Ask(context.Context, Question) (Answer, error)
	// Pick returns the index of the chosen item, and Input a line. They fail as Ask does.
	Pick(ctx context.Context, title string, items []string) (int, error)
	Input(ctx context.Context, prompt string) (string, error)
}

// Question is something for the user to decide.
type Question struct {
	Title string
	// Heading, if set, is the title as a question in plain words, for a front end that shows no call beside it.
	Heading string
	// Body is what is being decided, to be shown in full.
	Body   string
	Format Format
	// Reason says why the user is asked, if that is news.
	Reason  string
	Choices []Choice
	// Parent names the call or the subagent on whose behalf it is asked, if not the main agent's.
	Parent string
	// Call is the tool call that waits for the answer, if one does.
	Call *AskingCall
	// GrantsNothing spares the user the pause that guards against an answer given unread.
	GrantsNothing bool
}

// AskingCall is a call as it stands when the user is asked about it.
type AskingCall struct {
	Call
	// Agent is as in the call's events.
	Agent string
	// Args are as any hook has rewritten them.
	Args string
	// Writes lists the files that it would write.
	Writes []string
}

// Format says what kind of text a body is.
type Format int

// The formats of a body.
const (
	Plain Format = iota
	Diff
	Markdown
)

// Choice is one possible answer. The one that refuses has the key n.
type Choice struct {
	// Key has a star after it if the choice is a wider form of another, and Scope then says what each covers.
	Key, Label, Scope string
	// Risky marks a consent that Enter alone must not give.
	Risky bool
	// Lasts marks a consent that covers later calls too.
	Lasts bool
	// TakesText lets the user add words, which come back as the answer's text.
	TakesText bool
	// Edits lets the user change the body, which comes back as the answer's text.
	Edits bool
}

// Short is the label of a choice that takes text, without the request for it.
func (c Choice) Short() string { return c.Label[:strings.IndexAny(c.Label+",", ",;")] }

// Answer is the user's choice, with any text that goes with it.
type Answer struct {
	Key, Text string
}

// Status is the state of a session, as a status line shows it.
type Status struct {
	ID       string           `json:"id"`
	Provider string           `json:"provider"`
	Model    string           `json:"model"`
	Mode     permissions.Mode `json:"mode"`
	Approval string           `json:"approval"`
	Usage    llm.Usage        `json:"usage"`
	// Context is the share of the window in use, from 0 to 1.
	Context float64 `json:"context"`
}
