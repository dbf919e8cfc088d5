package search

import (
	"context"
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
}

func prepareList(env *tools.Env, args listArgs) (tools.Action, error) {
	return prepareSearch(env, args.Pattern, args.Pattern, args.Path, func(ctx context.Context, top files.Target, wanted filter, permit tools.Permit) (tools.Result, error) {
		return list(ctx, env, top, wanted, permit)
	})
}

func list(ctx context.Context, env *tools.Env, top files.Target, wanted filter, permit tools.Permit) (tools.Result, error) {
	info, err := top.Find(permit.Hidden)
	if err != nil {
		return tools.Result{}, err
	}
	if !info.IsDir() {
		return tools.Text(Show(env, top.Path) + "\n"), nil
	}
	found := newReport(env, pathSize)
	walk := walker{top: top.Real, wanted: wanted, shallow: wanted.glob == nil, hidden: permit.Hidden}
	err = walk.run(ctx, env.Workspace, func(path string, entry fs.DirEntry) bool {
		name := Show(env, filepath.Join(top.Path, path))
		if entry.IsDir() {
			name += "/"
		}
		return found.add(name)
	})
	return found.finish("files", walk.skipped), err
}
