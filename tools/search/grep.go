package search

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"unicode/utf8"

	"agentrc/tools"
	"agentrc/tools/files"
)

const (
	// matchSize makes a result of the default size hold 200 matches at most.
	matchSize = tools.DefaultOutputLimit / 200
	// Of a long line, excerptSize bytes are shown, starting excerptLead before the match.
	excerptSize = 300
	excerptLead = 100

	// Batches grow, so that a common pattern stops early and a rare one starts
	// few processes. Their sizes are in bytes of names, to fit a command line.
	firstBatch = 8 << 10
	maxBatch   = 128 << 10
	// largeFile is the size from which a file is looked at before it is given to rg.
	largeFile = 1 << 20
)

type grepArgs struct {
	Pattern string `json:"pattern" jsonschema:"RE2 regular expression, matched line by line; (?i) ignores case"`
	Path    string `json:"path,omitempty" jsonschema:"file or folder; default: the working folder"`
	Glob    string `json:"glob,omitempty" jsonschema:"only these files, like *.go"`
}

func prepareGrep(env *tools.Env, args grepArgs) (tools.Action, error) {
	pattern, err := newPattern(args.Pattern)
	if err != nil {
		return tools.Action{}, err
	}
	return prepareSearch(env, args.Pattern, args.Glob, args.Path, func(ctx context.Context, top files.Target, wanted filter, permit tools.Permit) (tools.Result, error) {
		search := &grep{env: env, pattern: pattern, top: top, found: newReport(env, matchSize), withoutRg: pattern.hasRareClues()}
		return search.run(ctx, wanted, permit)
	})
}

// grep is one search. Whether rg or Go does the matching, the same walk picks the files.
type grep struct {
	env     *tools.Env
	pattern *pattern
	top     files.Target
	found   *report

	dir        string // what the names in a batch are relative to
	withoutRg  bool
	unreadable int
	buffers    [maxWorkers][]byte
}

// candidate is a file to search.
type candidate struct {
	name string
	size int64
}

func (g *grep) run(ctx context.Context, wanted filter, permit tools.Permit) (tools.Result, error) {
	info, err := g.top.Find(permit.Hidden)
	if err != nil {
		return tools.Result{}, err
	}
	if !info.IsDir() {
		return g.oneFile(ctx, info)
	}
	g.dir = g.top.Real
	walk := walker{top: g.top.Real, wanted: wanted, hidden: permit.Hidden}
	walking, stop := context.WithCancel(ctx)
	defer stop()
	batches, sized := make(chan []candidate, 1), !g.withoutRg
	go func() {
		defer close(batches)
		err = gather(walking, &walk, g.env.Workspace, sized, batches)
	}()
	for batch := range batches {
		if walking.Err() == nil {
			g.search(ctx, batch, func(name string) string { return filepath.Join(g.top.Path, name) })
		}
		if g.found.cut {
			stop()
		}
	}
	if err != nil && !g.found.cut {
		return tools.Result{}, err
	}
	walk.skipped.unreadable += g.unreadable
	return g.found.finish("matches", walk.skipped), ctx.Err()
}

func (g *grep) oneFile(ctx context.Context, info fs.FileInfo) (tools.Result, error) {
	format, _, err := sniff(g.top.Real)
	if err != nil {
		return tools.Result{}, err
	}
	if format.Binary {
		return tools.Text(fmt.Sprintf("[%s is a binary file; search it with a command such as strings or grep -a.]", g.top.Name)), nil
	}
	g.dir = filepath.Dir(g.top.Real)
	g.search(ctx, []candidate{{filepath.Base(g.top.Real), info.Size()}}, func(string) string { return g.top.Path })
	return g.found.finish("matches", Omissions{unreadable: g.unreadable}), ctx.Err()
}

// gather sends the walk's regular files in batches. Only rg needs them sized.
func gather(ctx context.Context, walk *walker, workspace string, sized bool, batches chan<- []candidate) error {
	var batch []candidate
	size, limit := 0, firstBatch
	err := walk.run(ctx, workspace, func(name string, entry fs.DirEntry) bool {
		if !entry.Type().IsRegular() {
			return true
		}
		file := candidate{name: name}
		if sized {
			if info, err := entry.Info(); err == nil {
				file.size = info.Size()
			}
		}
		batch, size = append(batch, file), size+len(name)+len("./\x00")
		if size >= limit {
			batches <- batch
			batch, size, limit = nil, 0, min(4*limit, maxBatch)
		}
		return ctx.Err() == nil
	})
	batches <- batch
	return err
}

// search adds the matches in a batch to the report. locate gives the path to show for a name.
func (g *grep) search(ctx context.Context, batch []candidate, locate func(name string) string) {
	// One more than fits, to learn whether the result is cut.
	found := &hits{wanted: g.found.maxLines - g.found.lines + 1}
	left := g.ripgrep(ctx, batch, found)
	g.unreadable += g.scanAll(ctx, batch, left, found)
	for _, hit := range found.first() {
		if !g.found.add(fmt.Sprintf("%s:%d:%s", Show(g.env, locate(batch[hit.file].name)), hit.line, hit.text)) {
			return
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

// hit is a matching line of the file that has this index in its batch.
type hit struct {
	file, line int
	text       string
}

// hits keeps the first so many, in whatever order they come. It is safe for concurrent use.
type hits struct {
	wanted int
	mu     sync.Mutex
	kept   []hit
}

func (h *hits) add(found hit) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.kept = append(h.kept, found); len(h.kept)/2 > h.wanted {
		h.trim()
	}
}

func (h *hits) first() []hit {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.trim()
	return h.kept
}

// enoughBefore reports whether no hit in this file or a later one could be among the first.
func (h *hits) enoughBefore(file int) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.kept) < h.wanted {
		return false
	}
	h.trim()
	return h.kept[h.wanted-1].file < file
}

func (h *hits) trim() {
	slices.SortFunc(h.kept, func(a, b hit) int { return cmp.Or(a.file-b.file, a.line-b.line) })
	h.kept = h.kept[:min(len(h.kept), h.wanted)]
}

// excerptStart is where the shown part of a line starts, for a match at column.
func excerptStart(column int) int {
	if column < excerptSize-excerptLead {
		return 0
	}
	return column - excerptLead
}

// excerpt shows a line, given what follows its excerptStart.
func excerpt(text []byte, column int) string {
	before := ""
	if excerptStart(column) > 0 {
		before = "…"
		for i := 1; i < utf8.UTFMax && len(text) > 0 && !utf8.RuneStart(text[0]); i++ {
			text = text[1:]
		}
	}
	if text = bytes.TrimSuffix(text, []byte("\r")); len(text) > excerptSize {
		return before + tools.Clip(text[:min(len(text), excerptSize+utf8.UTFMax)], excerptSize) + "…"
	}
	return before + tools.ValidText(text)
}
