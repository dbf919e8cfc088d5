package session

import (
	"slices"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/tools"
)

// Step is a reply that made calls, with their results.
type Step struct {
	// From and To bound it in Messages. A note that came before a result lies within.
	From, To int
	// Messages holds the reply and the results.
	Messages []llm.Message
}

// protected is a result that a clearing must leave.
type protected struct {
	// part is the result's first, by which its message is known.
	part *llm.Part
	// fromUser is set if it holds the user's words. Otherwise it is safe just while one of pins is in force.
	fromUser bool
	pins     topics
}

// quotesUser reports whether a result may hold words of the user's.
func quotesUser(end event.CallEnd) bool {
	asks := end.Name == tools.ExitPlanTool || end.Name == tools.AskTool
	return asks || end.QuotesUser || end.Status == event.Declined
}

// protectLast keeps the last message from being cleared, if either argument gives a reason.
func (c *Conversation) protectLast(fromUser bool, pins topics) {
	if fromUser || len(pins) > 0 {
		part := &c.Messages[len(c.Messages)-1].Parts[0]
		c.clearing.protected = append(c.clearing.protected, protected{part, fromUser, pins})
	}
}

// protectedParts returns the first part of each result that must stay.
func (c *Conversation) protectedParts() map[*llm.Part]bool {
	parts := map[*llm.Part]bool{}
	for _, result := range c.clearing.protected {
		stays := result.fromUser
		for topic, text := range result.pins {
			stays = stays || text != "" && c.pins[topic] == text
		}
		parts[result.part] = stays
	}
	return parts
}

// Clearable returns the steps within Messages[from:to] that a clearing may take.
func (c *Conversation) Clearable(from, to int) (steps []Step) {
	protected := c.protectedParts()
	isProtected := func(message llm.Message) bool { return protected[&message.Parts[0]] }
	for i := from; i < to; i++ {
		step, found := c.stepAt(i)
		if found && step.To <= to && !slices.ContainsFunc(step.Messages, isProtected) {
			steps = append(steps, step)
		}
	}
	return steps
}

// stepAt returns the step that begins at a message, if one does, a reply has followed it, and no turn begins within it.
func (c *Conversation) stepAt(from int) (Step, bool) {
	if c.Messages[from].Role != llm.Assistant || len(c.Messages[from].Calls()) == 0 {
		return Step{}, false
	}
	step := Step{From: from, To: from + 1, Messages: []llm.Message{c.Messages[from]}}
	for i := from + 1; i < len(c.Messages); i++ {
		message := c.Messages[i]
		if message.Role == llm.Assistant {
			return step, !c.turnBeginsIn(from+1, step.To)
		}
		if message.Parts[0].Kind == llm.PartResult {
			step.To, step.Messages = i+1, append(step.Messages, message)
		}
	}
	return Step{}, false
}

// turnBeginsIn reports whether an undo could cut the conversation before one of Messages[from:to].
func (c *Conversation) turnBeginsIn(from, to int) bool {
	for _, turn := range slices.Backward(c.Turns) {
		if turn.before.messages < to {
			return turn.before.messages >= from
		}
	}
	return false
}

// Results returns each call's result, in the order of the calls. One that has none gets an empty message.
func (s Step) Results() []llm.Message {
	left := slices.Clone(s.Messages[1:])
	calls := s.Messages[0].Calls()
	results := make([]llm.Message, len(calls))
	for i, call := range calls {
		at := slices.IndexFunc(left, func(result llm.Message) bool { return result.Parts[0].ID == call.ID })
		if at >= 0 {
			results[i] = left[at]
			left = slices.Delete(left, at, at+1)
		}
	}
	return results
}
