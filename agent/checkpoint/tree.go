package checkpoint

import (
	"sort"
	"strings"
	"time"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
)

// snapshot is the workspace at one moment. It never changes, and shares the
// listings of unchanged folders with the snapshot before it.
type snapshot struct {
	root   *node
	copies *pack
	taken  time.Time
}

// node is one folder of a snapshot.
type node struct {
	path string
	listing
	subs  []*node
	self  State // absent if the folder has gone, other if it could not be listed
	inode uint64
	// matched is set if ignore rules match the folder, which was entered for what git tracks in it.
	matched bool
	scope   scope
}

// listing is what a folder holds, packed, since it is most of the memory used.
type listing struct {
	names    string           // end to end, sorted
	entries  []entry          // in the same order
	hash     fingerprint.Hash // of the folder
	bytes    int64            // in the copies of its files
	optional int64            // the part of those that isOptional
	watch    int32            // the notifier's number for the folder, if it reports on it
	// needsRescan is set if the folder may need another look although the notifier is silent.
	needsRescan bool
	// ignores is set if rules match something here, so that git's index matters.
	ignores bool
}

// coverage says whether an entry can be restored, and if not, why.
type coverage uint8

const (
	covered coverage = iota
	pending          // about to be copied
	ignored
	large
	unsaved
	gitFolder
	growing
	// No entry has these, which are more things that undo does not cover.
	movedIn
	generated
	appended
	givenUp
	unread
	movedHead
)

type entry struct {
	hash  fingerprint.Hash
	inode uint64
	// offset is where the copy of a file or link starts, or a folder's index in subs.
	offset    int64
	size, sum uint32
	nameEnd   uint32
	mode      uint16 // with hardLinked
	kind      kind
	coverage  coverage
	// growths counts the scans in which the file was found longer, since it last was replaced or shrank.
	growths uint8
}

// hardLinked is set in the mode of a file with hard links.
const hardLinked = 1 << 15

func (e entry) entered() bool { return e.kind == folder && e.coverage == covered }

func (e entry) copied() bool { return e.coverage == covered && (e.kind == file || e.kind == link) }

func (l *listing) name(i int) string {
	start := uint32(0)
	if i > 0 {
		start = l.entries[i-1].nameEnd
	}
	return l.names[start:l.entries[i].nameEnd]
}

// lookUp returns the entry with a name, or the zero entry, which is absent.
func (l *listing) lookUp(name string) entry {
	if i, found := sort.Find(len(l.entries), func(i int) int { return strings.Compare(name, l.name(i)) }); found {
		return l.entries[i]
	}
	return entry{}
}

func (l *listing) has(name string) bool { return l.lookUp(name).kind != absent }

// sub returns the folder that an entry stands for, or an empty one.
func (n *node) sub(e entry) *node {
	if !e.entered() {
		return &node{}
	}
	return n.subs[e.offset]
}

// find returns the entry of a path, which may be absent, if the snapshot covers it.
func (s *snapshot) find(path string) (e entry, ok bool) {
	n := s.root
	if path == n.path || !paths.Within(n.path, path) {
		return e, false
	}
	for name := range strings.SplitSeq(path[len(n.path)+1:], "/") {
		e = n.lookUp(name)
		if e.coverage != covered || n.self.kind == other {
			return e, false
		}
		n = n.sub(e)
	}
	return e, true
}
