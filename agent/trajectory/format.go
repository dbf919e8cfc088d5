// Package trajectory reads a session's log as a document in the Agent
// Trajectory Interchange Format (ATIF), version 1.7.
package trajectory

import (
	"encoding/json"

	"agentrc/agent/event"
	"agentrc/agent/llm"
)

const schemaVersion = "ATIF-v1.7"

// Trajectory is what one agent did. Whatever ATIF has no field for goes into an extra.
type Trajectory struct {
	SchemaVersion string        `json:"schema_version"`
	SessionID     string        `json:"session_id,omitempty"`
	TrajectoryID  string        `json:"trajectory_id,omitempty"`
	Agent         program       `json:"agent"`
	Steps         []*step       `json:"steps"`
	Notes         string        `json:"notes,omitempty"`
	FinalMetrics  finalMetrics  `json:"final_metrics"`
	Subagents     []*Trajectory `json:"subagent_trajectories,omitempty"`
}

type program struct {
	Name    string           `json:"name"`
	Version string           `json:"version"`
	Model   string           `json:"model_name,omitempty"`
	Tools   []toolDefinition `json:"tool_definitions,omitempty"`
}

type toolDefinition struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

type source string

const (
	fromSystem source = "system"
	fromUser   source = "user"
	fromAgent  source = "agent"
)

type step struct {
	ID          int         `json:"step_id"`
	Timestamp   string      `json:"timestamp,omitempty"`
	Source      source      `json:"source"`
	Model       string      `json:"model_name,omitempty"`
	Message     string      `json:"message"`
	Reasoning   string      `json:"reasoning_content,omitempty"`
	Calls       []*toolCall `json:"tool_calls,omitempty"`
	Observation observation `json:"observation,omitzero"`
	Metrics     *metrics    `json:"metrics,omitempty"`
	// Requests is zero for a call that a script made.
	Requests *int      `json:"llm_call_count,omitempty"`
	Copied   bool      `json:"is_copied_context,omitempty"`
	Extra    stepExtra `json:"extra,omitzero"`
}

type stepExtra struct {
	Stop    llm.Stop      `json:"stop,omitempty"`
	Undone  bool          `json:"undone,omitempty"`
	Images  int           `json:"images,omitempty"`
	Context contextChange `json:"context_management,omitzero"`
	// Metrics are those of a request outside the conversation, since only an agent's step may have its own.
	Metrics *metrics `json:"metrics,omitempty"`
}

type contextChange struct {
	Type     string `json:"type"`
	Boundary string `json:"boundary"`
}

type toolCall struct {
	ID        string          `json:"tool_call_id"`
	Name      string          `json:"function_name"`
	Arguments json.RawMessage `json:"arguments"`
	Extra     callExtra       `json:"extra,omitzero"`
}

type callExtra struct {
	Invalid   string          `json:"invalid_arguments,omitempty"`
	Rewritten json.RawMessage `json:"rewritten_arguments,omitempty"`
	Parent    string          `json:"parent_call_id,omitempty"`
	Subject   string          `json:"subject,omitempty"`
}

type observation struct {
	Results []*result `json:"results"`
}

type result struct {
	CallID    string      `json:"source_call_id,omitempty"`
	Content   *string     `json:"content,omitempty"`
	Subagents []reference `json:"subagent_trajectory_ref,omitempty"`
	Extra     resultExtra `json:"extra,omitzero"`
}

type resultExtra struct {
	Status event.CallStatus `json:"status,omitempty"`
	Failed bool             `json:"failed,omitempty"`
	Images int              `json:"images,omitempty"`
}

type reference struct {
	TrajectoryID string `json:"trajectory_id"`
}

type metrics struct {
	Prompt     int          `json:"prompt_tokens"`
	Completion int          `json:"completion_tokens"`
	Cached     int          `json:"cached_tokens"`
	Cost       *float64     `json:"cost_usd,omitempty"`
	Extra      metricsExtra `json:"extra,omitzero"`
}

type metricsExtra struct {
	CacheWrite int `json:"cache_creation_input_tokens"`
}

type finalMetrics struct {
	Prompt     int      `json:"total_prompt_tokens"`
	Completion int      `json:"total_completion_tokens"`
	Cached     int      `json:"total_cached_tokens"`
	Cost       *float64 `json:"total_cost_usd,omitempty"`
	Steps      int      `json:"total_steps"`
}
