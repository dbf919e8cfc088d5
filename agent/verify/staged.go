package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"agentrc/agent/undo"
	"agentrc/internal/proc"
	"agentrc/permissions"
	"agentrc/permissions/shell"
	"agentrc/tools"
)

const statusTimeout = time.Minute

// checkStaged makes sure that the commands would commit each file as it is in the working
// copy, which is what was verified. It returns what is wrong, or "".
func checkStaged(ctx context.Context, a Agent, dir string, commands []*shell.Command) (string, error) {
	// It goes through the gate since git may run the repository's filters, which belong in the sandbox.
	result, err := a.Gate().RunTrusted(ctx, CallName, tools.Action{
		Effects: permissions.Effects{Command: "git status"},
		Subject: "what is staged",
		Run: func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
			launch := a.Env().Launcher.Run
			if execCtx.Sandbox != nil {
				launch = execCtx.Sandbox
			}
			stale, err := staleAtCommit(ctx, launch, gitCalls(commands, dir, a.Env().Home))
			if err != nil || len(stale) == 0 {
				return tools.Result{}, err
			}
			return tools.Failure("what is staged differs from the working copy that was verified: " +
				undo.ListPaths(a, stale) + ". Stage these again with git add, or unstage them, and then commit."), nil
		},
	})
	err = cmp.Or(err, ctx.Err())
	if err != nil || !result.Failed {
		return "", err
	}
	return result.Text, nil
}

type launcher = func(context.Context, proc.Job) (proc.Exit, error)

func staleAtCommit(ctx context.Context, launch launcher, calls []gitCall) ([]string, error) {
	restaged := map[string]bool{}
	for _, call := range calls {
		if call.restages() {
			untracked := call.verb == "add" && !call.has("u", "update")
			fresh, err := staleFiles(ctx, launch, call.where, untracked, call.paths)
			if err != nil {
				return nil, err
			}
			maps.Copy(restaged, fresh)
		}
		if call.commitsIndex() {
			stale, err := staleFiles(ctx, launch, call.where, true, nil)
			maps.DeleteFunc(stale, func(name string, _ bool) bool { return restaged[name] })
			if err != nil || len(stale) > 0 {
				return slices.Sorted(maps.Keys(stale)), err
			}
		}
	}
	return nil, nil
}

// staleFiles finds the files that have a staged change and have changed since.
// With untracked, it counts those that are staged as deleted and yet are there.
func staleFiles(
	ctx context.Context, launch launcher, where []string, untracked bool, paths []string,
) (map[string]bool, error) {
	others := "--untracked-files=no"
	if untracked {
		others = "--untracked-files=all"
	}
	var out, complaint strings.Builder
	exit, err := launch(ctx, proc.Job{
		Argv: slices.Concat([]string{"git", "--no-optional-locks"}, where,
			[]string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", others, "--"}, paths),
		Stdout: &out, Stderr: &complaint, Timeout: statusTimeout,
	})
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("status %d: %s", exit.Code, strings.TrimSpace(complaint.String()))
	}
	if err != nil {
		return nil, fmt.Errorf("git status could not tell what is staged (%w); spell out the line's folders and paths", err)
	}
	staged, changed := map[string]bool{}, map[string]bool{}
	for entry := range strings.SplitSeq(out.String(), "\x00") {
		if len(entry) > len("XY ") {
			name := entry[len("XY "):]
			staged[name] = staged[name] || entry[0] != ' ' && entry[0] != '?'
			changed[name] = changed[name] || entry[1] != ' '
		}
	}
	maps.DeleteFunc(staged, func(name string, is bool) bool { return !is || !changed[name] })
	return staged, nil
}
