// Package code holds the tools that read and change code by its syntax. They run the ast-grep program.
package code

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/files"
	"agentrc/tools/search"
)

// noteRoom is kept free in a result for its closing notes.
const noteRoom = 1000

// Tools returns repo_map, repo_symbols and ast_grep.
func Tools() []tools.Tool {
	shared := newIndex()
	return []tools.Tool{
		tools.New(tools.Spec{
			Name:  "repo_map",
			Kind:  tools.KindSearch,
			Check: checkProgram,
			Description: "Outline a codebase, folder or file: " +
				"its most used types and functions, by file, with line numbers. Start here in unfamiliar code.",
		}, shared.prepare(mapSize, byFile)),
		tools.New(tools.Spec{
			Name:  "repo_symbols",
			Kind:  tools.KindSearch,
			Check: checkProgram,
			Description: "Find where functions, types and other symbols are defined, by name. Gives path:line: " +
				"signature, best first.",
		}, shared.prepare(listSize, flat)),
		tools.New(tools.Spec{
			Name:  "ast_grep",
			Kind:  tools.KindSearch,
			Check: checkProgram,
			Description: "Search code by its syntax tree, whatever its layout. " +
				"Skips comments, strings and what .gitignore lists.",
		}, prepareGrep),
	}
}

// Edit returns ast_edit.
func Edit() tools.Tool {
	editor := &editor{lock: &sync.Mutex{}}
	return tools.New(tools.Spec{
		Name:  "ast_edit",
		Kind:  tools.KindEdit,
		Check: checkProgram,
		Description: "Rewrite every match of a syntax pattern, in all files or none. " +
			"Only shows the diff unless dry_run is false.",
	}, editor.prepare)
}

// scope is the part of the disk that a call is about.
type scope struct {
	Path     string `json:"path,omitempty" jsonschema:"file or folder; default: the working folder"`
	Language string `json:"language,omitempty" jsonschema:"only this one, like go or typescript"`
}

// action makes the read that finds the scope's files and hands them to run.
func (s scope) action(
	env *tools.Env, subject string, run func(context.Context, *tree) (tools.Result, error),
) (tools.Action, error) {
	wanted, err := extensionsOf(s.Language)
	if err != nil {
		return tools.Action{}, err
	}
	top, err := files.NewTarget(env, cmp.Or(s.Path, "."))
	return tools.Action{
		Effects: permissions.Effects{Reads: []string{top.Path}},
		Subject: search.Subject(subject, top),
		Run: func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
			program, err := findProgram(env)
			if err != nil {
				return tools.Result{}, err
			}
			found := &tree{env: env, program: program, top: top, wanted: wanted, live: execCtx.Live}
			if err := found.gather(ctx, execCtx.Hidden); err != nil {
				return tools.Result{}, err
			}
			return run(ctx, found)
		},
	}, err
}

// limitOf gives how many lines a call wants. No more than maxMatches could fit a result.
func limitOf(given, usual int) (int, error) {
	if given < 0 {
		return 0, errors.New("limit must be 1 or more")
	}
	return min(cmp.Or(given, usual), maxMatches), nil
}

// fitting counts how many of the first entries fit a result, given the size of each. One always does.
func fitting[T any](env *tools.Env, entries []T, size func(T) int) int {
	room := env.OutputLimit - noteRoom
	for i, entry := range entries {
		room -= size(entry)
		if room < 0 && i > 0 {
			return i
		}
	}
	return len(entries)
}
