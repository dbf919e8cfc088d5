// Package termtext turns what programs write for a terminal into plain text.
package termtext

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	// maxLine is how much of an unfinished line is held back.
	maxLine = 256 << 10
	// maxSequence is how far from the end of such a line an unfinished escape sequence is looked for.
	maxSequence = 4 << 10
)

// respell gives the moves to the first column as the carriage returns that they amount to,
// and drops the shift-in with which tput ends a colour.
var respell = strings.NewReplacer("\x1b[G", "\r", "\x1b[0G", "\r", "\x1b[1G", "\r", "\x0f", "")

// Strip removes escape sequences, and what backspaces rub out.
func Strip(text []byte) []byte {
	if bytes.IndexByte(text, ansi.ESC) < 0 && bytes.IndexByte(text, ansi.BS) < 0 {
		return text
	}
	plain := make([]byte, 0, len(text))
	// Line by line, so that a sequence that never ends cannot swallow the rest.
	for line := range bytes.Lines(text) {
		body := bytes.TrimRight(line, "\r\n")
		plain = append(plain, stripLine(string(body))...)
		plain = append(plain, line[len(body):]...)
	}
	return plain
}

func stripLine(line string) []byte {
	if strings.Contains(line, "\x1b") {
		// The parser would take stray bytes for 8-bit controls.
		line = ansi.Strip(respell.Replace(strings.ToValidUTF8(line, "\uFFFD")))
	}
	plain := make([]byte, 0, len(line))
	for _, char := range []byte(line) {
		switch char {
		case ansi.ESC:
		case ansi.BS:
			_, size := utf8.DecodeLastRune(plain)
			plain = plain[:len(plain)-size]
		default:
			plain = append(plain, char)
		}
	}
	return plain
}

// Stripper does to a stream what Strip does, wherever its writes are cut. The caller must Flush it.
type Stripper struct {
	Out     io.Writer
	pending []byte
}

func (s *Stripper) Write(p []byte) (int, error) {
	s.pending = append(s.pending, p...)
	if end := bytes.LastIndexAny(p, "\r\n"); end >= 0 {
		return len(p), s.pass(len(s.pending) - len(p) + end + 1)
	}
	if len(s.pending) <= maxLine {
		return len(p), nil
	}
	start := bytes.LastIndexByte(s.pending, ansi.ESC)
	if start < len(s.pending)-maxSequence {
		return len(p), s.Flush()
	}
	return len(p), s.pass(start)
}

// Flush writes a last line that has not ended.
func (s *Stripper) Flush() error { return s.pass(len(s.pending)) }

func (s *Stripper) pass(size int) error {
	_, err := s.Out.Write(Strip(s.pending[:size]))
	s.pending = append(s.pending[:0], s.pending[size:]...)
	return err
}
