package shellhook

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"agentrc/agent"
	"agentrc/permissions"
)

// subagentType is Claude Code's name for its own read-only subagent.
const subagentType = "Explore"

// input is what a script reads from stdin.
type input struct {
	SessionID      string `json:"session_id"`
	TranscriptPath string `json:"transcript_path"`
	Cwd            string `json:"cwd"`
	PermissionMode string `json:"permission_mode"`
	Event          event  `json:"hook_event_name"`
	AgentType      string `json:"agent_type,omitempty"`

	ToolName     string          `json:"tool_name,omitempty"`
	ToolInput    arguments       `json:"tool_input,omitzero"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	ToolResponse json.RawMessage `json:"tool_response,omitempty"`
	Error        *string         `json:"error,omitempty"`

	Prompt           *string `json:"prompt,omitempty"`
	StopHookActive   *bool   `json:"stop_hook_active,omitempty"`
	LastMessage      *string `json:"last_assistant_message,omitempty"`
	Source           string  `json:"source,omitempty"`
	Reason           string  `json:"reason,omitempty"`
	Message          string  `json:"message,omitempty"`
	NotificationType string  `json:"notification_type,omitempty"`

	// names are what a matcher is tried on.
	names []string
}

// concerns tells apart the events that share after_tool_use.
func (e event) concerns(occasion agent.Occasion) bool {
	switch e {
	case postToolUse:
		return !occasion.Result.Failed
	case postToolUseFailure:
		return occasion.Result.Failed
	case subagentStop:
		return occasion.Call.Name == "task"
	// A command keeps no state that a reload would lose, and its format has no such source.
	case sessionStart, sessionEnd:
		var details agent.SessionDetails
		return json.Unmarshal(occasion.Details, &details) != nil || details.Reason != "reload"
	default:
		return true
	}
}

func describe(a *agent.Agent, e event, occasion agent.Occasion) (in input, err error) {
	// The folder is named after the session, and names an unsaved one too.
	folder := filepath.Dir(a.Log().OutputDir())
	in = input{
		SessionID: filepath.Base(folder), TranscriptPath: filepath.Join(folder, "events.jsonl"),
		Cwd: a.Env().Dir, PermissionMode: claudeMode(a.Mode()), Event: e,
	}
	switch e {
	case userPromptSubmit:
		in.Prompt = &occasion.Text
	case stop:
		in.StopHookActive, in.LastMessage = new(occasion.Repeats > 0), &occasion.Text
	case subagentStop:
		in.StopHookActive, in.LastMessage = new(false), &occasion.Result.Text
		in.AgentType, in.names = subagentType, []string{subagentType}
	case sessionStart, sessionEnd:
		err = in.describeSession(occasion)
	case notification:
		err = in.describeWait(occasion)
	default:
		err = in.describeCall(a, occasion)
	}
	return in, err
}

func (in *input) describeCall(a *agent.Agent, occasion agent.Occasion) (err error) {
	t := toolNamed(occasion.Call.Name)
	in.names = t.names()
	in.ToolName, in.ToolUseID = in.names[0], occasion.Call.ID
	env := *a.Env()
	env.ForScript = occasion.Call.Origin == agent.FromScript
	in.ToolInput, err = t.toClaude(&env, occasion.Call.Args)
	if t.isBuiltin() {
		in.Cwd = cmp.Or(in.ToolInput.text("cwd"), in.Cwd)
	}
	if occasion.Call.Origin == agent.FromSubagent {
		in.AgentType = subagentType
	}
	switch in.Event {
	case postToolUse:
		in.ToolResponse = t.respond(in.ToolInput, occasion.Result.Text)
	case postToolUseFailure:
		in.Error = &occasion.Result.Text
	}
	return err
}

func (in *input) describeSession(occasion agent.Occasion) error {
	var details agent.SessionDetails
	err := json.Unmarshal(occasion.Details, &details)
	if in.names = []string{details.Reason}; details.Reason == "exit" {
		in.names = []string{"prompt_input_exit", "other", "exit"}
	}
	if in.Event == sessionStart {
		in.Source = in.names[0]
	} else {
		in.Reason = in.names[0]
	}
	return err
}

func (in *input) describeWait(occasion agent.Occasion) error {
	var details agent.WaitDetails
	err := json.Unmarshal(occasion.Details, &details)
	in.NotificationType, in.Message = "idle_prompt", "The agent is waiting for your input"
	if details.Reason == "question" {
		in.NotificationType, in.Message = "permission_prompt", details.Text
	}
	in.names = []string{in.NotificationType}
	return err
}

func claudeMode(mode permissions.Mode) string {
	switch mode {
	case permissions.ModeAsk:
		return "default"
	case permissions.ModeEdit:
		return "acceptEdits"
	case permissions.ModeRead:
		return "plan"
	default:
		return string(mode)
	}
}
