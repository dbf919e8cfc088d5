// Package session stores conversations as append-only logs of events.
package session

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrc/agent/event"
	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/statefile"
)

// Store is a folder of sessions.
type Store struct {
	Dir string
}

// Past is what a log held when it was opened.
type Past struct {
	Events []event.Event
	// Damaged lists the numbers of the lines that could not be read.
	Damaged []int
}

func (p Past) start() event.Start {
	if len(p.Events) == 0 {
		return event.Start{}
	}
	start, _ := p.Events[0].Data.(event.Start)
	return start
}

// New begins a session under a fresh id.
func (s Store) New(dirs paths.Dirs) *Log {
	return s.log(time.Now().Format("20060102-150405-")+strings.ToLower(rand.Text()[:6]), dirs)
}

func (s Store) log(id string, dirs paths.Dirs) *Log {
	start := event.Start{Version: FormatVersion, Workspace: dirs.Workspace, Dir: dirs.Dir}
	start.Identity = fingerprint.IdentityOf(dirs.Workspace)
	return &Log{store: s, id: id, dir: filepath.Join(s.Dir, id), start: start}
}

func (s Store) path(id string) string { return filepath.Join(s.Dir, id, logName) }

// CheckID refuses an id that is not a plain folder name.
func CheckID(id string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	if id == "" || id[0] == '.' || len(id) > 128 || strings.Trim(id, allowed) != "" {
		return fmt.Errorf("%q is not a session id: use up to 128 letters, digits, '-', '_' and '.'", id)
	}
	return nil
}

// Open takes hold of the session id, and begins it in dirs if it is new. It
// returns ErrBusy if another process holds it.
func (s Store) Open(id string, dirs paths.Dirs) (*Log, Past, error) {
	if err := CheckID(id); err != nil {
		return nil, Past{}, err
	}
	log := s.log(id, dirs)
	if isForeign(log.dir) {
		return nil, Past{}, fmt.Errorf("%s holds files but no session; choose another id", log.dir)
	}
	if err := log.openFile(0); err != nil {
		return nil, Past{}, err
	}
	log.name = s.nameOf(id)
	past, err := read(log.file)
	if err == nil {
		log.torn, err = endsWithinLine(log.file)
	}
	if err != nil {
		return nil, Past{}, errors.Join(err, log.Close())
	}
	if count := len(past.Events); count > 0 {
		log.seq, log.start.ForkOf = max(past.Events[count-1].Seq, count), past.start().ForkOf
		log.start.Dir = past.start().Dir
	}
	return log, past, nil
}

// isForeign reports a folder that must not become a session, since its files would be deleted with it.
func isForeign(dir string) bool {
	inside, _ := os.ReadDir(dir)
	return len(inside) > 0 && !slices.ContainsFunc(inside, func(entry os.DirEntry) bool {
		return entry.Name() == logName || entry.Name() == remnantName
	})
}

// Read returns what the session id holds. It takes no lock and changes nothing.
func (s Store) Read(id string) (Past, error) {
	file, err := s.openLog(id)
	if err != nil {
		return Past{}, err
	}
	defer file.Close()
	return read(file)
}

// Fork begins a new session with a copy of the session id, which may be in use. The events keep their times.
// If dirs has another workspace, they name its files instead.
func (s Store) Fork(id string, dirs paths.Dirs) (*Log, Past, error) {
	past, err := s.Read(id)
	if err != nil {
		return nil, Past{}, err
	}
	log := s.New(dirs)
	log.start.ForkOf = append(slices.Clip(past.start().ForkOf), id)
	if name := s.nameOf(id); name != "" {
		log.name = strings.TrimSuffix(name, forkMark) + forkMark
	}
	move := moveTo(dirs, past.start())
	for i, ev := range past.Events {
		if _, isStart := ev.Data.(event.Start); isStart {
			continue
		}
		record := moved(ev.Data.(event.Record), move)
		past.Events[i].Data = record
		if _, err := log.appendAt(ev.Time, ev.Agent, record); err != nil {
			return nil, Past{}, errors.Join(err, log.Close())
		}
	}
	return log, past, nil
}

func read(file *os.File) (Past, error) {
	var past Past
	number := 0
	for ev, err := range decode(file, nil) {
		number++
		switch {
		case errors.Is(err, errDamaged):
			past.Damaged = append(past.Damaged, number)
			continue
		case err != nil:
			return Past{}, err
		}
		if start, ok := ev.Data.(event.Start); ok && start.Version > FormatVersion {
			return Past{}, statefile.NewerError(file.Name(), start.Version, FormatVersion)
		}
		past.Events = append(past.Events, ev)
	}
	return past, nil
}

func endsWithinLine(file *os.File) (bool, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return false, err
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], size-1)
	return last[0] != '\n', err
}
