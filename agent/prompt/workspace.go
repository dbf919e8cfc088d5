package prompt

import (
	"context"
	"strings"

	"agentrc/internal/gitdir"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

// Branch names the git branch. It reads HEAD itself, since it is asked at every turn.
func Branch(dirs paths.Dirs) string {
	if branch := gitdir.Branch(dirs.Workspace); branch != "" {
		return "Git branch: " + branch + "."
	}
	return ""
}

// Identity names who commits in the workspace, as git itself works that out.
func Identity(ctx context.Context, dirs paths.Dirs, launcher *proc.Launcher) string {
	if !dirs.InRepository() {
		return ""
	}
	git := proc.Git(dirs.Workspace, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
	output, _ := launcher.Command(ctx, git).Output() // with no identity there is none to state
	if name, _, found := strings.Cut(string(output), ">"); found {
		return "Git identity: " + name + ">."
	}
	return ""
}
