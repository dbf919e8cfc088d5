package verify

import (
	"context"
	"slices"

	"agentrc/agent/hook"
	"agentrc/internal/paths"
	"agentrc/permissions/shell"
	"agentrc/tools"
)

// beforeCommit denies a command line that commits, unless the work passes the check.
func (v verifier) beforeCommit(ctx context.Context, input hook.Input) (hook.Result, error) {
	if input.Effects.Command == "" {
		return hook.Result{}, nil
	}
	env := v.agent.Env()
	dir := paths.Resolve(env.Abs(input.Effects.Dir))
	line, err := shell.Parse(input.Effects.Command, dir, env.Home)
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
	// Another tool, such as one that starts a background task, may run its line at any later time.
	mayRunLater := input.Call.Name != tools.CommandTool
	changesFiles := slices.ContainsFunc(line.Commands[:last], mayChangeFiles) ||
		slices.ContainsFunc(line.Paths, writesFile)
	if mayRunLater || changesFiles {
		const reason = "the work is verified before a commit, so run git commit by " + tools.CommandTool +
			", in a line that changes no files"
		return hook.Result{Deny: true, Reason: reason}, nil
	}
	failure, err := v.check(ctx)
	if failure != "" || err != nil {
		reason := "nothing was committed, since verification failed: " + failure
		return hook.Result{Deny: failure != "", Reason: reason}, err
	}
	// Only now, since the command may have reformatted a staged file.
	mismatch, err := checkStaged(ctx, v.agent, dir, line.Commands[:last+1])
	return hook.Result{Deny: mismatch != "", Reason: "nothing was committed, since " + mismatch}, err
}

func mayChangeFiles(c *shell.Command) bool {
	if c.Wrapped != nil {
		return false // what it wraps is listed too
	}
	switch c.Words[0].Text {
	case "cd", "cat", "echo", "printf", "pwd", "true", "set":
		return false
	case "git":
		return !slices.ContainsFunc(c.Words, func(word *shell.Word) bool {
			return slices.Contains([]string{"add", "commit", "status", "diff", "log"}, word.Text)
		})
	default:
		return true
	}
}

func writesFile(path shell.Path) bool { return path.Access.Changes() && path.Word.Text != "/dev/null" }
