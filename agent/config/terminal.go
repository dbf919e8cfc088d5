package config

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"agentrc/agent/event"
	"agentrc/tools"
)

// Terminal is what the user has added to the REPL. Other front ends have no use for it.
type Terminal struct {
	Keys       []*Key
	Completers []*Completer
	Renderers  []*Renderer
}

// Key is a function that a key runs.
type Key struct {
	Name, Description, Source string
	Run                       func(context.Context) error
}

// Key returns nil if that key is not bound.
func (t Terminal) Key(name string) *Key {
	if i := slices.IndexFunc(t.Keys, func(key *Key) bool { return key.Name == name }); i >= 0 {
		return t.Keys[i]
	}
	return nil
}

// Completer completes the words that start with its trigger.
type Completer struct {
	Trigger, Description, Source string
	// Run gets the word without the trigger.
	Run func(ctx context.Context, typed string) (Offers, error)
}

func (c *Completer) String() string { return fmt.Sprintf("%s: complete %q", c.Source, c.Trigger) }

// Offers are what a completer found or, in Note, why it found nothing.
type Offers struct {
	Items []Offer
	Note  string
}

// Offer is what a word could become.
type Offer struct {
	Text        string `json:"text"`
	Description string `json:"description,omitempty"`
}

// CompleterFor returns the last word of a message, and the completer with the longest trigger that starts it, if any.
func (t Terminal) CompleterFor(message string) (found *Completer, word string) {
	if strings.HasPrefix(message, "!") {
		return nil, "" // in a command, the signs are the shell's
	}
	word = message[len(strings.TrimRightFunc(message, func(r rune) bool { return !unicode.IsSpace(r) })):]
	for _, completer := range t.Completers {
		if strings.HasPrefix(word, completer.Trigger) && (found == nil || len(completer.Trigger) > len(found.Trigger)) {
			found = completer
		}
	}
	return found, word
}

// Renderer is a show_call hook.
type Renderer struct {
	Source   string
	Concerns func(tool string) bool
	// Run returns nil to leave the call to the next.
	Run func(context.Context, ShownCall) (*string, error)
}

func (r *Renderer) String() string { return r.Source + ": show_call" }

// ShownCall is a call that has ended, with all that a renderer is told.
type ShownCall struct {
	event.CallEnd
	Args    string
	Seconds float64
	Width   int
}

// RenderersOf lists those that may draw a call, in order. They get only what the main agent's model
// called and what ran, so that a refusal always shows, and none is set off by its own calls.
func (t Terminal) RenderersOf(ev event.Event) []*Renderer {
	end, ok := ev.Data.(event.CallEnd)
	byModel := ok && end.Judged != nil && end.Judged.Origin == string(tools.FromModel)
	if !byModel || end.Status != event.Ran {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.Renderers), func(r *Renderer) bool { return !r.Concerns(end.Name) })
}
