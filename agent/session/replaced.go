package session

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/safewrite"
)

// ReplacedPrefix starts the names, in a session's folder, of what an undo or a revert replaced.
const ReplacedPrefix = "replaced-"

func isReplaced(name string) bool { return strings.HasPrefix(name, ReplacedPrefix) }

// Replaced names all that has been kept in that way so far.
func (l *Log) Replaced() []string {
	return slices.DeleteFunc(l.names(), func(name string) bool { return !isReplaced(name) })
}

// DropReplacedBut removes what has been kept since Replaced gave these names.
func (l *Log) DropReplacedBut(earlier []string) error {
	isEarlier := func(name string) bool { return slices.Contains(earlier, name) }
	return l.removeInside(slices.DeleteFunc(l.Replaced(), isEarlier))
}

// removeAllButReplaced spares what may be work of the user's.
func (l *Log) removeAllButReplaced() error {
	if len(l.Replaced()) == 0 {
		return safewrite.RemoveTree(l.dir)
	}
	return l.removeInside(slices.DeleteFunc(l.names(), isReplaced))
}

func (l *Log) names() (names []string) {
	inside, _ := os.ReadDir(l.dir) // it is made only when it is needed
	for _, entry := range inside {
		names = append(names, entry.Name())
	}
	return names
}

func (l *Log) removeInside(names []string) (err error) {
	for _, name := range names {
		err = errors.Join(err, safewrite.RemoveTree(filepath.Join(l.dir, name)))
	}
	return err
}
