package verify

import (
	"context"
	"slices"

	"agentrc/agent/hook"
	"agentrc/internal/paths"
	"agentrc/permissions/shell"
	"agentrc/tools"
)

func (v verifier) beforeCommit(ctx context.Context, input hook.Input) (hook.Result, error) {
	a := v.agent
	if input.Effects.Command == "" {
		return hook.Result{}, nil
	}
	// Another tool's line may run at any later time.
	later := input.Call.Name != tools.CommandTool
	dir := paths.Resolve(a.Env().Abs(input.Effects.Dir))
	line, err := shell.Parse(input.Effects.Command, dir, a.Env().Home)
	if err != nil {
		return hook.Result{}, err
	}
	commit, err := new(shell.Compiler).Compile("git commit *")
	if err != nil {
		return hook.Result{}, err
	}
	last := -1
	for i, candidate := range line.Commands {
		if commit.Catches(candidate) == shell.Yes {
			last = i
		}
	}
	if last < 0 {
		return hook.Result{}, nil
	}
	if later || slices.ContainsFunc(line.Commands[:last], mayChangeFiles) || slices.ContainsFunc(line.Paths, writesFile) {
		return hook.Result{Deny: true, Reason: "the work is verified before a commit, so run git commit by execute_command, in a line that changes no files"}, nil
	}
	failure, err := v.check(ctx)
	if failure != "" || err != nil {
		return hook.Result{Deny: failure != "", Reason: "nothing was committed, since verification failed: " + failure}, err
	}
	// Only now, since the command may have reformatted a staged file.
	mismatch, err := checkStaged(ctx, a, dir, line.Commands[:last+1])
	return hook.Result{Deny: mismatch != "", Reason: "nothing was committed, since " + mismatch}, err
}

func mayChangeFiles(c *shell.Command) bool {
	if c.Wrapped != nil {
		return false // what it wraps is listed too
	}
	switch program := c.Words[0].Text; program {
	case "cd", "cat", "echo", "printf", "pwd", "true", "set":
		return false
	default:
		return program != "git" || !slices.ContainsFunc(c.Words, func(word *shell.Word) bool {
			return slices.Contains([]string{"add", "commit", "status", "diff", "log"}, word.Text)
		})
	}
}

func writesFile(path shell.Path) bool { return path.Access.Changes() && path.Word.Text != "/dev/null" }
