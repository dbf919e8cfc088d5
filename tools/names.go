package tools

// The built-in tools that other parts of the agent call, guard or stand in for.
const (
	ReadTool    = "read_file"
	WriteTool   = "write_file"
	EditTool    = "edit_file"
	DeleteTool  = "delete_file"
	CommandTool = "execute_command"
	SpawnTool   = "spawn_background"
)
