package search

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"

	"agentrc/tools"
	"agentrc/tools/files"
)

// pathSize makes a listing of the default size hold 1,000 paths at most.
const pathSize = tools.DefaultOutputLimit / 1000

type listArgs struct {
	Path    string `json:"path,omitempty" jsonschema:"default: the working folder"`
	Pattern string `json:"pattern,omitempty" jsonschema:"a glob below path, like *.go or src/**/*.{js,ts}"`
	Limit   int    `json:"limit,omitempty"`
}

func prepareList(env *tools.Env, args listArgs) (tools.Action, error) {
	scope, err := newScope(env, args.Path, args.Pattern)
	if err != nil {
		return tools.Action{}, err
	}
	return scope.action(scope.glob, func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
		return list(ctx, env, scope, args.Limit, execCtx)
	}), nil
}

func list(
	ctx context.Context, env *tools.Env, scope scope, limit int, execCtx tools.ExecContext,
) (tools.Result, error) {
	top := scope.top
	info, err := top.Find(execCtx.Hidden)
	if err != nil {
		return tools.Result{}, err
	}
	if !info.IsDir() {
		text := Show(env, top.Path) + "\n"
		if !env.ForScript {
			text += "[This is a file, not a folder; read_file shows what it holds.]"
		}
		return tools.Text(text), nil
	}
	found := newReport(env, pathSize, limit)
	found.hints = scope.hints()
	walk := walker{top: top.Real, wanted: scope.wanted, shallow: scope.glob == "", hidden: execCtx.Hidden}
	err = walk.run(ctx, env.Workspace, func(path string, entry fs.DirEntry) bool {
		name := Show(env, filepath.Join(top.Path, path))
		if entry.IsDir() {
			name += "/"
		}
		return found.add(name)
	})
	noun := "files"
	if found.entries == 0 && scope.glob != "" {
		noun = fmt.Sprintf("files match %q in %s or below", scope.glob, describeFolder(env, top))
	}
	return found.finish(noun, walk.skipped), err
}

func describeFolder(env *tools.Env, folder files.Target) string {
	if folder.Path == env.Dir {
		return "the working folder"
	}
	return Show(env, folder.Path)
}
