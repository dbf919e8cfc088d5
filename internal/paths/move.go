package paths

import (
	"path/filepath"
	"strings"
)

// Move leads from a folder to its new place, or to a copy of it.
type Move struct{ From, To string }

// Path returns where a path is after the move. One outside the folder stays as it is.
func (m Move) Path(path string) string {
	if m.From == m.To || !Within(m.From, path) {
		return path
	}
	return filepath.Join(m.To, strings.TrimPrefix(path, m.From))
}
