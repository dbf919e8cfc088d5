package statefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"agentrc/internal/paths"
	"agentrc/internal/text"
)

const (
	// mapVersion 1 was a snapshot alone.
	mapVersion = 2
	// minJournal is how long a journal may grow beside a small snapshot.
	minJournal = 256 << 10
)

// Map keeps JSON values by key, and a change costs only its own size. NAME.json is a snapshot, and
// NAME.jsonl a journal of the changes since, which is folded in once it is the longer of the two.
// Replaying a journal that has been folded in changes nothing, so a kill at any point is safe.
// Several Maps may share the files, but each is for one goroutine at a time.
type Map struct {
	Path string

	values map[string]json.RawMessage
	// size is that of the values in a snapshot.
	size int
	// snapshot is kept open, so that no later one can have its inode. It is nil if there is none.
	snapshot *os.File
	loaded   fs.FileInfo
	// journaled is false beside an old snapshot, or none. A journal there is left over from a deleted store.
	journaled bool
	// replayed is the length of the journal's whole lines. What follows was cut off by a kill.
	replayed int64
}

// change is a line of the journal. One with no value deletes its key.
type change struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value,omitempty"`
}

func (c change) size() int {
	if c.Value == nil {
		return 0
	}
	return len(text.ReadableJSON(c.Key)) + len(c.Value) + len(":,")
}

// Get returns nil for a key that has no value.
func (m *Map) Get(key string) (json.RawMessage, error) {
	path := paths.Resolve(m.Path)
	lock, err := lockFolder(filepath.Dir(path))
	if paths.IsAbsent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer lock.Close()
	err = m.refresh(path)
	return m.values[key], err
}

// Set stores a value, or with nil deletes the key.
func (m *Map) Set(key string, value json.RawMessage) error {
	path := paths.Resolve(m.Path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock, err := lockFolder(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := m.refresh(path); err != nil {
		return err
	}
	next := change{key, value}
	const envelopeSize = 64
	growth := next.size() - change{key, m.values[key]}.size()
	switch {
	case bytes.Equal(value, m.values[key]):
		return nil
	case growth > 0 && m.size+growth > maxSize-envelopeSize:
		return fmt.Errorf("%s would be larger than %d MiB; delete some keys", path, maxSize>>20)
	case !m.journaled:
		if err := os.RemoveAll(journalOf(path)); err != nil {
			return err
		}
		return m.writeSnapshot(path, next)
	case m.replayed > max(minJournal, m.loaded.Size()):
		if err := m.writeSnapshot(path); err != nil {
			return err
		}
		if err := os.Remove(journalOf(path)); err != nil {
			return err
		}
		m.replayed = 0
	}
	return m.append(journalOf(path), next)
}

func journalOf(path string) string { return path + "l" }

// refresh catches up with the files, this Map's own last change included.
func (m *Map) refresh(path string) error {
	now, err := os.Stat(path)
	same := err == nil && m.snapshot != nil && os.SameFile(now, m.loaded) &&
		now.Size() == m.loaded.Size() && now.ModTime().Equal(m.loaded.ModTime())
	journal, journalErr := os.Stat(journalOf(path))
	var length int64
	if journalErr == nil {
		length = journal.Size()
	} else if !errors.Is(journalErr, fs.ErrNotExist) {
		return journalErr
	}
	if !same || length < m.replayed {
		if err := m.load(path); err != nil {
			return err
		}
	}
	if !m.journaled || length == m.replayed {
		return nil
	}
	return m.replay(journalOf(path), length)
}

func (m *Map) load(path string) error {
	if m.snapshot != nil {
		_ = m.snapshot.Close() // it was only held
	}
	*m = Map{Path: m.Path, values: map[string]json.RawMessage{}}
	content, err := readIfPresent(path)
	if err != nil || content == nil {
		return err
	}
	stored, err := File[map[string]json.RawMessage]{Path: path, Version: mapVersion}.decode(content)
	if err != nil {
		return err
	}
	if m.loaded, err = os.Stat(path); err != nil {
		return err
	}
	for key, value := range stored.Data {
		m.apply(change{key, value})
	}
	m.journaled = stored.Version == mapVersion
	m.snapshot, err = os.Open(path)
	return err
}

func (m *Map) replay(journal string, length int64) error {
	if length > 3*maxSize {
		return fmt.Errorf("%s is larger than a journal can be; move it away", journal)
	}
	file, err := os.Open(journal)
	if err != nil {
		return err
	}
	defer file.Close()
	added := make([]byte, length-m.replayed)
	if _, err := io.ReadFull(io.NewSectionReader(file, m.replayed, length), added); err != nil {
		return err
	}
	for line := range bytes.Lines(added[:bytes.LastIndexByte(added, '\n')+1]) {
		var made change
		if err := json.Unmarshal(line, &made); err != nil {
			return fmt.Errorf("%s is damaged after byte %d; repair or remove that line: %w", journal, m.replayed, err)
		}
		m.apply(made)
		m.replayed += int64(len(line))
	}
	return nil
}

func (m *Map) apply(made change) {
	m.size += made.size() - change{made.Key, m.values[made.Key]}.size()
	if made.Value == nil {
		delete(m.values, made.Key)
	} else {
		m.values[made.Key] = made.Value
	}
}

func (m *Map) append(journal string, next change) error {
	file, err := os.OpenFile(journal, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	err = file.Truncate(m.replayed)
	if err == nil {
		err = text.NewEncoder(file).Encode(next)
	}
	return errors.Join(err, file.Close())
}

func (m *Map) writeSnapshot(path string, changes ...change) error {
	next := Map{values: maps.Clone(m.values)}
	for _, made := range changes {
		next.apply(made)
	}
	var content bytes.Buffer
	if err := text.NewEncoder(&content).Encode(envelope[map[string]json.RawMessage]{mapVersion, next.values}); err != nil {
		return err
	}
	return renameio.WriteFile(path, content.Bytes(), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
