package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"agentrc/internal/paths"
)

const (
	// folderName is that of our folder of worktrees, and of git's.
	folderName  = "worktrees"
	claimSuffix = ".worktree"
	// claimTimeout outlasts the moment for which a killed agent's children may hold its lock.
	claimTimeout = time.Second
	maxClaimSize = 16 << 10
	abandonedFor = 7 * 24 * time.Hour
)

// claim is a file beside a worktree, out of reach of what runs inside. It marks
// the folder as ours to remove, and is locked while the worktree is in use.
type claim struct {
	dir   string
	lock  *flock.Flock
	owner owner
}

// owner is what a claim says.
type owner struct {
	Registration string `json:"record"`
	State        string `json:"state"`
}

// readOwner gives the zero owner for a file that is not a claim.
func readOwner(path string) owner {
	var o owner
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxClaimSize {
		return o
	}
	content, _ := os.ReadFile(path)
	if err := json.Unmarshal(content, &o); err != nil {
		return owner{}
	}
	commonDir := registration{path: o.Registration}.commonDir()
	if o.Registration != registrationOf(commonDir, strings.TrimSuffix(path, claimSuffix)).path {
		return owner{}
	}
	return o
}

// tryClaim gives nil if someone else has the claim.
func tryClaim(dir string) (*claim, error) {
	lock := flock.New(dir + claimSuffix)
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	// The last holder may have removed the file after we opened it.
	held, _ := lock.Stat()
	if now, _ := os.Stat(lock.Path()); !os.SameFile(held, now) {
		return nil, lock.Close()
	}
	return &claim{dir, lock, readOwner(lock.Path())}, nil
}

func acquireClaim(ctx context.Context, dir string) (*claim, error) {
	for deadline := time.Now().Add(claimTimeout); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if err := errors.Join(ctx.Err(), os.MkdirAll(filepath.Dir(dir), 0o700)); err != nil {
			return nil, err
		}
		if c, err := tryClaim(dir); c != nil || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return c, err
		}
	}
	return nil, fmt.Errorf("%s is in use by another agent", dir)
}

func (c *claim) setOwner(o owner) error {
	if c.owner == o { // only touch it, since a kill in the middle of a rewrite would leave it empty
		return os.Chtimes(c.lock.Path(), time.Time{}, time.Now())
	}
	content, err := json.Marshal(o)
	if err != nil {
		return err
	}
	c.owner = o
	return os.WriteFile(c.lock.Path(), content, 0o600)
}

// clear removes the worktree and git's record of it.
func (c *claim) clear() error {
	err := errors.Join(registration{c.owner.Registration, c.dir}.remove(), removeAll(c.dir))
	if err == nil {
		c.owner = owner{}
	}
	return err
}

// release unlocks the claim, and removes its file if it has no owner.
func (c *claim) release() {
	if c.owner == (owner{}) {
		_ = os.Remove(c.lock.Path())
		removeIfEmpty(filepath.Dir(c.dir))
	}
	_ = c.lock.Close()
}

// removeIfEmpty removes the folder of worktrees along with its last.
func removeIfEmpty(dir string) {
	if filepath.Base(dir) == folderName {
		_ = syscall.Rmdir(dir)
	}
}

// Sweep removes the worktrees below parent that no agent has open and in which
// nothing has changed for a week, with git's records of them. It leaves
// everything else, and whatever it fails to remove, alone.
func Sweep(parent string) {
	parent = paths.Resolve(parent)
	entries, _ := os.ReadDir(parent)
	since := time.Now().Add(-abandonedFor)
	for _, entry := range entries {
		path := filepath.Join(parent, entry.Name())
		dir, isClaim := strings.CutSuffix(path, claimSuffix)
		switch {
		case entry.IsDir() && !hasGit(path) && readOwner(path+claimSuffix) == owner{}:
			Sweep(path)
		case isClaim && readOwner(path) != owner{} && !changedSince(path, since):
			sweepOne(dir, since)
		}
	}
}

// Discard removes the worktrees in parent whose state lay in one of the folders, with
// git's records of them. They are those of a killed run, since Close leaves none.
func Discard(parent string, stateFolders []string) (err error) {
	parent = paths.Resolve(parent)
	entries, _ := os.ReadDir(parent) // there is none before the first worktree
	for _, entry := range entries {
		path := filepath.Join(parent, entry.Name())
		dir, isClaim := strings.CutSuffix(path, claimSuffix)
		if !isClaim || !slices.Contains(stateFolders, filepath.Dir(readOwner(path).State)) {
			continue
		}
		if c, _ := tryClaim(dir); c != nil {
			err = errors.Join(err, c.clear())
			c.release()
		}
	}
	return err
}

// Folder is where the worktrees of subagents go.
func Folder(dirs paths.Dirs) string { return filepath.Join(dirs.Home, ".cache", "agent", folderName) }

func sweepOne(dir string, since time.Time) {
	c, _ := tryClaim(dir)
	if c == nil {
		return
	}
	defer c.release()
	if c.owner != (owner{}) && !changedSince(c.lock.Path(), since) && !changedSince(dir, since) {
		_ = c.clear()
	}
}

func changedSince(top string, since time.Time) (changed bool) {
	_ = filepath.Walk(top, func(_ string, info fs.FileInfo, _ error) error {
		changed = info != nil && info.ModTime().After(since)
		if changed {
			return fs.SkipAll
		}
		return nil
	})
	return changed
}
