package mask

import (
	"bytes"
	"io"
	"regexp"
	"slices"
)

const (
	maxPending = 256 << 10
	// overlap is held back from a line too long to wait for, since a secret may be starting in it.
	overlap = 16 << 10
)

// Writer masks a stream, in flat memory, wherever its writes are cut.
type Writer struct {
	masker  *Masker
	out     io.Writer
	pending []byte
	lines   lineMasker
}

// Writer returns a writer to out, which the caller must Flush.
func (m *Masker) Writer(out io.Writer) *Writer { return &Writer{masker: m, out: out} }

func (w *Writer) Write(p []byte) (int, error) {
	w.pending = append(w.pending, p...)
	var err error
	end := bytes.LastIndexAny(p, "\r\n")
	switch {
	case end >= 0:
		end += len(w.pending) - len(p) + 1
		_, err = w.out.Write(w.mask(w.pending[:end]))
		w.pending = append(w.pending[:0], w.pending[end:]...)
	case len(w.pending) > maxPending:
		masked := w.mask(w.pending)
		end = max(0, len(masked)-overlap)
		_, err = w.out.Write(masked[:end])
		w.pending = append(w.pending[:0], masked[end:]...)
	}
	return len(p), err
}

// Flush writes a last line that has not ended.
func (w *Writer) Flush() error {
	_, err := w.out.Write(w.mask(w.pending))
	w.pending = nil
	return err
}

// mask copies nothing where there is nothing to mask, as in most of a flood.
func (w *Writer) mask(text []byte) []byte {
	if w.lines.idle() && !w.masker.mayChange(text) {
		return text
	}
	return []byte(w.masker.maskAfter(&w.lines, string(text)))
}

func (m *Masker) mayChange(text []byte) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	holds := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	return slices.ContainsFunc(embeddedHints, holds) || slices.ContainsFunc(lineHints, holds) ||
		slices.ContainsFunc(m.secrets, func(s secret) bool { return holds(s.value) }) ||
		slices.ContainsFunc(m.patterns, func(pattern *regexp.Regexp) bool { return pattern.Match(text) })
}
