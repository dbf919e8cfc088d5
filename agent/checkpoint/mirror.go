package checkpoint

import (
	"context"
	"hash/maphash"
	"sync"
	"sync/atomic"

	"agentrc/internal/fswatch"
	"agentrc/internal/paths"
)

// mirror keeps the copy of the workspace against which commands are compared.
type mirror struct {
	dirs   paths.Dirs
	dir    string
	store  *Store
	hidden atomic.Pointer[func(path string) bool]
	limits *limits
	// tight is set while the workspace fits only without its larger files.
	tight atomic.Bool

	resolve sync.Once
	data    string

	mu            sync.Mutex // held for a whole refresh
	seed          maphash.Seed
	latest        snapshot
	indexStale    bool // latest has copies that the index on disk lacks
	notifier      atomic.Pointer[fswatch.Notifier]
	startNotifier sync.Once
	// notifierComplete is set if the notifier has reported every change since latest.
	notifierComplete bool
}

// refreshOptions says how to refresh the mirror.
type refreshOptions struct {
	// thorough is for when nobody waits: look at every file, and tidy up.
	thorough bool
	// dry only finds out whether a copy could be made.
	dry bool
	// alone reports whether no command's end will be compared with an earlier snapshot.
	alone func() bool
}

func (m *mirror) dataDir() string {
	m.resolve.Do(func() { m.data = paths.Resolve(m.dirs.DataDir) })
	return m.data
}

// refresh returns the workspace as it is now.
func (m *mirror) refresh(ctx context.Context, r refreshOptions) (*snapshot, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	workspace := m.dirs.Workspace
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case workspace == "/" || m.dirs.Home != "" && paths.Within(workspace, paths.Resolve(m.dirs.Home)):
		return nil, refusal("the workspace holds the home folder")
	case paths.Within(m.dataDir(), workspace) && paths.Within(workspace, paths.Resolve(m.dir)):
		return nil, refusal("the workspace is the agent's own data folder")
	}

	alone, first := r.alone(), m.latest.root == nil
	if first {
		m.seed, m.latest = maphash.MakeSeed(), loadIndex(m.dir)
	}
	root, done, err := m.scan(ctx, r.thorough, !alone)
	if err == nil && alone && m.needsNewPack(done.bytes.Load(), r.thorough) {
		m.latest.copies.close()
		m.latest, m.indexStale, first = snapshot{root: &node{}}, false, true
		root, done, err = m.scan(ctx, true, false)
	}
	if err == nil && m.latest.copies == nil && !r.dry {
		m.latest.copies, err = createPack(m.dir)
		m.indexStale = err == nil
	}
	if err != nil {
		return nil, err
	}

	m.tight.Store(done.bytes.Load() > m.limits.total)
	done.dropOptional()
	if err := new(budget).spend(m.store, done.pendingBytes()); err != nil {
		return nil, refusal("a copy of the workspace would leave too little of the disk free")
	}
	if r.dry {
		return &snapshot{}, nil
	}
	err = done.copyPending(ctx)
	m.indexStale = m.indexStale || len(done.waiting) > 0
	if err != nil {
		if ctx.Err() != nil { // closing: the next process carries on from here
			m.latest.root = root
		}
		return nil, err
	}
	m.latest.root, m.notifierComplete = root, true
	if first || r.thorough {
		m.saveIndex()
	}
	return &snapshot{root, m.latest.copies, done.started}, nil
}

func (m *mirror) scan(ctx context.Context, thorough, keepCovered bool) (*node, *scan, error) {
	s := &scan{mirror: m, thorough: thorough, keepCovered: keepCovered, dirty: m.notifier.Load().Drain()}
	if thorough || !m.notifierComplete {
		s.dirty = nil
	}
	m.notifierComplete = false // what was drained is lost unless this refresh succeeds
	root, err := s.run(ctx, m.latest.root)
	if err == nil && s.dirty != nil && s.hardLinkChanged.Load() {
		return m.scan(ctx, true, keepCovered)
	}
	return root, s, err
}

// needsNewPack reports whether to start a new pack, as this one is damaged or mostly outdated.
func (m *mirror) needsNewPack(live int64, thorough bool) bool {
	copies, allowed := m.latest.copies, 2*live+m.limits.garbage
	if !thorough {
		allowed += 4 * m.limits.garbage
	}
	return copies != nil && (copies.damaged.Load() || copies.size() > allowed)
}

// dropOptional leaves out the larger files if the workspace is too big to copy with them.
func (s *scan) dropOptional() {
	if s.bytes.Load() <= s.limits.total {
		return
	}
	for _, n := range s.waiting {
		for i, e := range n.entries {
			if e.coverage == pending && s.isOptional(e) {
				n.bytes -= int64(e.size)
				n.optional -= int64(e.size)
				n.entries[i].coverage = large
			}
		}
	}
}

// isOptional holds for a file that is copied already too, which then costs nothing more.
func (s *scan) isOptional(e entry) bool {
	return (e.coverage == pending || e.copied()) && int64(e.size) > s.limits.fileIfFull
}

func (s *scan) pendingBytes() (bytes int64) {
	for _, n := range s.waiting {
		for _, e := range n.entries {
			if e.coverage == pending {
				bytes += int64(e.size)
			}
		}
	}
	return bytes
}

func (m *mirror) saveIndex() {
	// Without an index the next process only has to copy again.
	if m.indexStale {
		err := writeIndex(m.dir, m.latest)
		m.indexStale = err != nil
	}
}

func (m *mirror) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.saveIndex()
	m.notifier.Swap(nil).Close()
	m.latest.copies.close()
	m.latest, m.indexStale = snapshot{}, false
}
