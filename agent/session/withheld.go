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
	withheldReply   = "[The provider refused what I wrote here.]"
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
// found is false if that leaves out no more than the next narrower Withheld would.
func (c *Conversation) Without(withheld event.Withheld) (changed []llm.Message, found bool) {
	changed = slices.Clone(c.Messages)
	from := c.Unanswered()
	if withheld.Exchange {
		from = c.lastExchange()
		found = from < c.Unanswered()
	}
	for i := from; i < len(changed); i++ {
		message := &changed[i]
		if message.Role == llm.Assistant {
			if withheld.Exchange {
				message.Parts = withoutContent(*message)
			}
			continue
		}
		switch {
		case message.Parts[0].Kind == llm.PartResult:
			message.Parts = withheldParts(*message)
			found = found || !withheld.Messages
		case withheld.Messages && i < c.TurnStart() && !c.mustStay(i):
			message.Parts = withheldParts(*message)
			found = found || !withheld.Exchange
		}
	}
	return changed, found
}

// withholdRefused puts notices in the place of what a refusal answers. What earlier
// turns left unanswered is blamed only if taking out the rest has not helped.
func (c *Conversation) withholdRefused() {
	from := c.Unanswered()
	if !c.refused {
		from = max(from, c.TurnStart())
	}
	changed := slices.Clone(c.Messages)
	for i := from; i < len(changed); i++ {
		if changed[i].Role == llm.User && !c.mustStay(i) {
			changed[i].Parts = withheldParts(changed[i])
		}
	}
	c.replaceMessages(changed)
}

// mustStay reports whether the i-th message, which is the user's, is the summary or a brief note.
func (c *Conversation) mustStay(i int) bool {
	first := c.Messages[i].Parts[0]
	return i == 0 && c.Compacted.Summary != "" || first.IsNote() && len(first.Text) <= maxKeptNote
}

// withheldParts returns the notice for a result, or for another message of the user's.
func withheldParts(message llm.Message) []llm.Part {
	first := message.Parts[0]
	if first.Kind != llm.PartResult {
		return []llm.Part{llm.NotePart(withheldMessage)}
	}
	first.Text, first.Failed = withheldResult, true
	return []llm.Part{first}
}

// lastExchange returns where the part of the conversation begins that is most likely at fault:
// the last reply and, unless that made calls, the messages that it answered.
func (c *Conversation) lastExchange() int {
	from := c.Unanswered() - 1
	if from < 0 || len(c.Messages[from].Calls()) > 0 {
		return max(0, from)
	}
	for from > 0 && c.Messages[from-1].Role == llm.User && c.Messages[from-1].Parts[0].Kind != llm.PartResult {
		from--
	}
	return from
}

// withoutContent keeps of a reply only what its results need: that the calls were made.
func withoutContent(reply llm.Message) []llm.Part {
	parts := []llm.Part{llm.TextPart(withheldReply)}
	for _, call := range reply.Calls() {
		call.Args, call.Opaque = "{}", nil
		parts = append(parts, call)
	}
	return parts
}
