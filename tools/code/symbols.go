package code

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/search"
)

const (
	mapSize = 100
	// maxFolders is how many of the folders that a map leaves out it names.
	maxFolders = 8
)

type symbolArgs struct {
	Query string `json:"query,omitempty" jsonschema:"words, any of which a symbol's name, owner or path must hold"`
	scope
	Limit int `json:"limit,omitempty" jsonschema:"how many symbols"`
}

// entry is a symbol as a result shows it.
type entry struct {
	path, text string
	line       uint32
}

// layout writes out entries that come best first, in no more than their sizes add up to.
type layout func(entries []entry) string

func (e entry) size() int { return len(e.path) + len(e.text) + len("\n  123456: \n") }

func flat(entries []entry) string {
	var out strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&out, "%s:%d: %s\n", e.path, e.line, e.text)
	}
	return out.String()
}

// byFile keeps the files of a folder together. Among folders, and then files, that with the best symbol is first.
func byFile(entries []entry) string {
	places := map[string]int{}
	for i, e := range slices.Backward(entries) {
		places[path.Dir(e.path)], places[e.path] = i, i
	}
	sort.SliceStable(entries, func(i, j int) bool {
		a, b := entries[i], entries[j]
		byFolder := places[path.Dir(a.path)] - places[path.Dir(b.path)]
		return cmp.Or(byFolder, places[a.path]-places[b.path], cmp.Compare(a.line, b.line)) < 0
	})
	var out strings.Builder
	for i, e := range entries {
		if i == 0 || e.path != entries[i-1].path {
			out.WriteString(e.path + "\n")
		}
		fmt.Fprintf(&out, "  %d: %s\n", e.line, e.text)
	}
	return out.String()
}

func (x *index) prepare(usualLimit int, lay layout) func(*tools.Env, symbolArgs) (tools.Action, error) {
	return func(env *tools.Env, args symbolArgs) (tools.Action, error) {
		limit, err := limitOf(args.Limit, usualLimit)
		q := newQuery(args.Query)
		if q == nil && strings.TrimSpace(args.Query) != "" {
			err = fmt.Errorf("the query %q has no word; give a name or a part of one", args.Query)
		}
		if err != nil {
			return tools.Action{}, err
		}
		return args.action(env, args.Query, func(ctx context.Context, t *tree) (tools.Result, error) {
			known, err := x.update(ctx, t)
			if err != nil {
				return tools.Result{}, err
			}
			r := rank(t.sources, known, q, limit)
			var entries []entry
			for _, s := range r.best {
				entries = append(entries, entry{t.show(t.sources[s.file]), known.outlines[s.file].describe(s.symbol), s.line})
			}
			entries = entries[:fitting(env, entries, entry.size)]
			var notes []string
			switch {
			case r.symbols == 0:
				notes = append(notes, "No symbols.")
			case len(entries) < r.symbols:
				note := fmt.Sprintf("Showing the best %d of %d symbols in %s; give a path or a query for others.",
					len(entries), r.symbols, counted(r.files, "file", "files"))
				notes = append(notes, note)
				if q == nil {
					notes = append(notes, t.unshownFolders(r.best[:len(entries)])...)
				}
			}
			return tools.Text(lay(entries) + search.Footnote(append(notes, t.notes(r.symbols == 0)...))), nil
		})
	}
}

// unshownFolders names the largest folders at the top of the tree from which nothing is shown.
func (t *tree) unshownFolders(shown []ranked) []string {
	sizes := map[string]int{}
	for _, s := range t.sources {
		if folder, _, nested := strings.Cut(s.name, "/"); nested {
			sizes[folder]++
		}
	}
	for _, s := range shown {
		folder, _, _ := strings.Cut(t.sources[s.file].name, "/")
		delete(sizes, folder)
	}
	if len(sizes) == 0 {
		return nil
	}
	largestFirst := func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], strings.Compare(a, b)) }
	folders := slices.SortedFunc(maps.Keys(sizes), largestFirst)
	for i, folder := range folders {
		folders[i] = t.show(&source{name: folder}) + "/"
	}
	return []string{fmt.Sprintf("Nothing is shown from %s.", text.List(folders, maxFolders))}
}
