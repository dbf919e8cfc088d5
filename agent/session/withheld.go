package session

import (
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm"
)

const (
	withheldResult  = "The call ran, but the provider refused its result: it was too large, or not allowed."
	withheldMessage = "A message stood here that the provider refused: it was too large, or not allowed."
	// maxKeptNote is longer than any note on the mode or the date, which must not be lost.
	maxKeptNote = 2000
)

// Unanswered returns the index of the first message after the last reply that said anything.
func (c *Conversation) Unanswered() int {
	for i, message := range slices.Backward(c.Messages) {
		if message.Role == llm.Assistant && (len(message.Calls()) > 0 || strings.TrimSpace(message.Text()) != "") {
			return i + 1
		}
	}
	return 0
}

// TurnStart returns the index of the present turn's first message.
func (c *Conversation) TurnStart() int {
	if len(c.Turns) == 0 {
		return 0
	}
	return min(c.Turns[len(c.Turns)-1].before.messages, len(c.Messages))
}

// Without returns a copy of the messages in which a short notice replaces what is withheld.
// found is false if nothing is replaced.
func (c *Conversation) Without(withheld event.Withheld) (changed []llm.Message, found bool) {
	changed = slices.Clone(c.Messages)
	for i := c.Unanswered(); i < len(changed); i++ {
		if changed[i].Role != llm.User {
			continue
		}
		first := changed[i].Parts[0]
		isSummary := i == 0 && c.Compacted.Summary != ""
		switch {
		case first.Kind == llm.PartResult:
			first.Text, first.Failed = withheldResult, true
			changed[i].Parts = []llm.Part{first}
			found = found || !withheld.Messages
		case !withheld.Messages || i >= c.TurnStart() || isSummary || first.IsNote() && len(first.Text) <= maxKeptNote:
		default:
			changed[i].Parts = []llm.Part{llm.NotePart(withheldMessage)}
			found = true
		}
	}
	return changed, found
}
