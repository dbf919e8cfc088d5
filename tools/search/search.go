// Package search holds the tools that find files and lines.
package search

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrc/permissions"
	"agentrc/permissions/pathglob"
	"agentrc/tools"
	"agentrc/tools/files"
)

// noteRoom is kept free in a result for its closing notes.
const noteRoom = 300

// Tools returns list_files and grep.
func Tools() []tools.Tool {
	return []tools.Tool{
		tools.New(tools.Spec{Name: "list_files", Description: "List one folder or, given a pattern, find files at any depth. Skips what .gitignore lists."},

			prepareList),

		tools.New(tools.Spec{Name: "grep", Description: "Search file contents, giving path:line:text. Skips binary files and what .gitignore lists."},

			prepareGrep),
	}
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
	if filepath.IsAbs(glob) || strings.HasPrefix(glob, "~/") || slices.Contains(strings.Split(glob, "/"), "..") {
		return filter{}, fmt.Errorf("the glob %q must stay below path; put the folder in path", pattern)
	}
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	} else if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	compiled, err := pathglob.Compile(glob)
	return filter{compiled, negated}, err
}

func (f filter) picks(path string) bool { return f.glob == nil || f.glob.Match(path) != f.negated }

func (f filter) enters(dir string) bool {
	if f.negated {
		return f.picks(dir)
	}
	return f.glob == nil || f.glob.CouldMatchBelow(dir)
}

// report gathers the lines of a result up to a number and a size.
type report struct {
	text           strings.Builder
	lines          int
	maxLines, room int
	cut            bool
}

// newReport allows as many lines as would fill the output at lineSize bytes each.
func newReport(env *tools.Env, lineSize int) *report {
	return &report{maxLines: max(1, env.OutputLimit/lineSize), room: env.OutputLimit - noteRoom}
}

// add reports whether there was room for the line.
func (r *report) add(line string) bool {
	r.cut = r.cut || r.lines == r.maxLines || r.lines > 0 && r.text.Len()+len(line) >= r.room
	if !r.cut {
		r.text.WriteString(line + "\n")
		r.lines++
	}
	return !r.cut
}

// finish says what is missing from the result, so that absence is not taken for proof.
func (r *report) finish(noun string, skipped Omissions) tools.Result {
	var notes []string
	switch {
	case r.cut:
		notes = []string{fmt.Sprintf("Only the first %d %s are shown; narrow the search.", r.lines, noun)}
	case r.lines == 0:
		notes = append([]string{fmt.Sprintf("No %s.", noun)}, skipped.Notes(true)...)
	default:
		notes = skipped.Notes(false)
	}
	return tools.Text(r.text.String() + Footnote(notes))
}

// Footnote gives the notes that close a result.
func Footnote(notes []string) string {
	if len(notes) == 0 {
		return ""
	}
	return "[" + strings.Join(notes, " ") + "]"
}

// Show quotes a name that could otherwise pass for several lines of a result.
func Show(env *tools.Env, path string) string {
	name := env.Show(path)
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

// prepareSearch makes the action that looks for pattern in the files below path that glob picks.
func prepareSearch(env *tools.Env, pattern, glob, path string, run func(context.Context, files.Target, filter, tools.Permit) (tools.Result, error)) (tools.Action, error) {
	wanted, err := newFilter(glob)
	if err != nil {
		return tools.Action{}, err
	}
	top, err := files.NewTarget(env, cmp.Or(path, "."))
	return tools.Action{
		Effects: permissions.Effects{Reads: []string{top.Path}},
		Subject: Subject(pattern, top),
		Run: func(ctx context.Context, permit tools.Permit) (tools.Result, error) {
			return run(ctx, top, wanted, permit)
		},
	}, err
}

// Subject names a search for the user.
func Subject(pattern string, top files.Target) string {
	if pattern == "" || top.Name == "." {
		return cmp.Or(pattern, top.Name)
	}
	return pattern + " in " + top.Name
}
