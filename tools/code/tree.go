package code

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/files"
	"agentrc/tools/search"
)

const (
	maxFileSize = 512 << 10
	maxFiles    = 50_000
	// maxLineLoad bounds the sum of the squares of a file's line lengths. ast-grep
	// repeats the whole line for each match in it, and holds a file's output in memory.
	maxLineLoad = 1 << 30
	maxWorkers  = 8
	// maxNamed is how many skipped files a note names.
	maxNamed = 2
)

// flaw is why a file is skipped. It is empty for a sound one.
type flaw string

const (
	tooLarge   flaw = "over 512 KiB"
	minified   flaw = "minified"
	notUTF8    flaw = "not UTF-8"
	unreadable flaw = "unreadable"
)

// source is one file of a tree.
type source struct {
	name     string // relative to the tree's dir
	language *language
	flaw     flaw
}

// tree is the source files in one call's scope. ast-grep gets them by name and
// never walks, so that it sees nothing that is hidden or ignored.
type tree struct {
	env     *tools.Env
	program program
	top     files.Target
	wanted  map[string]*language
	live    io.Writer

	dir     string
	oneFile bool
	sources []*source
	skipped search.Omissions
}

func (t *tree) gather(ctx context.Context, hidden func(string) bool) error {
	info, err := t.top.Find(hidden)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		t.dir, t.oneFile = filepath.Dir(t.top.Real), true
		t.add(filepath.Base(t.top.Real))
		if t.sources == nil {
			return fmt.Errorf("%s is not in the language given, or its extension is of none of these: %s; use grep",
				t.top.Name, strings.Join(languageNames(), ", "))
		}
		return nil
	}
	t.dir = t.top.Real
	t.skipped, err = search.Walk(ctx, t.env.Workspace, t.dir, hidden, func(name string, entry fs.DirEntry) bool {
		if entry.Type().IsRegular() {
			t.add(name)
		}
		return len(t.sources) <= maxFiles
	})
	if len(t.sources) > maxFiles {
		return fmt.Errorf("%s holds over %d source files; give a smaller folder as path, or a language", t.top.Name, maxFiles)
	}
	return err
}

func (t *tree) add(name string) {
	if language := t.wanted[filepath.Ext(name)]; language != nil {
		t.sources = append(t.sources, &source{name: name, language: language})
	}
}

func (t *tree) path(s *source) string { return strings.TrimSuffix(t.dir, "/") + "/" + s.name }

// typed is the file's path by way of the one that the call gave.
func (t *tree) typed(s *source) string {
	if t.oneFile {
		return t.top.Path
	}
	return filepath.Join(t.top.Path, s.name)
}

func (t *tree) show(s *source) string { return search.Show(t.env, t.typed(s)) }

// inspect reads a file into buffer and notes its flaw, since ast-grep would skip some in silence.
func (t *tree) inspect(s *source, buffer *bytes.Buffer) {
	buffer.Reset()
	file, err := files.Open(t.path(s))
	if err == nil {
		_, err = buffer.ReadFrom(io.LimitReader(file, maxFileSize+1))
		_ = file.Close()
	}
	load := 0
	for line := range bytes.Lines(buffer.Bytes()) {
		load += len(line) * len(line)
	}
	switch {
	case err != nil:
		s.flaw = unreadable
	case buffer.Len() > maxFileSize:
		s.flaw = tooLarge
	case !utf8.Valid(buffer.Bytes()) || !utf8.ValidString(s.name):
		s.flaw = notUTF8
	case load > maxLineLoad:
		s.flaw = minified
	}
}

// notes says which files were left out, so that absence is not taken for proof.
func (t *tree) notes(empty bool) (notes []string) {
	if t.sources == nil {
		notes = append(notes, t.top.Name+" holds no source files of the language given, or of any that is known.")
	}
	for _, flaw := range []flaw{tooLarge, minified, notUTF8, unreadable} {
		var names []string
		for _, s := range t.sources {
			if s.flaw == flaw {
				names = append(names, t.show(s))
			}
		}
		if names != nil {
			notes = append(notes, fmt.Sprintf("Skipped as %s: %s.", flaw, text.List(names, maxNamed)))
		}
	}
	return append(notes, t.skipped.Notes(empty)...)
}

// inParallel calls work with each number below count, and with scratch space that no other goroutine has.
func inParallel[Scratch any](ctx context.Context, count int, work func(i int, scratch *Scratch)) error {
	const run = 64 // numbers that share their scratch space
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	for start := 0; start < count; start += run {
		group.Go(func() error {
			var scratch Scratch
			for i := start; i < min(start+run, count) && ctx.Err() == nil; i++ {
				work(i, &scratch)
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
