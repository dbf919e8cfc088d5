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
		_, err = w.out.Write(w.masker.maskBytes(w.pending[:end]))
		w.pending = append(w.pending[:0], w.pending[end:]...)
	case len(w.pending) > maxPending:
		masked := w.masker.maskBytes(w.pending)
		end = max(0, len(masked)-overlap)
		_, err = w.out.Write(masked[:end])
		w.pending = append(w.pending[:0], masked[end:]...)
	}
	return len(p), err
}

// Flush writes a last line that has not ended.
func (w *Writer) Flush() error {
	_, err := w.out.Write(w.masker.maskBytes(w.pending))
	w.pending = nil
	return err
}

// maskBytes copies nothing where there is nothing to mask, as in most of a flood.
func (m *Masker) maskBytes(text []byte) []byte {
	m.mu.RLock()
	found := slices.ContainsFunc(embeddedHints[:], func(hint string) bool { return bytes.Contains(text, []byte(hint)) }) ||
		slices.ContainsFunc(m.secrets, func(s secret) bool { return bytes.Contains(text, []byte(s.value)) }) ||
		slices.ContainsFunc(m.patterns, func(pattern *regexp.Regexp) bool { return pattern.Match(text) })
	m.mu.RUnlock()
	if !found {
		return text
	}
	return []byte(m.Mask(string(text)))
}
