// Package patch holds apply_patch, which applies a unified diff, or a patch as OpenAI's models write it, wholly or not at all.
package patch

import (
	"fmt"
	"slices"
	"sync"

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
	var turn sync.Mutex
	return tools.New(tools.Spec{Name: Name, Kind: tools.KindEdit, Description: "Change files, all or none. Between *** Begin Patch and *** End Patch: *** Add File: PATH (+lines), *** Delete File: PATH, or *** Update File: PATH (*** Move to: PATH, @@ hunks). Or a unified diff."},

		func(env *tools.Env, args arguments) (tools.Action, error) {
			sections, err := parse(env, args.Patch)
			if err != nil {
				return tools.Action{}, err
			}
			if err := locate(env.Workspace, sections); err != nil {
				return tools.Action{}, err
			}
			call := &files.Several{Env: env, Turn: &turn, Plan: func() ([]files.Change, error) { return plan(env.Seen, sections) }}
			return tools.Action{Effects: effects(sections), Subject: subject(env, sections), Preview: call.Preview, Edits: call.Edits, Run: call.Run}, nil
		})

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
	if paths = distinct(paths); len(paths) > 1 {
		return fmt.Sprintf("%s and %d more", env.Show(paths[0]), len(paths)-1)
	}
	return env.Show(paths[0])
}
