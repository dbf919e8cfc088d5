// Package worktree gives a subagent a git worktree of its own, and gives back
// what it changed there as a patch.
//
// The worktree is a byte-for-byte copy of the workspace, on a detached HEAD.
// What changes in it is measured by a private repository (store.go), so neither
// the user's git configuration nor anything written in the worktree has a say.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

// closeTimeout ends a git that hangs, as it does on a named pipe called .gitignore.
const closeTimeout = 5 * time.Minute

// Spec describes a worktree. Its paths are absolute.
type Spec struct {
	// Dirs is the caller's. Its Workspace must be a git repository with a commit.
	Dirs     paths.Dirs
	Launcher *proc.Launcher
	// Dir is where the worktree goes. While it is there, so is Dir + ".worktree".
	Dir string
	// State is a path prefix for what outlives the worktree: State + ".json" and State + ".git".
	State string
}

// Tree is an open worktree. It is safe for concurrent use.
type Tree struct {
	spec         Spec
	repo         repository
	store        store
	registration registration

	mu    sync.Mutex
	state state
	claim *claim // nil once closed
}

// Open makes a worktree that holds the workspace as it is now, but for ignored
// files. It changes none of the user's refs, index, stash or objects, and runs
// no hook or filter. A worktree that was left open is reused; one that was
// closed is made again as it was then. Only one Tree has a Dir at a time.
func Open(ctx context.Context, spec Spec) (*Tree, error) {
	t, err := open(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("cannot make a worktree: %w", err)
	}
	return t, nil
}

func open(ctx context.Context, spec Spec) (t *Tree, err error) {
	if !filepath.IsAbs(spec.Dir) || !filepath.IsAbs(spec.State) {
		return nil, fmt.Errorf("%q and %q must be absolute paths", spec.Dir, spec.State)
	}
	spec.Dir, spec.State = resolveFolder(spec.Dir), resolveFolder(spec.State)
	if paths.Within(spec.Dir, spec.State) {
		return nil, fmt.Errorf("its state, %s, would be removed with it", spec.State)
	}
	t = &Tree{spec: spec, store: store{spec.Launcher, spec.State + ".git", spec.Dir}}
	t.repo, err = findRepository(ctx, spec.Launcher, spec.Dirs.Workspace)
	if err != nil {
		return nil, err
	}
	t.registration = registrationOf(t.repo.commonDir, spec.Dir)
	t.claim, err = acquireClaim(ctx, spec.Dir)
	if err != nil {
		return nil, err
	}
	if err := t.setUp(ctx); err != nil {
		t.claim.release()
		return nil, err
	}
	return t, nil
}

// resolveFolder resolves the links above a path.
func resolveFolder(path string) string {
	path = filepath.Clean(path)
	return filepath.Join(paths.Resolve(filepath.Dir(path)), filepath.Base(path))
}

func (t *Tree) setUp(ctx context.Context) (err error) {
	t.state, err = loadState(t.spec.State)
	if err != nil {
		return err
	}
	mine := owner{Registration: t.registration.path, State: t.spec.State}
	switch {
	case t.state.Workspace != "" && t.state.Workspace != t.spec.Dirs.Workspace:
		return fmt.Errorf("it was made from %s, not from %s", t.state.Workspace, t.spec.Dirs.Workspace)
	case t.state.Live != "" && (t.state.Live != t.spec.Dir || !isFolder(t.spec.Dir)):
		return t.lost()
	case t.state.Live == "" && t.claim.owner != mine && !isVacant(t.spec.Dir):
		return fmt.Errorf("%s already exists; remove it, or choose another folder", t.spec.Dir)
	}
	if err := t.claim.setOwner(mine); err != nil {
		return err
	}
	if t.state.Live != "" {
		return t.connect(ctx)
	}
	if err := t.build(ctx); err != nil {
		return errors.Join(err, t.claim.clear())
	}
	return nil
}

func (t *Tree) lost() error {
	return fmt.Errorf("%s was removed before its changes were saved; start the run afresh", t.state.Live)
}

// build starts from nothing, whatever a killed Open or Close left. Saving the state is its last act.
func (t *Tree) build(ctx context.Context) (err error) {
	if err := errors.Join(t.registration.remove(), removeAll(t.spec.Dir)); err != nil {
		return err
	}
	if err := os.Mkdir(t.spec.Dir, 0o700); err != nil {
		return err
	}
	if t.state.Base == "" {
		err = t.copyWorkspace(ctx)
	} else {
		err = t.restoreSaved(ctx)
	}
	if err == nil {
		err = t.connect(ctx)
	}
	if err != nil {
		return err
	}
	t.state.Live = t.spec.Dir
	return t.state.save(t.spec.State)
}

func (t *Tree) restoreSaved(ctx context.Context) error {
	err := t.store.checkOut(ctx, t.state.Saved)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("its saved files cannot be read, "+
			"perhaps since git has pruned the commit that it began from; start the run afresh: %w", err)
	}
	return err
}

func (t *Tree) copyWorkspace(ctx context.Context) error {
	if err := t.store.create(ctx, t.repo); err != nil {
		return err
	}
	names, err := t.repo.list(ctx, t.repo.root, t.isOwn)
	if err != nil {
		return err
	}
	names, err = copyFiles(ctx, t.repo.root, t.spec.Dir, names)
	if err != nil {
		return err
	}
	base, err := t.store.begin(ctx, names)
	t.state = state{Workspace: t.spec.Dirs.Workspace, Base: base, Saved: base, Head: t.repo.head}
	return err
}

// isOwn picks out the agent's own files, which a workspace such as the home folder holds.
func (t *Tree) isOwn(path string) bool {
	for _, own := range []string{t.spec.Dirs.DataDir, t.spec.Dir, t.store.dir} {
		if own != "" && paths.Within(own, path) && !paths.Within(own, t.repo.root) {
			return true
		}
	}
	return filepath.Ext(path) == claimSuffix && readOwner(path) != owner{}
}

// connect makes the folder a worktree of the repository, or mends it as one.
func (t *Tree) connect(ctx context.Context) error {
	if err := t.registration.link(); err != nil {
		return err
	}
	if err := t.register(ctx); err != nil {
		return err
	}
	root, err := os.OpenRoot(t.spec.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.MkdirAll(t.launchFolder(), 0o777) // it may be empty, or ignored
}

// register gives git a record of the worktree, unless it has a sound one.
func (t *Tree) register(ctx context.Context) error {
	if isFolder(t.registration.path) {
		if head, err := t.repo.resolve(ctx, t.registration.head()); head != "" || err != nil {
			return err
		}
	}
	head, err := t.repo.resolve(ctx, t.state.Head)
	if err != nil {
		return err
	}
	head = cmp.Or(head, t.repo.head) // git prunes a commit made inside, in time
	return t.registration.create(ctx, t.repo, head, func(index string) error { return t.store.indexFor(ctx, head, index) })
}

func (t *Tree) launchFolder() string {
	if rel, err := filepath.Rel(t.spec.Dirs.Workspace, t.spec.Dirs.Dir); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return "."
}

// Dirs is the caller's, with Workspace and Dir moved into the worktree.
func (t *Tree) Dirs() paths.Dirs {
	dirs := t.spec.Dirs
	dirs.Workspace, dirs.Dir = t.spec.Dir, filepath.Join(t.spec.Dir, t.launchFolder())
	return dirs
}

// Patch gives all that has changed since the first Open, committed or not, as
// valid UTF-8 that apply_patch and git apply take. It is empty if nothing has
// changed. After Close it gives what was saved.
func (t *Tree) Patch(ctx context.Context) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now, err := t.snapshot(ctx)
	var patch string
	if err == nil && now != t.state.Base {
		patch, err = t.store.diff(ctx, t.state.Base, now)
	}
	if err != nil {
		return "", fmt.Errorf("cannot make a patch of the worktree: %w", err)
	}
	return patch, nil
}

func (t *Tree) snapshot(ctx context.Context) (string, error) {
	switch {
	case t.state.Live == "":
		return t.state.Saved, nil
	case !isFolder(t.spec.Dir):
		return "", t.lost()
	}
	return t.store.snapshot(ctx, t.registration.index())
}

// Close saves the worktree's files, but for new ignored ones, and then removes
// it and git's record of it. If they cannot be saved, the worktree stays.
func (t *Tree) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	claim := t.claim
	if claim == nil {
		return nil
	}
	t.claim = nil
	defer claim.release()
	if !isFolder(t.spec.Dir) {
		return errors.Join(t.lost(), claim.clear())
	}
	if err := t.save(); err != nil {
		return fmt.Errorf("the worktree stays in %s, since its changes could not be saved: %w", t.spec.Dir, err)
	}
	return errors.Join(t.store.dropIndexes(), claim.clear())
}

func (t *Tree) save() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	closed := t.state
	closed.Saved, err = t.snapshot(ctx)
	if err != nil {
		return err
	}
	head, err := t.repo.resolve(ctx, t.registration.head())
	if err != nil {
		return err
	}
	closed.Head, closed.Live = cmp.Or(head, closed.Head), ""
	err = closed.save(t.spec.State)
	if err == nil {
		t.state = closed
	}
	return err
}
