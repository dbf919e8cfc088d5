package session

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"agentrc/internal/statefile"
	"agentrc/internal/text"
)

// maxName is how many characters a session's name may have.
const maxName = 80

// forkMark tells the name of a fork from its original's.
const forkMark = " (fork)"

// nameFile lies beside the log, so that a list of sessions need not read each log to its end.
func nameFile(dir string) statefile.File[string] {
	return statefile.File[string]{Path: filepath.Join(dir, "name.json"), Version: 1}
}

// nameOf is empty for a session that has no name, or none that can be read.
func (s Store) nameOf(id string) string {
	name, _ := nameFile(filepath.Join(s.Dir, id)).Read()
	return text.Fit(name, maxTitle)
}

// Name is what the user has called the session, if anything.
func (l *Log) Name() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.name
}

// Rename gives the session a name. That of a new session is saved with its first record.
func (l *Log) Rename(name string) error {
	name = text.OneLine(name)
	if length := utf8.RuneCountInString(name); length > maxName {
		return fmt.Errorf("a name may have %d characters, and that one has %d", maxName, length)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.saveName(name); err != nil {
		return err
	}
	l.name = name
	return nil
}

func (l *Log) saveName(name string) error {
	if l.file == nil {
		return nil
	}
	return nameFile(l.dir).Update(func(stored *string) error {
		*stored = name
		return nil
	})
}

// findNamed returns the one session that has a name, in any case. If several do, one in workspace is preferred.
func (s Store) findNamed(name, workspace string) (Summary, error) {
	found, err := s.All(func(summary Summary) bool { return name != "" && strings.EqualFold(summary.Name, name) })
	if err != nil {
		return Summary{}, err
	}
	found = preferLocal(found, workspace)
	switch len(found) {
	case 0:
		return Summary{}, fmt.Errorf("no session has an id that starts with %q, or that name; agent sessions lists them",
			name)
	case 1:
		return found[0], nil
	default:
		return Summary{}, fmt.Errorf("%d sessions have the name %q, such as %s and %s; give the id",
			len(found), name, found[0].ID, found[1].ID)
	}
}
