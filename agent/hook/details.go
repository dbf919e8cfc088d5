package hook

import (
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/tools"
)

// SessionDetails is what session_start and session_end hooks get.
type SessionDetails struct {
	ID string `json:"id"`
	// Reason is resume, clear or reload; or else startup at the start, and exit at the end.
	Reason string `json:"reason"`
}

// TurnDetails is what turn_end hooks get.
type TurnDetails struct {
	Stop    event.Stop `json:"stop"`
	Answer  string     `json:"answer"`
	Error   string     `json:"error,omitempty"`
	Steps   int        `json:"steps"`
	Changed []string   `json:"changed"`
	Usage   llm.Usage  `json:"usage"`
}

// ResponseDetails is what after_response hooks get.
type ResponseDetails struct {
	Model string    `json:"model"`
	Text  string    `json:"text"`
	Calls []string  `json:"calls"`
	Stop  llm.Stop  `json:"stop"`
	Usage llm.Usage `json:"usage"`
}

// ErrorDetails is what provider_error hooks get.
type ErrorDetails struct {
	Error    string        `json:"error"`
	Kind     llm.ErrorKind `json:"kind"`
	Retrying bool          `json:"retrying"`
}

// WaitDetails is what needs_input hooks get.
type WaitDetails struct {
	// Reason is question or turn_end.
	Reason string `json:"reason"`
	Text   string `json:"text"`
}

// RequestDetails is what before_request hooks get. A rewrite changes only the fields that it has.
type RequestDetails struct {
	Model    *string        `json:"model"`
	System   *string        `json:"system"`
	Messages *[]llm.Message `json:"messages"`
	Tools    *[]llm.Tool    `json:"tools"`
	Origin   tools.Origin   `json:"origin"`
}

// ShownMessage is a message as Lua sees it.
type ShownMessage struct {
	llm.Message
	Text string `json:"text"`
}

// Shown puts messages into that form.
func Shown(messages []llm.Message) []ShownMessage {
	shown := make([]ShownMessage, len(messages))
	for i, message := range messages {
		shown[i] = ShownMessage{message, message.Text()}
	}
	return shown
}
