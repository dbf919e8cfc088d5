package event

import (
	"agentrc/agent/llm"
)

// Delta is a piece of a reply as it streams. It is not stored.
type Delta struct {
	Text      string
	Reasoning bool
}

// Draft is a piece of a call's arguments as they stream. One with a Name begins a call. It is not stored.
type Draft struct {
	Name, Args string
}

// Output is a piece of a running call's output. It is not stored.
type Output struct {
	CallID, Text string
}

// Retry announces a wait before another try, and voids the deltas since the
// last reply. It is not stored.
type Retry struct {
	llm.Wait
}

// Activity says what the agent is doing apart from the conversation or, if
// empty, that it has finished that. It is not stored.
type Activity struct {
	Text string
}

// Notice tells the user something. It is not stored.
type Notice struct {
	Text    string
	Warning bool
}
