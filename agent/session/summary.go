package session

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"agentrc/agent/event"
	"agentrc/internal/text"
)

// maxTitle keeps thousands of pasted first messages out of memory.
const maxTitle = 1000

// Summary describes a saved session.
type Summary struct {
	ID string
	event.Start
	// Updated is when the log was last written.
	Updated time.Time
	// Name is the one that the user gave it, if any.
	Name string
	// Title is the start of the first message.
	Title string
	// Workflow is set instead for a workflow's run.
	Workflow *event.Workflow
}

// Label is the name, else the first message, or what a workflow's run was.
func (s Summary) Label() string {
	if s.Workflow != nil {
		return strings.Join(append([]string{"[workflow]", s.Workflow.File}, s.Workflow.Args...), " ")
	}
	return cmp.Or(s.Name, s.Title, "[no message]")
}

func (s Summary) hasLog() bool { return !s.Updated.IsZero() }

func lastUsedFirst(a, b Summary) int {
	return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(b.ID, a.ID))
}

// apply takes in one of a log's first events, and reports whether the summary needs more.
func (s *Summary) apply(ev event.Event) bool {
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
		title = record.AsTyped()
	default:
		return true
	}
	s.Title = strings.Clone(text.Fit(title, maxTitle))
	return false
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
	summary.Updated, summary.Name = info.ModTime(), s.nameOf(id)
	for lines := scanLines(file); lines.Scan(); {
		ev, err := decodeLine(lines.Bytes())
		if err == nil && !summary.apply(ev) {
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
	return s.describeAll(ids), nil
}

// describeAll describes sessions, the last used first.
func (s Store) describeAll(ids []string) []Summary {
	all := make([]Summary, len(ids))
	inParallel(len(ids), func(i int) { all[i] = s.Describe(ids[i]) })
	slices.SortFunc(all, lastUsedFirst)
	return all
}

// inParallel calls work for each number below count, and waits for the calls.
func inParallel(count int, work func(i int)) {
	// Most calls take microseconds, which is too little for a goroutine each.
	const chunk, maxWorkers = 16, 8
	var group errgroup.Group
	group.SetLimit(min(maxWorkers, runtime.GOMAXPROCS(0)))
	for start := 0; start < count; start += chunk {
		group.Go(func() error {
			for i := start; i < min(start+chunk, count); i++ {
				work(i)
			}
			return nil
		})
	}
	_ = group.Wait() // no call fails
}
