package session

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"agentrc/agent/event"
)

// maxTitle keeps thousands of pasted first messages out of memory.
const maxTitle = 1000

// Summary describes a saved session.
type Summary struct {
	ID string
	event.Start
	// Updated is when the log was last written.
	Updated time.Time
	// Title is the start of the first message.
	Title string
	// Workflow is set instead for a workflow's run.
	Workflow *event.Workflow
}

// Label is the first message, or what a workflow's run was.
func (s Summary) Label() string {
	if s.Workflow != nil {
		return strings.Join(append([]string{"[workflow]", s.Workflow.File}, s.Workflow.Args...), " ")
	}
	return cmp.Or(s.Title, "[no message]")
}

func (s Summary) hasLog() bool { return !s.Updated.IsZero() }

func lastUsedFirst(a, b Summary) int {
	return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(b.ID, a.ID))
}

// absorb takes in one of a log's first events, and reports whether it needs more.
func (s *Summary) absorb(ev event.Event) bool {
	var title string
	switch record := ev.Data.(type) {
	case event.Start:
		s.Start = record
		return true
	case event.Workflow:
		s.Workflow = &record
	case event.Began:
		title = record.Title
	case event.Prompt:
		if ev.Agent != "" {
			return true
		}
		title = record.Text
	default:
		return true
	}
	s.Title = strings.Clone(cut(title, maxTitle))
	return false
}

// cut shortens text to at most size bytes, between characters.
func cut(text string, size int) string {
	const mark = "…"
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:max(0, size-len(mark))], "") + mark
}

// openLog does not wait on a named pipe that stands in a log's place.
func (s Store) openLog(id string) (*os.File, error) {
	return os.OpenFile(s.path(id), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Describe reads the session id as far as its first message. What cannot be
// read stays empty, so that one bad session does not hide the others.
func (s Store) Describe(id string) Summary {
	summary := Summary{ID: id}
	file, err := s.openLog(id)
	if err != nil {
		return summary
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return summary
	}
	summary.Updated = info.ModTime()
	for ev, err := range decode(file, nil) {
		if err == nil && !summary.absorb(ev) {
			break
		}
	}
	return summary
}

// folders names all that may be a session, in no order.
func (s Store) folders() ([]string, error) {
	dir, err := os.Open(s.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	var ids []string
	for _, entry := range entries {
		if entry.Type()&(fs.ModeDir|fs.ModeSymlink) != 0 && CheckID(entry.Name()) == nil {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}

// scan describes every folder, with a log or without, the last used first.
func (s Store) scan() ([]Summary, error) {
	ids, err := s.folders()
	if err != nil {
		return nil, err
	}
	all := make([]Summary, len(ids))
	share(len(ids), func(mine iter.Seq[int]) {
		for i := range mine {
			all[i] = s.Describe(ids[i])
		}
	})
	slices.SortFunc(all, lastUsedFirst)
	return all, nil
}

// share deals the numbers below count to a few workers, and waits for them.
func share(count int, work func(mine iter.Seq[int])) {
	const maxWorkers = 8
	var dealt atomic.Int64
	var workers sync.WaitGroup
	mine := func(yield func(int) bool) {
		for {
			if i := int(dealt.Add(1)) - 1; i >= count || !yield(i) {
				return
			}
		}
	}
	for range min(count, maxWorkers, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(func() { work(mine) })
	}
	work(mine)
	workers.Wait()
}
