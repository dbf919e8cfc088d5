package agent

import "agentrc/agent/event"

// Status returns the session's present state.
func (a *Agent) Status() event.Status {
	ref, _ := a.providers.Settle(a.Choice()) // a subagent may have found the default model
	_, total := a.Usage()
	status := event.Status{ID: a.log.ID(), Provider: ref.Provider, Model: ref.Model, Mode: a.Mode(), Approval: a.Options().Approval, Usage: total}
	// The window may come from the catalogue, which is too slow to open on the way to the prompt.
	if conversation := a.Conversation(); conversation.Replies > 0 {
		status.Context = float64(conversation.Tokens()) / float64(a.Window())
	}
	return status
}
