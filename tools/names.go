package tools

// The built-in tools that other parts of the agent call, guard or stand in for.
const (
	ReadTool    = "read_file"
	WriteTool   = "write_file"
	EditTool    = "edit_file"
	DeleteTool  = "delete_file"
	CommandTool = "execute_command"
	ListTool    = "list_files"
	RecallTool  = "recall"
	SkillTool   = "activate_skill"
	SpawnTool   = "spawn_background"
)

// The built-in tools that shell hooks also know by name.
const (
	GrepTool      = "grep"
	TaskTool      = "task"
	FetchTool     = "web_fetch"
	WebSearchTool = "web_search"
)

// The tools through which the model reaches those that are not listed in full.
const (
	SearchTool = "tool_search"
	CallTool   = "call_tool"
)

// AskTool puts the model's question to the user.
const AskTool = "ask_user"

// HistoryTool gives back what was cleared or summarised.
const HistoryTool = "query_history"

// ScriptTool runs a script that the model wrote.
const ScriptTool = "run_lua"

// ExitPlanTool is the tool with which the model presents its plan. It always exists.
const ExitPlanTool = "exit_plan_mode"
