package mention

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"agentrc/internal/paths"
	"agentrc/tools/search"
)

const (
	// The list of files ends at either limit, as it would in a home folder.
	maxListed   = 300_000
	maxWalkTime = 3 * time.Second
	// After so long without a search the files are listed again. The old list serves if that takes over refreshWait.
	refreshAfter = 2 * time.Second
	refreshWait  = 100 * time.Millisecond
)

// Files finds names below the launch folder. It lists nothing until it is asked. It is safe for concurrent use.
type Files struct {
	dirs   paths.Dirs
	hidden func(path string) bool

	mu      sync.Mutex
	entries []entry
	usedAt  time.Time
	walked  chan struct{} // nil unless a walk is under way
	folder  folderListing
}

// NewFiles leaves out of its searches what git ignores, and what hidden reports.
func NewFiles(dirs paths.Dirs, hidden func(path string) bool) *Files {
	return &Files{dirs: dirs, hidden: hidden}
}

// entry is a file, or a folder with a slash after it.
type entry struct {
	path, lower string
	base        int // where the last name starts in lower
	letters     letterSet
}

// letterSet has a bit for each byte of a text. It rules most paths out before they are read.
type letterSet uint64

func lettersOf(lower string) (set letterSet) {
	for _, b := range []byte(lower) {
		if b >= 'a' {
			b -= 'a' - 'A' // or it would share a bit with a digit or a mark
		}
		set |= 1 << (b % 64)
	}
	return set
}

func newEntry(relative string, isDir bool) entry {
	if isDir {
		relative += "/"
	}
	lower := strings.ToLower(relative)
	return entry{relative, lower, strings.LastIndexByte(lower[:len(lower)-1], '/') + 1, lettersOf(lower)}
}

// all returns the list of files, and waits for the first one.
func (f *Files) all(ctx context.Context) []entry {
	f.mu.Lock()
	var patience <-chan time.Time
	awaited := f.walked
	if awaited == nil && time.Since(f.usedAt) > refreshAfter {
		f.walked = make(chan struct{})
		awaited = f.walked
		go f.walk(ctx)
		if f.entries != nil {
			patience = time.After(refreshWait)
		}
	} else if f.entries != nil {
		awaited = nil
	}
	f.mu.Unlock()
	if awaited != nil {
		select {
		case <-awaited:
		case <-patience:
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.usedAt = time.Now()
	return f.entries
}

func (f *Files) walk(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, maxWalkTime)
	defer cancel()
	entries := []entry{}
	add := func(relative string, found fs.DirEntry) bool {
		if !strings.ContainsFunc(relative, unicode.IsControl) {
			entries = append(entries, newEntry(relative, found.IsDir()))
		}
		return len(entries) < maxListed
	}
	// A walk that fails or is cut short still offers what it has seen.
	_, _ = search.Walk(ctx, f.dirs.Workspace, paths.Resolve(f.dirs.Dir), f.hidden, add)
	f.mu.Lock()
	defer f.mu.Unlock()
	close(f.walked)
	f.entries, f.walked = entries, nil
}

// fit says how well a path matches. Lower is better.
type fit int

const (
	wholeNames fit = iota // the path ends with it, from the start of a name on
	startOfName
	inName
	inPath
	scattered // its letters come in that order
	noFit
)

func (e entry) fit(query string, worst fit) fit {
	at := strings.Index(e.lower, query)
	name := e.lower[e.base:]
	switch {
	case at < 0 && worst >= scattered && hasInOrder(e.lower, query):
		return scattered
	case at < 0:
		return noFit
	case e.endsWithNames(query):
		return wholeNames
	case strings.HasPrefix(name, query):
		return startOfName
	case at >= e.base || strings.Contains(name, query):
		return inName
	}
	return inPath
}

func (e entry) endsWithNames(query string) bool {
	before, found := strings.CutSuffix(e.lower, query)
	return found && (before == "" || before[len(before)-1] == '/')
}

func hasInOrder(text, letters string) bool {
	for _, letter := range letters {
		at := strings.IndexRune(text, letter)
		if at < 0 {
			return false
		}
		text = text[at+1:]
	}
	return true
}

type match struct {
	path string
	fit  fit
}

func (m match) before(other match) bool {
	return m.fit < other.fit || m.fit == other.fit && len(m.path) < len(other.path)
}

// best returns up to count matches, the closest and then the shortest first.
func best(entries []entry, query string, count int) []match {
	query = strings.ToLower(query)
	var matches []match
	last, letters := match{fit: noFit}, lettersOf(query)
	for _, e := range entries {
		if e.letters&letters != letters {
			continue
		}
		m := match{e.path, e.fit(query, last.fit)}
		if !m.before(last) {
			continue
		}
		at := slices.IndexFunc(matches, m.before)
		if at < 0 {
			at = len(matches)
		}
		matches = slices.Insert(matches, at, m)
		if len(matches) >= count {
			matches, last = matches[:count], matches[count-1]
		}
	}
	return matches
}

// only returns the one file that a name stands for, if there is no doubt.
func (f *Files) only(ctx context.Context, name string) string {
	if isElsewhere(name) {
		return ""
	}
	return f.existing(sole(best(f.all(ctx), name, 2), name))
}

// sole takes a match by whole names, or one that no other file rivals. A plain word must be the file's name but
// for the extension, since it may be a person's. A name with an extension must be whole: a.txt is not data.txt.
func sole(matches []match, name string) string {
	if len(matches) == 0 {
		return ""
	}
	first, rival := matches[0], noFit
	if len(matches) > 1 {
		rival = matches[1].fit
	}
	stem := strings.TrimSuffix(path.Base(first.path), path.Ext(first.path))
	isMeant := strings.ContainsAny(name, "/_") && path.Ext(name) == "" || strings.EqualFold(stem, name)
	if first.fit == wholeNames && rival != wholeNames || first.fit < scattered && rival >= scattered && isMeant {
		return first.path
	}
	return ""
}

// isElsewhere reports whether a name says itself where it starts.
func isElsewhere(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return first == "" || first == "~" || first == "." || first == ".."
}
