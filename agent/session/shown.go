package session

import (
	"slices"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/tools"
)

// views holds what the model and its scripts were shown of files.
type views struct {
	// byMessage is keyed by a message's first part. So a file counts as seen just while that message is in the
	// conversation: to forget it, drop the message or give it new parts, as an undo or a clearing does.
	byMessage map[*llm.Part]messageViews
	// byScript holds those of each running script of the model's, by the id of its call.
	byScript map[string][]tools.View
}

type messageViews struct {
	views []tools.View
	// wrote is set if the call made this content, so that the model knows it without seeing the result.
	wrote bool
}

// addViews ties views to the last message.
func (c *Conversation) addViews(shown []tools.View, wrote bool) {
	if len(shown) == 0 {
		return
	}
	if c.views.byMessage == nil {
		c.views.byMessage = map[*llm.Part]messageViews{}
	}
	c.views.byMessage[&c.Messages[len(c.Messages)-1].Parts[0]] = messageViews{shown, wrote}
}

// followScript keeps what a script's calls have seen until the script's own call ends.
func (v *views) followScript(end event.CallEnd) {
	delete(v.byScript, end.ID)
	if end.Parent == "" {
		return
	}
	if v.byScript == nil {
		v.byScript = map[string][]tools.View{}
	}
	v.byScript[end.Parent] = append(v.byScript[end.Parent], end.Result.Views...)
}

// Shown returns what the model had before it when it wrote its last reply, and what that reply's calls have
// written since. If script is the id of one of those calls, it adds what that script has read and written.
func (r *Recorder) Shown(script string) tools.Shown {
	r.mu.Lock()
	defer r.mu.Unlock()
	var shown tools.Shown
	c, answered := &r.conversation, r.conversation.Unanswered()
	for i, message := range c.Messages {
		if len(message.Parts) == 0 {
			continue
		}
		first := &message.Parts[0]
		if found := c.views.byMessage[first]; i < answered || found.wrote {
			shown.Views = append(shown.Views, found.views...)
		}
		if i < answered && first.Kind == llm.PartResult {
			shown.Results = append(shown.Results, first.Text)
		}
	}
	shown.Views = slices.Concat(shown.Views, c.views.byScript[script])
	return shown
}
