package shellhook

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"agentrc/agent/hook"
	"agentrc/permissions"
	"agentrc/tools"
)

// subagentType is Claude Code's name for its own read-only subagent.
const subagentType = "Explore"

// stdin is what a script reads from stdin.
type stdin struct {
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
func (e event) concerns(input hook.Input) bool {
	switch e {
	case postToolUse:
		return !input.Result.Failed
	case postToolUseFailure:
		return input.Result.Failed
	case subagentStop:
		return input.Call.Name == tools.TaskTool
	// Shell hooks are not told of a reload: they lose no state in one,
	// and Claude Code's format has no source for it.
	case sessionStart, sessionEnd:
		var details hook.SessionDetails
		return json.Unmarshal(input.Details, &details) != nil || details.Reason != "reload"
	default:
		return true
	}
}

func describe(a Agent, e event, input hook.Input) (in stdin, err error) {
	// The folder is named after the session, and names an unsaved one too.
	folder := filepath.Dir(a.Recorder().Log().OutputDir())
	in = stdin{
		SessionID: filepath.Base(folder), TranscriptPath: filepath.Join(folder, "events.jsonl"),
		Cwd: a.Env().Dir, PermissionMode: claudeMode(a.Live().Mode()), Event: e,
	}
	switch e {
	case userPromptSubmit:
		in.Prompt = &input.Text
	case stop:
		in.StopHookActive, in.LastMessage = new(input.Repeats > 0), &input.Text
	case subagentStop:
		in.StopHookActive, in.LastMessage = new(false), &input.Result.Text
		in.AgentType, in.names = subagentType, []string{subagentType}
	case sessionStart, sessionEnd:
		err = in.describeSession(input)
	case notification:
		err = in.describeWait(input)
	default:
		err = in.describeCall(a, input)
	}
	return in, err
}

func (in *stdin) describeCall(a Agent, input hook.Input) (err error) {
	t := toolNamed(input.Call.Name)
	in.names = t.names()
	in.ToolName, in.ToolUseID = in.names[0], input.Call.ID
	env := *a.Env()
	env.ForScript = input.Call.Origin == tools.FromScript
	in.ToolInput, err = t.toClaude(&env, input.Call.Args)
	if t.isBuiltin() {
		in.Cwd = cmp.Or(in.ToolInput.text("cwd"), in.Cwd)
	}
	if input.Call.Origin == tools.FromSubagent {
		in.AgentType = subagentType
	}
	switch in.Event {
	case postToolUse:
		in.ToolResponse = t.respond(in.ToolInput, input.Result.Text)
	case postToolUseFailure:
		in.Error = &input.Result.Text
	}
	return err
}

func (in *stdin) describeSession(input hook.Input) error {
	var details hook.SessionDetails
	err := json.Unmarshal(input.Details, &details)
	in.names = []string{details.Reason}
	if details.Reason == "exit" {
		in.names = []string{"prompt_input_exit", "other", "exit"}
	}
	if in.Event == sessionStart {
		in.Source = in.names[0]
	} else {
		in.Reason = in.names[0]
	}
	return err
}

func (in *stdin) describeWait(input hook.Input) error {
	var details hook.WaitDetails
	err := json.Unmarshal(input.Details, &details)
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
