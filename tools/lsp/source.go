package lsp

import (
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"agentrc/tools/files"
)

const maxSource = 8 << 20

// oddBreaks end a line for some servers, but not for others or for read_file.
const oddBreaks = "\r\u2028\u2029"

// source is a file's text, in which the protocol's positions and the model's are told apart.
type source struct {
	files.Document
	// starts has the offset of each line.
	starts []int
}

func loadSource(path string) (*source, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxSource {
		return nil, fmt.Errorf("it is over %d MB", maxSource>>20)
	}
	document, err := files.LoadDocument(path)
	return newSource(document), err
}

func newSource(document files.Document) *source {
	s, offset := &source{Document: document, starts: []int{0}}, 0
	for line := range strings.Lines(s.Text) {
		offset += len(line)
		if strings.HasSuffix(line, "\n") {
			s.starts = append(s.starts, offset)
		}
	}
	return s
}

func hasOddBreaks(text string) bool {
	loneCR := strings.Count(text, "\r") > strings.Count(text, "\r\n")
	return loneCR || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029")
}

// served is the text as a server gets it: with spaces for odd breaks, so that all count lines alike.
func (s *source) served() string {
	if !hasOddBreaks(s.Text) {
		return s.Text
	}
	pairs := []string{"\r\n", "\r\n"}
	for _, odd := range oddBreaks {
		pairs = append(pairs, string(odd), " ")
	}
	return strings.NewReplacer(pairs...).Replace(s.Text)
}

// ambiguous reports whether a server that reads the file from the disk may count positions in another way.
func (s *source) ambiguous() bool {
	return s.Format.BOM != "" || hasOddBreaks(s.Text) || !utf8.ValidString(s.Text)
}

// line gives a line, counted from 0, without its end.
func (s *source) line(n int) string {
	if n < 0 || n >= len(s.starts) {
		return ""
	}
	line, _, ended := strings.Cut(s.Text[s.starts[n]:], "\n")
	if ended {
		line = strings.TrimSuffix(line, "\r")
	}
	return line
}

// before gives the part of p's line that comes before it. Past the line's end means at its end.
func (s *source) before(p position) string {
	line, units := s.line(p.Line), 0
	for i, r := range line {
		if units >= p.Character {
			return line[:i]
		}
		units += utf16.RuneLen(r)
	}
	return line
}

func (s *source) offset(p position) int {
	switch {
	case p.Line < 0:
		return -1
	case p.Line >= len(s.starts):
		return len(s.Text)
	}
	return s.starts[p.Line] + len(s.before(p))
}

// show gives p as line:column, counting characters from 1.
func (s *source) show(p position) string {
	return fmt.Sprintf("%d:%d", p.Line+1, utf8.RuneCountInString(s.before(p))+1)
}

// after is the position that follows prefix on a line.
func after(line int, prefix string) position {
	return position{line, len(utf16.Encode([]rune(prefix)))}
}

func (s *source) checkLine(line int) error {
	if last := len(s.starts); line < 1 || line > last {
		if last > 1 && strings.HasSuffix(s.Text, "\n") {
			last--
		}
		return fmt.Errorf("there is no line %d; the file has lines 1 to %d", line, last)
	}
	return nil
}

// locate finds a place that the model names by a column, a symbol or both.
func (s *source) locate(line, column int, symbol string) (position, error) {
	if err := s.checkLine(line); err != nil {
		return position{}, err
	}
	text := s.line(line - 1)
	if symbol != "" {
		var err error
		column, err = columnOf(text, symbol, column)
		if err != nil {
			return position{}, fmt.Errorf("line %d %w: %s", line, err, excerpt(text))
		}
	}
	characters := []rune(text)
	if column < 1 || column > len(characters)+1 {
		return position{}, fmt.Errorf("there is no column %d; line %d has %d characters, counted from 1",
			column, line, len(characters))
	}
	return after(line-1, string(characters[:column-1])), nil
}

func inName(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// nameAt gives the name that p lies in.
func (s *source) nameAt(p position) string {
	line, before := s.line(p.Line), s.before(p)
	rest := strings.TrimLeftFunc(line[len(before):], inName)
	return line[len(strings.TrimRightFunc(before, inName)) : len(line)-len(rest)]
}

// columnOf finds symbol as a whole word, nearest to a column if one is given. Of a.b, it means b.
func columnOf(line, symbol string, near int) (int, error) {
	qualifier := symbol[:strings.LastIndexAny(strings.TrimRight(symbol, ".:>"), ".:>")+1]
	var columns []int
	column := 1 + utf8.RuneCountInString(qualifier)
	for i := range line {
		if rest, found := strings.CutPrefix(line[i:], symbol); found {
			previous, _ := utf8.DecodeLastRuneInString(line[:i])
			if next, _ := utf8.DecodeRuneInString(rest); !inName(previous) && !inName(next) {
				columns = append(columns, column)
			}
		}
		column++
	}
	switch {
	case len(columns) == 0:
		return 0, fmt.Errorf("does not hold %q", symbol)
	case len(columns) > 1 && near == 0:
		return 0, fmt.Errorf("holds %q at the columns %v, so give column too", symbol, columns[:min(len(columns), 10)])
	}
	width := utf8.RuneCountInString(symbol[len(qualifier):])
	distance := func(start int) int { return max(0, start-near, near-(start+width-1)) }
	best := columns[0]
	for _, column := range columns {
		if distance(column) < distance(best) {
			best = column
		}
	}
	return best, nil
}
