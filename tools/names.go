package tools

// The built-in tools that other parts of the agent call, guard or stand in for.
const (
	ReadTool    = "read_file"
	WriteTool   = "write_file"
	EditTool    = "edit_file"
	DeleteTool  = "delete_file"
	ListTool    = "list_files"
	CommandTool = "execute_command"
	SpawnTool   = "spawn_background"
)

// The built-in tools that shell hooks also know by name.
const (
	GrepTool      = "grep"
	TaskTool      = "task"
	FetchTool     = "web_fetch"
	WebSearchTool = "web_search"
)
