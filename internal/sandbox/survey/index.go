package survey

import (
	"context"
	"strings"
	"sync"

	"agentrc/internal/sandbox/confine"
)

// Index lets surveyors of the same roots and bounds share their listings and watches, so that only
// the first pays for the walk. The zero value is ready, and it is safe for concurrent use.
type Index struct {
	mu sync.Mutex
	// trees has one for each set of skipped folders, which differs only if a link to one has changed.
	trees map[string]*tree
}

func (x *Index) treeFor(f finder, workspace string) *tree {
	x.mu.Lock()
	defer x.mu.Unlock()
	key := strings.Join(f.skipped, "\x00")
	if t, found := x.trees[key]; found {
		return t
	}
	t := &tree{read: f.readInside}
	for _, root := range f.roots {
		inGit := strings.HasSuffix(root, ".git") && root != workspace
		t.tops = append(t.tops, &folder{path: root, folderTraits: folderTraits{inGit: inGit}})
	}
	if x.trees == nil {
		x.trees = map[string]*tree{}
	}
	x.trees[key] = t
	return t
}

// Walk does the listing that the first surveyor would have to.
func (x *Index) Walk(ctx context.Context, bounds *confine.Bounds, roots []string, workspace string) {
	_, _ = x.treeFor(newFinder(bounds, roots), workspace).refresh(ctx) // the surveyor goes on from wherever it stops
}

// Close frees the watches.
func (x *Index) Close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, t := range x.trees {
		t.close()
	}
}
