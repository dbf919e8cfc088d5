// Package patch holds apply_patch, which applies a unified diff, or a patch as
// OpenAI's models write it, wholly or not at all.
package patch

import (
	"context"
	"slices"
	"sync"

	"agentrc/internal/match"
	"agentrc/internal/safewrite"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/files"
)

// Name is the tool's name.
const Name = "apply_patch"

type arguments struct {
	Patch string `json:"patch"`
}

// Tool returns apply_patch.
func Tool() tools.Tool {
	var lock sync.Mutex
	return tools.New(tools.Spec{
		Name:   Name,
		Covers: []string{tools.EditTool, tools.WriteTool, tools.DeleteTool},
		Kind:   tools.KindEdit,
		Description: "Change files, all or none. Between *** Begin Patch and *** End Patch: " +
			"*** Add File: PATH (+lines), *** Delete File: PATH, " +
			"or *** Update File: PATH (*** Move to: PATH, @@ hunks). Or a unified diff.",
		Aliases: aliases,
		Adapt:   adapt,
	}, func(env *tools.Env, args arguments) (tools.Action, error) { return prepare(env, args.Patch, &lock) })
}

func prepare(env *tools.Env, patch string, lock *sync.Mutex) (tools.Action, error) {
	sections, err := parse(env, patch)
	if err != nil {
		return tools.Action{}, err
	}
	respell(env, sections)
	if err := locate(env.Workspace, sections); err != nil {
		return tools.Action{}, err
	}
	call := &files.Several{Env: env, Lock: lock, Plan: func() ([]safewrite.Change, error) { return plan(env, sections) }}
	call.Authored = func(path string) bool {
		return slices.ContainsFunc(sections, func(s *section) bool { return s.IsNew && s.to.real == path })
	}
	return tools.Action{
		Effects: effects(sections),
		Subject: subject(env, sections),
		Preview: call.Preview,
		Edits:   call.Edits,
		Run: func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
			result, err := call.Run(ctx, execCtx)
			result.Text += files.LooseNote(loosest(sections))
			for _, s := range sections {
				if s.remark != "" && err == nil {
					result.Text += " In " + env.Show(s.main().typed) + ":" + s.remark
				}
			}
			return result, err
		},
	}, nil
}

func loosest(sections []*section) (level match.Level) {
	for _, s := range sections {
		level = max(level, s.level)
	}
	return level
}

// effects lists each path both as it is named and as where it lands, since a rule may name either.
func effects(sections []*section) permissions.Effects {
	var reads, writes []string
	for _, s := range sections {
		reads = append(reads, s.from.typed, s.from.real, s.to.typed, s.to.real)
		writes = append(writes, s.to.typed, s.to.real)
		if !s.IsCopy {
			writes = append(writes, s.from.typed, s.from.real)
		}
	}
	return permissions.Effects{Reads: distinct(reads), Writes: distinct(writes)}
}

func distinct(paths []string) []string {
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" })
}

func subject(env *tools.Env, sections []*section) string {
	var paths []string
	for _, s := range sections {
		paths = append(paths, s.main().typed)
	}
	paths = distinct(paths)
	paths[0] = env.Show(paths[0])
	return text.List(paths, 1)
}
