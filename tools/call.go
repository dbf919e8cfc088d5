package tools

// Origin says who made a call.
type Origin string

// The origins of a call.
const (
	FromModel    Origin = "model"
	FromSubagent Origin = "subagent"
	FromUser     Origin = "user"
	FromScript   Origin = "script"
)

// Call is a request to run a tool.
type Call struct {
	ID, Name string
	// Args should be a JSON object, but may be anything that a model wrote.
	Args   string
	Origin Origin
	// Parent is the id of the call whose script makes this one.
	Parent string
	// Tool, if set, is called although the model is not offered it.
	Tool Tool

	// Wrapped: it came through call_tool.
	Wrapped bool
	// Alias is the name by which the model called it, while Args are still as the model wrote them.
	Alias string
}

// ByModel reports whether a model made the call.
func (c Call) ByModel() bool { return c.Origin == FromModel || c.Origin == FromSubagent }

// The tools through which the model reaches those that are not listed in full.
const (
	SearchTool = "tool_search"
	CallTool   = "call_tool"
)

// ScriptTool runs a script that the model wrote.
const ScriptTool = "run_lua"

// ExitPlanTool is the tool with which the model presents its plan. It always exists.
const ExitPlanTool = "exit_plan_mode"
