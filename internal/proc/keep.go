package proc

import (
	"bytes"
	"strings"
	"sync"
	"unicode"
)

// Head keeps the start of a job's output.
type Head struct {
	Limit int
	// Overflow, if set, is called whenever something is left out.
	Overflow func()

	kept strings.Builder
	cut  bool
}

func (h *Head) Write(piece []byte) (int, error) {
	n := min(len(piece), h.Limit-h.kept.Len())
	h.kept.Grow(n) // doubles, where Write alone would grow by a quarter
	h.kept.Write(piece[:n])
	if n < len(piece) {
		h.cut = true
		if h.Overflow != nil {
			h.Overflow()
		}
	}
	return len(piece), nil
}

func (h *Head) String() string { return h.kept.String() }

// Cut reports whether something was left out.
func (h *Head) Cut() bool { return h.cut }

// Tail keeps the end of a server's output. It may be read while the server runs.
type Tail struct {
	Limit int

	mu   sync.Mutex
	kept []byte
}

func (t *Tail) Write(piece []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, piece[max(0, len(piece)-t.Limit):]...)
	t.kept = t.kept[max(0, len(t.kept)-t.Limit):]
	return len(piece), nil
}

// Words returns what is kept, less a first word that may have been cut in two:
// the rest of a secret would not be masked.
func (t *Tail) Words() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	said := t.kept
	if len(said) == t.Limit {
		said = bytes.TrimLeftFunc(said, func(r rune) bool { return !unicode.IsSpace(r) })
	}
	return bytes.Clone(bytes.TrimSpace(said))
}
