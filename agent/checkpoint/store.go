// Package checkpoint records what each call does to files, and takes it back.
//
// A file tool names its targets, which are saved before it runs. A confined command's
// system calls wait for the Keeper. Any other call may change anything, so the mirror keeps
// a copy of the workspace, brings it up to date before and after the call, and compares the two.
// All three give the same Changes, whose contents lie in one folder of objects.
//
// Git does not do this work: it knows neither modes nor empty folders, stops at
// nested repositories, and takes longer to start and look than a step may last.
package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"agentrc/internal/gitdir"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

// storeFolder lies in a workspace's state folder. A new format gets a new name.
const storeFolder = "checkpoints/v1"

// limits bound the store's time and space. Tests lower them.
type limits struct {
	hashed     int64 // bytes in a file that is known by its content, not its version
	reserve    int64 // bytes of the disk that stay free
	turn       int64 // bytes that one turn's commands may have copied
	touched    int   // paths that one command may change
	patch      int64 // bytes of content in the patch of what an undo replaced
	target     int64 // bytes in a file that is saved by name
	file       int64 // bytes in a file that is copied ahead of commands
	fileIfFull int64 // the same, when the workspace would not fit otherwise
	total      int64 // bytes copied ahead of commands
	entries    int64 // files and folders in the workspace
	garbage    int64 // bytes of outdated copies that are never worth a fresh start
	// watched is the number of entries from which a notifier is cheaper than listing every folder.
	watched     int64
	copyTimeout time.Duration // how long a command waits for the copy
	tick        time.Duration // how long after a write another may leave the same timestamps
}

func defaultLimits() limits {
	return limits{
		hashed: 1 << 20, reserve: 8 << 20, turn: 4 << 30, touched: 500_000, patch: 64 << 20,
		target: 128 << 20, file: 16 << 20, fileIfFull: 1 << 20, total: 512 << 20, entries: 200_000, garbage: 64 << 20,
		watched: 1000, copyTimeout: 10 * time.Second, tick: 50 * time.Millisecond,
	}
}

// Store keeps the checkpoints of one workspace. It is safe for concurrent use,
// and other processes may use the same data meanwhile.
type Store struct {
	dirs     paths.Dirs
	limits   limits
	objects  objects
	mirror   mirror
	keeper   Keeper
	launcher *proc.Launcher
	// global returns the user's own ignore rules.
	global func() string
	// commonGitDir returns the folder that has the objects and refs of the workspace's repository.
	commonGitDir func() string
	// freeSpace asks the file system. Tests replace it.
	freeSpace func(dir string) int64
	// bornBefore asks the file system. Tests replace it, to play one with or without birth times.
	bornBefore func(path string, moment time.Time) bool

	life    context.Context
	stop    context.CancelFunc
	working sync.WaitGroup

	// logging is held from the end of a call until its changes are in the log. It is taken before ending.
	logging sync.Mutex
	// ending lets one call at a time claim changes, so that none is recorded twice.
	ending sync.Mutex

	mu           sync.Mutex // guards what follows
	open         []*Watch   // oldest first
	repositories map[string]*repository
	warmed       time.Time
	pruned       time.Time
	refusal      refusal // why the workspace is not copied, if it is not
	copyOverdue  bool    // a command has given up waiting for the copy, which is not done yet
}

// New returns the store of a workspace. It does no work.
func New(dirs paths.Dirs, launcher *proc.Launcher) *Store {
	dir := filepath.Join(dirs.StateDir(), storeFolder)
	s := &Store{dirs: dirs, limits: defaultLimits()}
	s.objects = objects{dir: filepath.Join(dir, objectFolder), claims: &claims{store: dir}}
	s.mirror = mirror{store: s, dirs: dirs, dir: dir, limits: &s.limits}
	s.keeper.store, s.keeper.generated.store = s, s
	s.keeper.open(dir)
	s.launcher, s.global, s.repositories = launcher, sync.OnceValue(s.globalIgnores), map[string]*repository{}
	s.commonGitDir = sync.OnceValue(func() string { return gitdir.Common(gitdir.Of(dirs.Workspace)) })
	s.bornBefore, s.freeSpace = bornBefore, freeSpace
	s.life, s.stop = context.WithCancel(context.Background())
	return s
}

// UseSession makes the keeper note what it keeps in a session's folder, and take up what an earlier run noted there.
// What is saved from now on is that session's.
func (s *Store) UseSession(dir string) {
	s.keeper.open(dir)
	s.objects.claims.use(dir)
}

// Keeper returns what keeps files from confined commands.
func (s *Store) Keeper() *Keeper { return &s.keeper }

// Hide keeps the mirror from copying some folders. hidden must be quick, and safe for concurrent use.
func (s *Store) Hide(hidden func(path string) bool) { s.mirror.hidden.Store(&hidden) }

// Close ends the work in the background, and keeps what it had done so far.
func (s *Store) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.working.Wait()
	s.mirror.close()
	s.keeper.open(s.keeper.journal.dir)
	s.objects.claims.use("")
}

// Content returns a file's bytes or a link's target. What is absent or a folder has none.
func (s *Store) Content(state State) ([]byte, error) {
	switch {
	case state.hasContent() && isVersion(state.id):
		return s.objects.get(state.id, s.limits.file)
	case state.hasContent():
		return s.objects.get(state.id, s.limits.target)
	case state.kind == other:
		return nil, errLost
	default:
		return nil, nil
	}
}

// Contents returns a function like Content, for the states in some changes. It also finds a
// content that was not saved, for as long as the file that one of the changes made still has it.
func (s *Store) Contents(changes []Change) func(State) ([]byte, error) {
	madeAt := map[string]string{}
	for _, c := range changes {
		madeAt[c.After.id] = c.Path
	}
	return func(state State) ([]byte, error) {
		content, err := s.Content(state)
		if errors.Is(err, errLost) && madeAt[state.id] != "" {
			now := read(madeAt[state.id], s.limits.file)
			if now.hashed && (now.id == state.id || versionOf(&now.info) == state.id) {
				return now.content, nil
			}
		}
		return content, err
	}
}

// has reports whether a state can be restored.
func (s *Store) has(state State) (bool, error) {
	if state.hasContent() && isVersion(state.id) {
		_, err := os.Lstat(s.objects.path(state.id))
		return err == nil, nil
	}
	_, err := s.Content(state)
	if errors.Is(err, errLost) {
		return false, nil
	}
	return err == nil, err
}

// background reports whether it started the work, which it does unless the store is closed.
func (s *Store) background(work func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return false
	}
	s.working.Go(work)
	return true
}

// due reports whether a period has passed since last, and if so starts the next.
func (s *Store) due(last *time.Time, period time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(*last) < period {
		return false
	}
	*last = time.Now()
	return true
}
