package files

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unicode"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/safewrite"
	"agentrc/tools"
)

// Several is one call that changes several files, wholly or not at all.
type Several struct {
	Env *tools.Env
	// Plan works out the changes without making them, to paths that the gate has judged.
	Plan func() ([]safewrite.Change, error)
	// Lock keeps two calls of one tool from both starting from the same content.
	Lock *sync.Mutex
	// Authored, if set, reports whether the call spells out all of a file's new content.
	Authored func(path string) bool

	planned bool
	changes []safewrite.Change
	diff    string
}

// Preview is the Preview of a tools.Action.
func (s *Several) Preview() (string, error) {
	if s.planned {
		return s.diff, nil
	}
	changes, err := s.Plan()
	if err == nil {
		err = safewrite.Check(changes)
	}
	if err != nil {
		return "", fmt.Errorf("nothing was written: %w", err)
	}
	s.planned, s.changes = true, changes
	var diff strings.Builder
	for _, shown := range s.shown() {
		diff.WriteString(shown.diff())
	}
	s.diff = diff.String()
	return s.diff, nil
}

// Run is the Run of a tools.Action. It also removes the folders that it empties.
func (s *Several) Run(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
	s.Lock.Lock()
	defer s.Lock.Unlock()
	if _, err := s.Preview(); err != nil {
		return tools.Result{}, err
	}
	var views []tools.View
	report := []string{s.report()}
	for _, c := range s.changes {
		if !c.After.Kind.IsFile() {
			continue
		}
		origin := tools.View{Path: cmp.Or(c.MovedFrom, c.Path)}
		origin.Stamp = stampAt(s.Env, origin.Path)
		if origin.Stamp != "" && s.Env.Seen.Outdated(origin.Path, origin.Stamp) {
			report = append(report, s.name(c.Path)+outdatedNote)
		} else {
			views = append(views, s.viewAfter(c.Path, origin))
		}
	}
	reformatted, err := writeAll(ctx, s.Env, execCtx, s.changes)
	if err != nil {
		return tools.Result{}, err
	}
	views = slices.DeleteFunc(views, func(view tools.View) bool { return reformatted[view.Path] })
	for _, c := range s.changes {
		if reformatted[c.Path] {
			report = append(report, s.name(c.Path)+reformattedNote)
		}
		if c.Before.Kind.IsLeaf() && c.After.Kind == safewrite.Absent {
			s.removeEmpty(filepath.Dir(c.Path))
		}
	}
	result := tools.Result{Text: strings.Join(report, "\n"), Diff: boundDiff(s.diff)}
	for _, view := range views {
		view.Stamp = fingerprint.StampAt(view.Path)
		result.AddView(view)
	}
	return result, nil
}

// viewAfter says what the model will know of a file once the change is made, but for its stamp.
func (s *Several) viewAfter(path string, origin tools.View) tools.View {
	if s.Authored != nil && s.Authored(path) {
		return tools.WholeView(path, "")
	}
	return tools.View{Path: path, EditOf: &origin}
}

func (s *Several) removeEmpty(dir string) {
	for paths.Within(s.Env.Workspace, dir) && !paths.Within(dir, s.Env.Dir) && syscall.Rmdir(dir) == nil {
		dir = filepath.Dir(dir)
	}
}

func (s *Several) report() string {
	var lines []string
	for _, shown := range s.shown() {
		lines = append(lines, shown.report())
	}
	if lines == nil {
		return "The files already have this content."
	}
	return strings.Join(lines, "\n")
}

// shown lists the changes as a person thinks of them, with a move as one.
func (s *Several) shown() (list []shownChange) {
	removed := map[string]safewrite.Entry{}
	for _, c := range s.changes {
		if c.Before.Kind.IsLeaf() && c.After.Kind == safewrite.Absent {
			removed[c.Path] = c.Before
		}
	}
	for _, c := range s.changes {
		shown := shownChange{s.name(c.Path), s.name(c.Path), c.Before, c.After}
		if before, moved := removed[c.MovedFrom]; moved && !c.Before.Kind.IsLeaf() {
			shown.oldName, shown.before = s.name(c.MovedFrom), before
			delete(removed, c.MovedFrom)
		}
		if c.After.Kind.IsLeaf() && !c.Before.Equal(c.After) {
			list = append(list, shown)
		}
	}
	for _, c := range s.changes {
		if before, gone := removed[c.Path]; gone {
			list = append(list, shownChange{oldName: s.name(c.Path), before: before})
		}
	}
	return list
}

// name quotes a path that could pass for more lines of a diff.
func (s *Several) name(path string) string {
	name := s.Env.Show(path)
	if strings.ContainsFunc(name, func(r rune) bool { return r == unicode.ReplacementChar || !unicode.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}

// Edits is the Edits of a tools.Action.
func (s *Several) Edits() (edits []tools.Edit) {
	if _, err := s.Preview(); err != nil {
		return nil
	}
	for _, c := range s.changes {
		if c.Before.Equal(c.After) {
			continue
		}
		var removed, added strings.Builder
		_, hunks, _ := strings.Cut(textDiff("a", "b", entryText(c.Before), entryText(c.After)), "\n@@")
		for line := range strings.Lines(hunks) {
			switch line[0] {
			case '-':
				removed.WriteString(line[1:])
			case '+':
				added.WriteString(line[1:])
			}
		}
		edits = append(edits, tools.Edit{
			Path:    c.Path,
			Old:     removed.String(),
			New:     added.String(),
			Creates: c.Before.Kind == safewrite.Absent,
			Deletes: c.After.Kind == safewrite.Absent,
		})
	}
	return edits
}
