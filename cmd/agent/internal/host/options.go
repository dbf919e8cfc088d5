package host

import (
	"log/slog"

	"agentrc/agent/config"
	"agentrc/internal/proc"
	"agentrc/tools"
	"agentrc/tools/mcp"
)

// Options come from the command line and the environment.
type Options struct {
	// Version is the program's.
	Version string
	// Dir is the launch folder. DirGiven says that the user named it.
	Dir      string
	DirGiven bool
	Environ  []string
	Logger   *slog.Logger
	// Exit ends the run with a status, as Lua's agent.exit asks.
	Exit func(status int)

	// Layers hold the settings of the environment, then those of the flags.
	Layers           [][]config.Setting
	RCs              []string
	Trust, NoSandbox bool
	// Restricted comes with SafeMode.
	SafeMode, Restricted bool
	AllowDirs, DenyDirs  []string
	DisallowedTools      []string
	// RunHooks lets the hooks of a dry run start their commands.
	RunHooks bool
	// Servers are the MCP servers that an editor asks for.
	Servers []mcp.Server
	// Editor is set if an editor shares its buffers.
	Editor tools.Editor
	// CheckCommand, if set, says why a command cannot work with this front end.
	CheckCommand func(Line) error
	// BriefTrust: a program may answer for the user, so a yes to the project's code is not saved.
	BriefTrust bool
	// Unattended: nobody reads along, or can answer a question.
	Unattended bool

	// Worktree is nil without the flag, and empty for a name that is made up.
	Worktree *string

	Continue bool
	// Resume is nil without the flag, and empty for a picker.
	Resume     *string
	Session    string
	SessionDir string
	NoSession  bool
}

// Getenv reads one of the agent's own variables.
func (o Options) Getenv(name string) string {
	value, _ := proc.LookupEnv(o.Environ, name)
	return value
}
