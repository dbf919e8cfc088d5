package session

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"sync"
	"time"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/internal/paths"
)

const logName, outputName = "events.jsonl", "output"

// Log appends to one session. It is safe for concurrent use. A new session
// reaches the disk with its first record, so an unused one leaves nothing.
type Log struct {
	store   Store
	id, dir string
	start   event.Start
	unsaved bool
	// inUse is the locked mark in the folder of an UnsavedRun.
	inUse *os.File

	mu     sync.Mutex
	file   *os.File
	seq    int
	torn   bool // the file ends within a line
	closed bool
	name   string
	// memory holds the events of an unsaved session.
	memory []event.Event
}

// ID names the session. It is empty for an unsaved one.
func (l *Log) ID() string { return l.id }

// Dir is the session's own folder.
func (l *Log) Dir() string { return l.dir }

// LaunchDir is the folder in which the session began, wherever it was resumed.
func (l *Log) LaunchDir() string { return l.start.Dir }

// OutputDir is the folder for this session's long tool output.
func (l *Log) OutputDir() string { return filepath.Join(l.dir, outputName) }

// TempDir is the folder that stands for /tmp while the session works in the workspace of dirs.
func (l *Log) TempDir(dirs paths.Dirs) string {
	return filepath.Join(l.dir, "tmp", filepath.Base(dirs.StateDir()))
}

// OutputDirFor returns the folder of long output that path lies in, if that is
// one of a session that this one was forked from, and otherwise OutputDir.
func (l *Log) OutputDirFor(path string) string {
	for _, id := range l.start.ForkOf {
		if dir := filepath.Join(l.store.Dir, id, outputName); paths.Within(dir, path) {
			return dir
		}
	}
	return l.OutputDir()
}

// Append stores a record. Once it returns, killing the process cannot lose it.
func (l *Log) Append(agent string, record event.Record) (event.Event, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.appendAt(time.Now().UTC(), agent, record)
}

// appendAt is Append for a record that was made at a given time. The caller holds mu, or is the log's only user.
func (l *Log) appendAt(at time.Time, agent string, record event.Record) (event.Event, error) {
	var ev event.Event
	err := l.begin(at)
	if err == nil {
		ev, err = l.write(at, agent, record)
	}
	if err != nil {
		return ev, fmt.Errorf("cannot write the session log (--no-session runs without one): %w", err)
	}
	return ev, nil
}

// begin opens the file and writes the Start record, unless that has been done.
func (l *Log) begin(at time.Time) error {
	if l.closed {
		return os.ErrClosed
	}
	if !l.unsaved && l.file == nil {
		if err := l.openFile(0); err != nil {
			return err
		}
	}
	if l.seq > 0 {
		return nil
	}
	_, err := l.write(at, "", l.start)
	if err == nil && l.name != "" {
		err = l.saveName(l.name)
	}
	return err
}

func (l *Log) write(at time.Time, agent string, record event.Record) (event.Event, error) {
	ev := event.Event{Seq: l.seq + 1, Time: at, Agent: agent, Data: record}
	if l.unsaved {
		l.memory = append(l.memory, ev)
	} else {
		var text bytes.Buffer
		if l.torn {
			text.WriteByte('\n')
		}
		if err := encode(&text, ev, record); err != nil {
			return event.Event{}, err
		}
		written, err := l.file.Write(text.Bytes())
		if err != nil && written > 0 && l.truncate(written) {
			written = 0
		}
		if written > 0 {
			l.torn = text.Bytes()[written-1] != '\n'
		}
		if err != nil {
			return event.Event{}, err
		}
	}
	l.seq++
	return ev, nil
}

// truncate removes the part of a record that fitted on the disk, which would count as damage for ever.
func (l *Log) truncate(written int) bool {
	info, err := l.file.Stat()
	return err == nil && l.file.Truncate(info.Size()-int64(written)) == nil
}

// openFile locks and opens the file, and makes the folder if there is none.
func (l *Log) openFile(moreFlags int) (err error) {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	l.file, _, err = openLocked(filepath.Join(l.dir, logName), os.O_RDWR|os.O_APPEND|os.O_CREATE|moreFlags)
	return err
}

// Events yields all that the log holds, passing over what is damaged.
func (l *Log) Events() iter.Seq2[event.Event, error] { return l.events(nil) }

// Mentioning yields every event that holds a word of the query, and perhaps some that do not.
func (l *Log) Mentioning(query Query) iter.Seq2[event.Event, error] {
	return l.events(query.lineFilter())
}

func (l *Log) events(wanted func(line []byte) bool) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		l.mu.Lock()
		memory, file := l.memory, l.file
		l.mu.Unlock()
		for _, ev := range memory {
			if !yield(ev, nil) {
				return
			}
		}
		if file == nil {
			return
		}
		for ev, err := range decode(io.NewSectionReader(file, 0, math.MaxInt64), wanted) {
			if !errors.Is(err, errDamaged) && !yield(ev, err) {
				return
			}
		}
	}
}

// Receipt returns the place of the next record.
func (l *Log) Receipt() checkpoint.Receipt {
	receipt := checkpoint.Receipt{Log: filepath.Join(l.dir, logName)}
	if info, err := os.Stat(receipt.Log); err == nil {
		receipt.Offset = info.Size()
	}
	return receipt
}

// Saved reports whether the session is on disk.
func (l *Log) Saved() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file != nil
}

// Close lets go of the session.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil
	}
	l.closed = true
	switch {
	case l.unsaved:
		defer l.inUse.Close()
		return l.removeAllButReplaced()
	case l.file == nil:
		return nil
	default:
		return unlockAndClose(l.file)
	}
}
