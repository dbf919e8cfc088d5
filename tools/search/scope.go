package search

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/files"
)

// scope is where a search looks: the path that the gate judges, and a glob that stays below it.
type scope struct {
	top    files.Target
	glob   string
	wanted filter
}

// newScope takes the folder and the glob however a call shares them out between its two arguments.
func newScope(env *tools.Env, path, glob string) (scope, error) {
	if strings.ContainsAny(path, "*?{") && !exists(env.Abs(path)) {
		if strings.HasPrefix(glob, "!") {
			return scope{}, fmt.Errorf("path must be a folder, such as \"src\", not the glob %q", path)
		}
		path, glob = "", joinGlobs(path, glob)
	}
	path = cmp.Or(path, ".")
	if leavesFolder(glob) || repeatsFolder(env, path, glob) {
		from := env.Abs(path)
		if !leavesFolder(glob) {
			from = env.Dir
		}
		path, glob = splitGlob(from, env.Home, glob)
	}
	wanted, err := newFilter(glob)
	if err != nil {
		return scope{}, err
	}
	top, err := files.NewTarget(env, path)
	return scope{top, glob, wanted}, err
}

func joinGlobs(outer, inner string) string {
	if inner == "" {
		return outer
	}
	return strings.TrimSuffix(outer, "/") + "/**/" + inner
}

func leavesFolder(glob string) bool {
	return filepath.IsAbs(glob) || strings.HasPrefix(glob, "~/") || slices.Contains(strings.Split(glob, "/"), "..")
}

// repeatsFolder reports whether the glob is written from the launch folder, as src/*.go with the path src.
func repeatsFolder(env *tools.Env, path, glob string) bool {
	top := env.Abs(path)
	if top == env.Dir || !strings.Contains(glob, "/") {
		return false
	}
	named, _ := splitGlob(env.Dir, env.Home, glob)
	below, _ := splitGlob(top, env.Home, glob)
	return paths.Within(top, named) && !exists(below)
}

// splitGlob follows the folders that a glob spells out, and returns the last with the rest of the glob.
func splitGlob(dir, home, glob string) (folder, rest string) {
	names := strings.Split(glob, "/")
	switch names[0] {
	case "":
		dir, names = "/", names[1:]
	case "~":
		dir, names = home, names[1:]
	}
	for len(names) > 1 || names[0] == ".." {
		next := filepath.Join(dir, pathglob.Unquote(names[0]))
		if strings.ContainsAny(names[0], "*?[{") && !exists(next) {
			break
		}
		if len(names) == 1 {
			return next, "**"
		}
		dir, names = next, names[1:]
	}
	return dir, "./" + strings.Join(names, "/")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// action makes the call that looks for pattern in the scope.
func (s scope) action(pattern string, run func(context.Context, tools.ExecContext) (tools.Result, error)) tools.Action {
	return tools.Action{
		Effects: permissions.Effects{Reads: []string{s.top.Path}},
		Subject: Subject(pattern, s.top),
		Run:     run,
	}
}

// hints say why the glob may have picked nothing.
func (s scope) hints() []string {
	if strings.Contains(s.glob, "|") {
		return []string{"In a glob, ( and | are literal; write *.{js,ts} for either."}
	}
	return nil
}

// filter picks paths below the top of a walk by a glob. The zero value picks all.
type filter struct {
	glob    *pathglob.Pattern
	negated bool
}

func newFilter(pattern string) (filter, error) {
	if pattern == "" {
		return filter{}, nil
	}
	glob, negated := strings.CutPrefix(pattern, "!")
	if leavesFolder(glob) {
		return filter{}, fmt.Errorf("the glob %q must stay below path; put the folder in path", pattern)
	}
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	} else if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	compiled, err := pathglob.CompileLoose(glob)
	return filter{compiled, negated}, err
}

func (f filter) picks(path string) bool { return f.glob == nil || f.glob.Match(path) != f.negated }

func (f filter) enters(dir string) bool {
	if f.negated {
		return f.picks(dir)
	}
	return f.glob == nil || f.glob.CouldMatchBelow(dir)
}
