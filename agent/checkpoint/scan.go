package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"agentrc/internal/fingerprint"
	"agentrc/internal/fswatch"
	"agentrc/internal/nofollow"
	"agentrc/internal/safewrite"
)

// maxWorkers bounds the threads that look at or copy files.
const maxWorkers = 8

// scan lists the workspace again, reusing what has not changed. It reads no
// content: the files that need copying are left pending.
type scan struct {
	*mirror
	ctx     context.Context
	fail    context.CancelCauseFunc
	started time.Time
	// dirty holds the folders that the notifier reported. If nil, any may have changed.
	dirty fswatch.Dirty
	// keepCovered goes on copying what has become ignored since the last scan, for a command under way.
	keepCovered bool
	thorough    bool

	workers errgroup.Group

	entries, bytes atomic.Int64
	// required is the part of bytes that dropOptional may not leave out.
	required atomic.Int64
	// hardLinkChanged is set if a hard-linked file changed. Its other names may lie in folders that are not dirty.
	hardLinkChanged atomic.Bool

	mu      sync.Mutex
	waiting []*node // those with pending entries
}

func (s *scan) run(ctx context.Context, old *node) (*node, error) {
	s.ctx, s.fail = context.WithCancelCause(ctx)
	defer s.fail(nil)
	s.started = time.Now()
	s.workers.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	root := &node{path: s.dirs.Workspace}
	var info unix.Stat_t
	if unix.Lstat(root.path, &info) == nil {
		root.inode = info.Ino
	}
	s.visit(root, old, scope{})
	_ = s.workers.Wait() // a failure cancels the context
	return root, context.Cause(s.ctx)
}

// visit fills in n, of which only the path, inode and matched are known.
func (s *scan) visit(n, old *node, above scope) {
	if s.ctx.Err() != nil {
		return
	}
	if !s.dirty.Has(old.watch) && !old.needsRescan && old.inode == n.inode {
		source := old.scope.source
		if source.Repository { // the notifier does not report on .git
			source = s.store.readIgnores(n.path, old.has)
		}
		n.scope = s.scopeOf(n, above, old.scope, source)
		if n.scope.ignoresSameAs(old) {
			s.reuse(n, old)
			return
		}
	}
	s.list(n, old, above)
	for i, e := range n.entries {
		if !e.entered() {
			continue
		}
		sub, oldSub := n.sub(e), old.sub(old.lookUp(n.name(i)))
		started := s.workers.TryGo(func() error {
			s.visit(sub, oldSub, n.scope)
			return nil
		})
		if !started {
			s.visit(sub, oldSub, n.scope)
		}
	}
}

func (s *scan) reuse(n, old *node) {
	n.listing, n.self = old.listing, old.self
	s.addEntries(len(n.entries))
	s.addBytes(&n.listing)
	n.subs = make([]*node, len(old.subs))
	for i, oldSub := range old.subs {
		n.subs[i] = &node{path: oldSub.path, inode: oldSub.inode, matched: oldSub.matched}
		s.visit(n.subs[i], oldSub, n.scope)
	}
}

func (s *scan) addEntries(entries int) {
	if s.entries.Add(int64(entries)) > s.limits.entries {
		s.fail(refusal(fmt.Sprintf("the workspace has over %d files and folders that git does not ignore", s.limits.entries)))
	}
}

func (s *scan) addBytes(l *listing) {
	s.bytes.Add(l.bytes)
	if s.required.Add(l.bytes-l.optional) > s.limits.total {
		s.fail(refusal(fmt.Sprintf("the workspace has over %d MiB of files that git does not ignore", s.limits.total>>20)))
	}
}

// list looks at every entry of one folder.
func (s *scan) list(n, old *node, above scope) {
	// A small workspace does without, since ending a notifier holds up the program's exit.
	if s.entries.Load() >= s.limits.watched {
		s.startNotifier.Do(func() { s.notifier.Store(fswatch.New()) })
	}
	dir, watch, err := s.notifier.Load().OpenFolder(n.path)
	if err != nil {
		if !nofollow.Missing(err) {
			n.self.kind = other
		}
		return
	}
	defer dir.Close()
	fd := int(dir.Fd())
	var info unix.Stat_t
	err = unix.Fstat(fd, &info)
	n.watch, n.self, n.inode = watch, shapeOf(&info), info.Ino
	n.hash = fingerprint.Of(&info).HashAt(s.started, s.limits.tick)
	names, listErr := s.namesIn(dir, n, old)
	n.scope = s.scopeOf(n, above, old.scope, s.store.readIgnores(n.path, func(name string) bool {
		_, found := slices.BinarySearch(names, name)
		return found
	}))
	if err != nil || listErr != nil || s.examineAll(n, old, fd, names) != nil {
		n.listing, n.subs, n.self = listing{}, nil, State{kind: other}
	}
}

func (s *scan) namesIn(dir *os.File, n, old *node) (names []string, err error) {
	if old.hash.Unchanged(n.hash) && !old.needsRescan {
		names = make([]string, len(old.entries))
		for i := range names {
			names[i] = old.name(i)
		}
		s.addEntries(len(names))
		return names, nil
	}
	for s.ctx.Err() == nil && err == nil {
		var more []string
		more, err = dir.Readdirnames(4096)
		names = append(names, more...)
		s.addEntries(len(more))
	}
	if !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, s.ctx.Err())
	}
	slices.Sort(names)
	return names, nil
}

func (s *scan) examineAll(n, old *node, fd int, names []string) error {
	n.entries = make([]entry, 0, len(names))
	joined := make([]byte, 0, len(old.names))
	sameRules := n.scope.ignoresSameAs(old) && !old.needsRescan
	n.ignores = sameRules && old.ignores
	waits := false
	for _, name := range names {
		if safewrite.IsSpare(name) { // another agent's write is under way, whose leavings undo must not bring back
			continue
		}
		info, err := nofollow.Path{Dir: fd, Name: name}.Stat()
		if nofollow.Missing(err) {
			n.needsRescan = true // the names must be read again
			continue
		}
		if err != nil || s.ctx.Err() != nil {
			return errors.Join(err, s.ctx.Err())
		}
		if kindOf(&info) == folder && s.skips(n.path+"/"+name) {
			continue
		}
		e := s.examine(n, name, &info, old.lookUp(name), sameRules)
		joined = append(joined, name...)
		e.nameEnd = uint32(len(joined))
		n.entries = append(n.entries, e)
		if e.copied() || e.coverage == pending {
			n.bytes += int64(e.size)
		}
		if s.isOptional(e) {
			n.optional += int64(e.size)
		}
		waits = waits || e.coverage == pending
	}
	n.names = old.names
	if n.names != string(joined) {
		n.names = string(joined)
	} else if !waits && slices.Equal(n.entries, old.entries) {
		n.entries = old.entries
	}
	s.addBytes(&n.listing)
	if waits {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.waiting = append(s.waiting, n)
	}
	return nil
}

// skips reports whether a folder must not be copied, or even listed.
func (s *scan) skips(dir string) bool {
	hidden := s.hidden.Load()
	return dir == s.dataDir() || hidden != nil && (*hidden)(dir)
}

// examine makes the entry for one name. If sameRules, the ignore rules are as they were for old.
func (s *scan) examine(n *node, name string, info *unix.Stat_t, old entry, sameRules bool) entry {
	shape := shapeOf(info)
	e := entry{kind: shape.kind, mode: shape.mode, inode: info.Ino}
	if e.kind != folder {
		e.hash = fingerprint.Of(info).HashAt(s.started, s.limits.tick)
	}
	same := e.kind != folder && old.hash.Unchanged(e.hash)
	if shape.inode != 0 {
		e.mode |= hardLinked
		n.needsRescan = true // a write through another name is reported in that name's folder
		if !same {
			s.hardLinkChanged.Store(true)
		}
	}
	// A log that has come to rest is covered again, but not while a command waits.
	if same && old.coverage == growing && s.thorough {
		same, old = false, entry{}
	}
	if same && sameRules {
		return old
	}

	matched := n.scope.matches(n.path, name, e.kind)
	n.ignores = n.ignores || matched
	hidden := matched && !n.scope.repo.tracks(s.store, n.path+"/"+name)
	if hidden && s.keepCovered && old.kind != absent && old.coverage == covered {
		hidden, n.needsRescan = false, true
	}
	switch {
	case e.kind == folder && name == ".git":
		e.coverage = gitFolder
	case hidden:
		e.coverage = ignored
	case e.kind == folder:
		e.offset = int64(len(n.subs))
		n.subs = append(n.subs, &node{path: n.path + "/" + name, inode: info.Ino, matched: matched})
	case same && old.coverage != ignored:
		return old
	case e.kind == other:
		e.coverage = unsaved
	case info.Size > s.limits.file:
		e.coverage = large
	case e.countGrowth(old, info.Size) > maxGrowths && info.Size > minGrowing:
		e.coverage, e.size = growing, uint32(info.Size)
	default:
		e.coverage, e.size = pending, uint32(info.Size)
		if old.copied() && old.size == e.size { // it may well have the same content
			e.offset, e.sum = old.offset, old.sum
		}
	}
	return e
}

// A file of minGrowing bytes that has only grown in more than maxGrowths scans is taken for a log, and copied no more.
const maxGrowths, minGrowing = 2, 256 << 10

func (e *entry) countGrowth(old entry, size int64) uint8 {
	if old.inode == e.inode && size >= int64(old.size) {
		e.growths = old.growths
		if size > int64(old.size) {
			e.growths = min(old.growths, maxGrowths) + 1
		}
	}
	return e.growths
}
