package gemini

import (
	"slices"

	"agentrc/agent/llm"
	"agentrc/agent/llm/internal/wire"
)

// The finish reasons that wire.Finish leaves to us.
const (
	undeclaredCall   = "UNEXPECTED_TOOL_CALL"
	missingSignature = "MISSING_THOUGHT_SIGNATURE"
)

// ending is why a reply ended, or why its prompt was blocked.
type ending struct {
	reason, message string
	ratings         []rating
	promptBlocked   bool
}

type rating struct {
	Category string
	Blocked  bool
}

// apply sets the response's Stop and Reason, and reports whether the reply is finished.
func (e ending) apply(response *llm.Response) bool {
	switch {
	case e.promptBlocked:
		response.Stop, response.Reason = llm.StopRefusal, "the prompt was blocked for "+e.describe()
		return true
	case e.reason == undeclaredCall && len(response.Message.Calls()) > 0:
		// The call is whole, and its result tells the model which tools there are.
		return wire.Finish(response, "STOP")
	}
	finished := wire.Finish(response, e.reason)
	if response.Stop == llm.StopRefusal {
		response.Reason = e.describe()
	}
	return finished
}

func (e ending) describe() string {
	text := e.reason
	if i := slices.IndexFunc(e.ratings, func(r rating) bool { return r.Blocked }); i >= 0 {
		text += " (" + e.ratings[i].Category + ")"
	}
	if e.message != "" {
		text += ": " + e.message
	}
	return text
}
