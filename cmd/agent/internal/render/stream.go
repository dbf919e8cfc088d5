package render

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// A long line of prose is rendered in chunks: from minChunk bytes to the end of a word, or maxChunk.
	minChunk = 64
	maxChunk = 256
	// A line that looks like a table row, a fence or a rule is prose after all if it is longer than this.
	maxWholeLine = 4096
)

// Stream renders a reply in Markdown as it arrives. What becomes final depends only on the text, never
// on where the pieces were cut, and a piece costs the same however much came before it.
type Stream struct {
	doc     document
	pending []byte // the part of the last line that doc has not been given
	midLine bool   // doc has been given the start of that line
}

// NewStream starts a reply.
func NewStream() *Stream { return &Stream{} }

// Markdown renders a whole document. Each line ends in a newline.
func (s Style) Markdown(text string) string {
	m := NewStream()
	m.feed(s, text)
	return m.Close(s)
}

// Write takes the next piece of a reply, cut anywhere. It returns the lines that are now final, each
// ending in a newline.
func (m *Stream) Write(s Style, piece string) (final string) {
	m.feed(s, piece)
	return m.doc.takeRows()
}

// Close ends the reply, and returns the lines that were not yet final. The Stream can then take another.
func (m *Stream) Close(s Style) (final string) {
	m.doc.style = s
	if m.midLine || len(m.pending) > 0 {
		m.feed(s, "\n")
	}
	m.doc.endBlock()
	final = m.doc.takeRows()
	*m = Stream{}
	return final
}

func (m *Stream) feed(s Style, piece string) {
	m.doc.style = s
	for part := range strings.Lines(piece) {
		part, ended := strings.CutSuffix(part, "\n")
		m.pending = append(m.pending, part...)
		m.passChunks()
		if ended {
			m.endLine()
		}
	}
}

// line is the pending text, less a CR that may be half of a line end.
func (m *Stream) line() []byte { return bytes.TrimSuffix(m.pending, []byte("\r")) }

// passChunks hands on as much of a line of prose as no later byte can change.
func (m *Stream) passChunks() {
	for {
		end := chunkEnd(m.line())
		if end == 0 {
			return
		}
		chunk := Safe(string(m.pending[:end]))
		if m.midLine {
			m.doc.addText(chunk)
		} else {
			start := m.doc.read(chunk)
			if start.kind == codeLine || !start.flows() && len(m.line()) <= maxWholeLine {
				return
			}
			m.doc.add(start.asProse())
		}
		m.pending, m.midLine = m.pending[end:], true
	}
}

func (m *Stream) endLine() {
	if rest := Safe(string(m.line())); m.midLine {
		m.doc.addText(rest)
	} else {
		m.doc.add(m.doc.read(rest))
	}
	m.doc.endLine()
	m.pending, m.midLine = m.pending[:0], false
}

// chunkEnd is where the first chunk of line ends, or 0 if that is not yet known.
func chunkEnd(line []byte) int {
	for i := minChunk; i+utf8.UTFMax <= len(line); i++ {
		if c := line[i]; c < utf8.RuneSelf {
			if c == ' ' && line[i-1] != ' ' || i >= maxChunk {
				return i
			}
			continue
		}
		prev, _ := utf8.DecodeLastRune(line[:i])
		next, _ := utf8.DecodeRune(line[i:])
		unspaced := unicode.In(prev, unicode.Han, unicode.Hiragana, unicode.Katakana) && unicode.IsLetter(next)
		// An emoji sequence is kept whole if it ends in time, and a rune always.
		joined := prev == joiner || !unicode.In(next, unicode.L, unicode.So, unicode.P) || !utf8.RuneStart(line[i])
		if unspaced || i >= maxChunk && !joined ||
			i >= 2*maxChunk && utf8.RuneStart(line[i]) || i >= 2*maxChunk+utf8.UTFMax {
			return i
		}
	}
	return 0
}

// Preview renders what is unfinished as if the reply ended here, in rows no wider than the window.
// It costs far more than a Write, so it is for each frame and not for each piece.
func (m *Stream) Preview(s Style) []string {
	draft := m.doc.draft()
	draft.style = s
	rest := Safe(settled(m.pending[:min(len(m.pending), maxWholeLine)]))
	if m.midLine {
		draft.addText(rest)
	} else if start := draft.read(rest); !draft.undecided(start) {
		draft.add(start)
	}
	draft.endBlock()
	return draft.rows
}

// settled drops from the end of text what would be spelled out now, but may not be once more arrives.
func settled(text []byte) string {
	for i := max(len(text)-utf8.UTFMax+1, 0); i < len(text); i++ {
		if !utf8.FullRune(text[i:]) {
			text = text[:i]
		}
	}
	return strings.TrimRightFunc(string(text), func(r rune) bool { return r == '\r' || unicode.Is(unicode.Cf, r) })
}
