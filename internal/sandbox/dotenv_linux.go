package sandbox

import (
	"encoding/binary"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"agentrc/internal/sandbox/survey"
	"agentrc/internal/text"
)

const markedNote = "%s was read in the sandbox, where the values of %s are hidden behind marks. " +
	"If they are needed, the user can name the file in sandbox { read = { ... } }."

// markedFiles tells which of the files with marks in them have been read.
type markedFiles struct {
	// notifier is an inotify descriptor, once there is a file to watch.
	notifier int
	watched  map[int][]survey.Guard
}

// watchMarked does without the notes if the system has no watch to spare: the marks themselves still tell.
func (ns *namespaces) watchMarked(guards map[string]survey.Guard) {
	m := &ns.marked
	clear(m.watched)
	for _, g := range guards {
		staged, isStaged := ns.files[g.Placeholder]
		if g.Marked == nil || !isStaged {
			continue
		}
		if m.watched == nil {
			notifier, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
			if err != nil {
				return
			}
			m.notifier, m.watched = notifier, map[int][]survey.Guard{}
		}
		watch, err := unix.InotifyAddWatch(m.notifier, ns.inStage(staged.name), unix.IN_ACCESS)
		if err == nil {
			m.watched[watch] = append(m.watched[watch], g)
		}
	}
}

// noteMarked returns a note for each such file that was read since the last call.
func (s *Sandbox) noteMarked(m *markedFiles) (notes []string) {
	if m.watched == nil {
		return nil
	}
	// The events of a watched file carry no name, so all have one size.
	for events := make([]byte, 4096); ; {
		n, err := unix.Read(m.notifier, events)
		if err != nil || n == 0 {
			slices.Sort(notes)
			return notes
		}
		for event := range slices.Chunk(events[:n], unix.SizeofInotifyEvent) {
			for _, g := range m.watched[int(binary.NativeEndian.Uint32(event))] {
				note := fmt.Sprintf(markedNote, s.dirs.Show(g.Path), text.List(g.Marked, maxNamed))
				if len(notes) < maxNamed && !slices.Contains(notes, note) {
					notes = append(notes, note)
				}
			}
		}
	}
}

func (m *markedFiles) close() {
	if m.watched != nil {
		_ = unix.Close(m.notifier)
		m.watched = nil
	}
}
