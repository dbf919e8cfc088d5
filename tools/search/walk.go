package search

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"agentrc/internal/gitignore"
)

// Omissions counts the files and folders that a search passed over.
type Omissions struct{ ignored, hidden, unreadable int }

// Notes tells of them. What git ignores is told of only if the search came up empty.
func (o Omissions) Notes(empty bool) (notes []string) {
	if o.ignored > 0 && empty {
		notes = append(notes, fmt.Sprintf("Left out by .gitignore: %d; name one as path to look in it.", o.ignored))
	}
	if o.hidden > 0 {
		notes = append(notes, fmt.Sprintf("Left out as secret or off limits: %d.", o.hidden))
	}
	if o.unreadable > 0 {
		notes = append(notes, fmt.Sprintf("Could not be read: %d.", o.unreadable))
	}
	return notes
}

// Walk visits what grep would see below a folder whose links are resolved, until visit returns false.
func Walk(
	ctx context.Context, workspace, top string, hidden func(string) bool,
	visit func(relative string, entry fs.DirEntry) bool,
) (Omissions, error) {
	walk := walker{top: top, hidden: hidden}
	err := walk.run(ctx, workspace, visit)
	return walk.skipped, err
}

// walker is the one place that decides which files a search sees. It goes in
// order of name, so a search can stop once it has enough, and follows no link.
type walker struct {
	top     string // with links resolved
	wanted  filter
	shallow bool
	hidden  func(path string) bool
	skipped Omissions
}

// visitor gets each wanted path, relative to the top, and reports whether to go on.
type visitor func(path string, entry fs.DirEntry) bool

func (w *walker) run(ctx context.Context, workspace string, visit visitor) error {
	entries, err := os.ReadDir(w.top)
	if err != nil {
		return err
	}
	w.folder(ctx, w.top, entries, gitignore.Above(w.top, workspace), visit)
	return ctx.Err()
}

func (w *walker) folder(
	ctx context.Context, dir string, entries []fs.DirEntry, rules gitignore.Rules, visit visitor,
) bool {
	rules = rules.Enter(dir, func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	})
	for _, entry := range entries {
		full := path.Join(dir, entry.Name())
		relative := strings.TrimPrefix(full[len(w.top):], "/")
		picked := w.wanted.picks(relative)
		entered := entry.IsDir() && !w.shallow && w.wanted.enters(relative)
		switch {
		case entry.Name() == ".git" || !picked && !entered:
			continue
		case rules.Ignores(full, entry.IsDir()):
			w.skipped.ignored++
			continue
		case w.hidden != nil && w.hidden(full):
			w.skipped.hidden++
			continue
		case picked && !visit(relative, entry):
			return false
		case !entered:
			continue
		}
		below, err := os.ReadDir(full)
		if err != nil {
			w.skipped.unreadable++
		}
		if ctx.Err() != nil || !w.folder(ctx, full, below, rules, visit) {
			return false
		}
	}
	return true
}
