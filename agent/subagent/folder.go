package subagent

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/agent/worktree"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/tools"
)

// locate works out where the job runs, and opens its worktree if it has one.
// That lasts as long as the session, since the caller may still look into it.
func (j *Job) locate(ctx context.Context, parent *agent.Agent) (*worktree.Tree, error) {
	dirs := parent.Env().Dirs
	if j.Dir != "" {
		params, err := ParamsIn(parent, j.Dir)
		if err != nil {
			return nil, err
		}
		dirs, j.Dirs, j.Copy = *params.Dirs, params.Dirs, params.Copy
	}
	if !j.Worktree || parent.Gate().Policy.DryRun != nil {
		return nil, nil
	}
	if parent.Live().Mode().ReadOnly() {
		return nil, errors.New("no worktree is made in a mode that only reads")
	}
	defer parent.Recorder().Progress("making a worktree")()
	folder := worktree.Folder(dirs)
	worktree.Sweep(folder)
	logDir := parent.Recorder().Log().Dir()
	sum := sha256.Sum256([]byte(logDir + "\x00" + j.ID))
	name := hex.EncodeToString(sum[:8])
	tree, err := worktree.Open(ctx, worktree.Spec{
		Dirs: dirs, Launcher: parent.Env().Launcher,
		Dir: filepath.Join(folder, name), State: filepath.Join(logDir, "worktree-"+name),
	})
	if err != nil {
		return nil, err
	}
	parent.OnClose(func() error {
		defer parent.Recorder().Progress("removing a worktree")()
		return tree.Close()
	})
	j.Dirs, j.Copy = new(tree.Dirs()), true
	return tree, nil
}

// ParamsIn describes a subagent that works in dir. If dir is gone or out of bounds, it
// returns an error too, and the subagent is good only for evaluating calls, not for running them.
func ParamsIn(parent *agent.Agent, dir string) (agent.ChildParams, error) {
	dirs := parent.Env().Dirs
	moved, err := dirs.MovedTo(dir)
	params := agent.ChildParams{Keep: func(tools.Spec) bool { return true }, Dirs: &moved}
	folder := paths.Resolve(worktree.Folder(dirs))
	rest, inWorktree := strings.CutPrefix(moved.Dir, folder+"/")
	switch {
	case inWorktree:
		name, _, _ := strings.Cut(rest, "/")
		moved.Workspace, params.Copy = filepath.Join(folder, name), true
	// A folder within the workspace stays part of it, unless it is a repository of its own.
	case paths.Within(dirs.Workspace, moved.Dir) && (err != nil || !moved.InRepository()):
		moved.Workspace = dirs.Workspace
	case err != nil:
		moved.Workspace = moved.Dir
	case !reaches(parent, moved.Dir):
		err = fmt.Errorf("%s is outside the workspace; allow it with --allow-dir or allow_dir", dirs.Show(moved.Dir))
	// An allowed folder does not open the repository around it.
	case !reaches(parent, moved.Workspace):
		moved.Workspace = moved.Dir
	}
	return params, err
}

// reaches reports whether a folder, with its links resolved, lies where the user lets the session work.
func reaches(a *agent.Agent, dir string) bool {
	allows := func(rule permissions.Rule) bool { return paths.Within(paths.Resolve(rule.Pattern), dir) }
	return paths.Within(a.Main().Env().Workspace, dir) || slices.ContainsFunc(a.Config().Rules.AllowDirs, allows)
}

// CallIn takes a call through the gate as a subagent in dir would.
func CallIn(ctx context.Context, parent *agent.Agent, dir string, call tools.Call) (tools.Result, error) {
	params, err := ParamsIn(parent, dir)
	if err != nil {
		return tools.Result{}, err
	}
	params.ID = "own_" + rand.Text()
	child, err := parent.Child(params)
	if err != nil {
		return tools.Result{}, err
	}
	defer child.Close()
	return child.Gate().Call(ctx, call)
}

// Reopen brings back the worktree of a job that finished in an earlier run.
func Reopen(ctx context.Context, parent *agent.Agent, job Job) error {
	_, err := job.locate(ctx, parent)
	return err
}
