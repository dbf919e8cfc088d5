package search

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"

	"agentrc/tools"
	"agentrc/tools/files"
)

const (
	// matchSize makes a result of the default size hold 200 matches at most.
	matchSize  = tools.DefaultOutputLimit / 200
	maxContext = 1000
)

type grepArgs struct {
	Pattern   string `json:"pattern" jsonschema:"RE2 regular expression, matched line by line; (?i) ignores case"`
	Path      string `json:"path,omitempty" jsonschema:"file or folder; default: the working folder"`
	Glob      string `json:"glob,omitempty" jsonschema:"only these files, like *.go"`
	Context   int    `json:"context,omitempty" jsonschema:"lines to show around each match"`
	FilesOnly bool   `json:"files_only,omitempty" jsonschema:"list only the files that match"`
	Count     bool   `json:"count,omitempty"`
	Limit     int    `json:"limit,omitempty"`
}

// grep is one search. The walk picks the files, a sieve weeds out those with no match, and Go reads the rest.
type grep struct {
	grepArgs
	env     *tools.Env
	pattern *pattern
	scope   scope
	found   *report

	dir        string // what the names in a batch are relative to
	shownDir   string // the same folder, as the model named it
	unreadable int
	buffer     []byte
}

func prepareGrep(env *tools.Env, args grepArgs) (tools.Action, error) {
	pattern, err := newPattern(args.Pattern)
	if err != nil {
		return tools.Action{}, err
	}
	if args.Context < 0 {
		return tools.Action{}, fmt.Errorf("context is a number of lines, from 0 to %d", maxContext)
	}
	args.Context = min(args.Context, maxContext)
	scope, err := newScope(env, args.Path, args.Glob)
	if err != nil {
		return tools.Action{}, err
	}
	return scope.action(args.Pattern, func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
		g := &grep{grepArgs: args, env: env, pattern: pattern, scope: scope}
		return g.run(ctx, execCtx)
	}), nil
}

func (g *grep) run(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
	top := g.scope.top
	info, err := top.Find(execCtx.Hidden)
	if err != nil {
		return tools.Result{}, err
	}
	g.found = newReport(g.env, matchSize, g.Limit)
	if g.FilesOnly || g.Count {
		g.found = newReport(g.env, pathSize, g.Limit)
	}
	g.found.hints = append(g.scope.hints(), g.pattern.hints()...)
	if !info.IsDir() {
		return g.oneFile(ctx, top)
	}
	g.dir, g.shownDir = top.Real, top.Path
	walk := walker{top: top.Real, wanted: g.scope.wanted, hidden: execCtx.Hidden}
	sieve := g.newSieve()
	defer sieve.sifting.Wait()
	sifting, stop := context.WithCancel(ctx)
	defer stop()
	err = walk.run(ctx, g.env.Workspace, func(name string, entry fs.DirEntry) bool {
		if entry.Type().IsRegular() {
			g.search(ctx, sieve.add(sifting, name))
		}
		return !g.found.cut && ctx.Err() == nil
	})
	if err != nil {
		return tools.Result{}, err
	}
	if !g.found.cut {
		g.search(ctx, sieve.rest(sifting))
	}
	walk.skipped.unreadable += g.unreadable
	return g.found.finish("matches", walk.skipped), ctx.Err()
}

func (g *grep) oneFile(ctx context.Context, file files.Target) (tools.Result, error) {
	format, _, err := sniff(file.Real)
	if err != nil {
		return tools.Result{}, err
	}
	if format.Binary {
		const advice = "[%s is a binary file; search it with a command such as strings or grep -a.]"
		return tools.Text(fmt.Sprintf(advice, file.Name)), nil
	}
	if err := g.scan(ctx, file.Real, Show(g.env, file.Path)); err != nil {
		return tools.Result{}, err
	}
	return g.found.finish("matches", Omissions{}), nil
}

// search adds the matches in some files to the report.
func (g *grep) search(ctx context.Context, names []string) {
	for _, name := range names {
		if g.found.cut || ctx.Err() != nil {
			return
		}
		if g.scan(ctx, filepath.Join(g.dir, name), Show(g.env, filepath.Join(g.shownDir, name))) != nil {
			g.unreadable++
		}
	}
}

func sniff(path string) (files.Format, []byte, error) {
	file, err := files.Open(path)
	if err != nil {
		return files.Format{}, nil, err
	}
	defer file.Close()
	return files.SniffFile(file, nil)
}
