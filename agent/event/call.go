package event

import (
	"agentrc/agent/checkpoint"
	"agentrc/permissions"
	"agentrc/tools"
)

// Call names one tool call.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Subject is what the call acts on, for display.
	Subject string `json:"subject,omitempty"`
	// Parent is the id of the call whose script made this one.
	Parent string `json:"parent,omitempty"`
}

// CallStart is written before a call runs.
type CallStart struct {
	Call
	// Args are the arguments that run, if a hook changed the model's, or they were meant for another agent's tool.
	Args string `json:"args,omitempty"`
	// Saved holds the files that it will write, as they are now.
	Saved []checkpoint.Change `json:"saved,omitempty"`
	// Held is set if the keeper notes each of its changes beforehand, so that a kill hides none.
	Held bool `json:"held,omitempty"`
}

// CallStatus says what became of a call.
type CallStatus string

// The fates of a call.
const (
	Ran      CallStatus = "ran"
	Invalid  CallStatus = "invalid"  // no such tool, or arguments that cannot work
	Denied   CallStatus = "denied"   // by a hook, a rule or the mode
	Declined CallStatus = "declined" // by the user
	Unasked  CallStatus = "unasked"  // it needed consent, and nobody could be asked
	Skipped  CallStatus = "skipped"  // the turn ended before it
	Unknown  CallStatus = "unknown"  // the agent was killed while it ran
)

// CallEnd holds a call's result. Every call gets one.
type CallEnd struct {
	Call
	Status CallStatus `json:"fate"`
	// Judged is nil for a call that never met the hooks and the policy.
	Judged *Judged `json:"judged,omitempty"`
	// Writes lists the files that the call meant to write.
	Writes []string `json:"writes,omitempty"`
	// Stray is set if those are all new, and outside the workspace.
	Stray  permissions.Stray `json:"stray,omitempty"`
	Result tools.Result      `json:"result"`
	// QuotesUser is set if the user typed or picked an answer while the call ran, which Result may hold.
	QuotesUser bool `json:"quotes_user,omitempty"`
	// Record holds what it did to files.
	checkpoint.Record
}

// IsUnaskedEdit reports whether the call would have written a file, had anyone been there to agree.
func (c CallEnd) IsUnaskedEdit() bool { return c.Status == Unasked && len(c.Writes) > 0 }

// Judged is the gate's verdict on a call, with what a backtest needs to judge it again.
type Judged struct {
	Verdict string           `json:"verdict"`
	Mode    permissions.Mode `json:"mode"`
	Origin  string           `json:"origin"`
	// Args are as the caller gave them. Those of a model's call are in its reply instead.
	Args string `json:"args,omitempty"`
	// Dir is set if the call was made outside the session's launch folder.
	Dir string `json:"dir,omitempty"`
	// NoSandbox is set once the policy has found that there is none.
	NoSandbox bool `json:"no_sandbox,omitempty"`
	// Held is set in auto if the keeper would hear of a confined command's changes.
	Held bool `json:"held,omitempty"`
	// Uncovered says what the call was known to destroy beyond the mirror's cover.
	Uncovered string `json:"uncovered,omitempty"`
}
