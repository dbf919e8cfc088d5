package shellhook

import (
	"slices"
	"time"

	"agentrc/agent/hook"
)

// event is a point at which Claude Code runs hooks, by its name there.
type event string

const (
	preToolUse         event = "PreToolUse"
	permissionRequest  event = "PermissionRequest"
	postToolUse        event = "PostToolUse"
	postToolUseFailure event = "PostToolUseFailure"
	subagentStop       event = "SubagentStop"
	userPromptSubmit   event = "UserPromptSubmit"
	stop               event = "Stop"
	sessionStart       event = "SessionStart"
	sessionEnd         event = "SessionEnd"
	notification       event = "Notification"
)

// agentEvent returns the agent's event, or "" if it has none that corresponds.
func (e event) agentEvent() hook.Event {
	switch e {
	case preToolUse:
		return hook.BeforeToolUse
	case permissionRequest:
		return hook.PermissionRequest
	case postToolUse, postToolUseFailure, subagentStop:
		return hook.AfterToolUse
	case userPromptSubmit:
		return hook.UserPromptSubmit
	case stop:
		return hook.BeforeStop
	case sessionStart:
		return hook.SessionStart
	case sessionEnd:
		return hook.SessionEnd
	case notification:
		return hook.NeedsInput
	default:
		return ""
	}
}

// guardingEvents lists the events whose hooks can stop something that this agent does.
func guardingEvents() []string {
	return []string{
		"PreToolUse", "PermissionRequest", "UserPromptSubmit", "Stop", "SubagentStop",
		"UserPromptExpansion", "PostToolBatch", "ConfigChange", "PreModelSwitch",
	}
}

func allEvents() []string {
	return append(guardingEvents(),
		// Hooks of these events cannot block anything.
		"PostToolUse", "PostToolUseFailure", "SessionStart", "SessionEnd", "Notification", "Setup", "StopFailure",
		"PermissionDenied", "SubagentStart", "CwdChanged", "DirectoryAdded", "FileChanged", "PostCompact",
		"PostModelSwitch", "InstructionsLoaded", "MessageDisplay",
		// Hooks of these events can block, but only actions that this agent does not have.
		"PreCompact", "TeammateIdle", "TaskCreated", "TaskCompleted", "Elicitation", "ElicitationResult",
		"WorktreeCreate", "WorktreeRemove",
	)
}

func (e event) guards() bool { return slices.Contains(guardingEvents(), string(e)) }

func (e event) isAboutTool() bool {
	return e == preToolUse || e == permissionRequest || e == postToolUse || e == postToolUseFailure
}

// defaultTimeout is Claude Code's, which scripts that run a test suite count on.
func (e event) defaultTimeout() time.Duration {
	switch e {
	case userPromptSubmit:
		return 30 * time.Second
	case sessionEnd:
		return 1500 * time.Millisecond
	default:
		return 10 * time.Minute
	}
}
