package mention

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrc/internal/paths"
)

// maxOffered is how many names a menu gets.
const maxOffered = 50

// Complete returns where the mention that before ends in starts, and the mentions that it
// could become. whole reports that it would attach a file as it stands.
func (f *Files) Complete(ctx context.Context, before string) (start int, mentions []string, whole bool) {
	start, name := unfinished(before)
	if start < 0 {
		return 0, nil, false
	}
	names, whole := f.beside(name), f.existing(name) != ""
	if !isElsewhere(name) {
		matches := best(f.all(ctx), name, maxOffered)
		whole = whole || len(matches) > 0 && matches[0].fit == wholeNames && sole(matches, name) != ""
		for _, m := range matches {
			if m.path != name && !slices.Contains(names, m.path) {
				names = append(names, m.path)
			}
		}
	}
	for _, name := range names[:min(len(names), maxOffered)] {
		mentions = append(mentions, Of(name))
	}
	return start, mentions, whole
}

// unfinished finds the mention that runs to the end of before. Its start is negative if there is none.
func unfinished(before string) (start int, name string) {
	for at := len(before) - 1; at >= max(len(before)-maxName, 0) && before[at] != '\n'; at-- {
		if before[at] != '@' || !startsName(before, at) {
			continue
		}
		written := before[at+1:]
		_, _, closed := cutQuoted(written)
		switch {
		case closed:
		case strings.IndexAny(written, `'"`) == 0:
			return at, written[1:]
		case wordLength(written) == len(written):
			return at, unescape(written)
		}
		break
	}
	return -1, ""
}

// beside returns the names in the typed folder that start as typed, also those that git ignores.
func (f *Files) beside(typed string) (names []string) {
	folder, prefix := filepath.Split(typed)
	dir := paths.Abs(f.dirs.Dir, f.dirs.Home, folder)
	for _, found := range f.list(dir) {
		name := found.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' || name == ".git" {
			continue
		}
		if found.IsDir() || found.Type()&fs.ModeSymlink != 0 && leadsToFolder(filepath.Join(dir, name)) {
			name += "/"
		}
		names = append(names, folder+name)
		if len(names) == maxOffered {
			break
		}
	}
	return names
}

// folderListing spares a large folder a reading for each key.
type folderListing struct {
	dir     string
	changed time.Time
	entries []fs.DirEntry
}

// list returns nothing for a folder that cannot be read.
func (f *Files) list(dir string) []fs.DirEntry {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.folder.dir != dir || !f.folder.changed.Equal(info.ModTime()) {
		entries, _ := os.ReadDir(dir)
		f.folder = folderListing{dir, info.ModTime(), entries}
	}
	return f.folder.entries
}

func leadsToFolder(link string) bool {
	info, err := os.Stat(link)
	return err == nil && info.IsDir()
}
