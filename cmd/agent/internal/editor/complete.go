package editor

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

const maxCandidateRows = 8

// complete extends the word as far as its candidates agree, or else lists them.
func (c *composer) complete(candidatesFor func(before string) (int, []string)) {
	if candidatesFor == nil {
		return
	}
	d := &c.draft
	before := c.folds.expand(d.text[:d.cursor])
	start, candidates := candidatesFor(before)
	if len(candidates) == 0 || start < 0 || start > len(before) {
		return
	}
	word := before[start:]
	if !strings.HasSuffix(string(d.text[:d.cursor]), word) {
		return // it reaches into a fold
	}
	text := commonPrefix(candidates)
	if len(candidates) > 1 && len(text) <= len(word) {
		c.candidates = candidates
		return
	}
	if len(candidates) == 1 && !strings.HasSuffix(text, "/") && !strings.HasSuffix(text, " ") {
		text += " "
	}
	end := d.cursor
	if strings.HasSuffix(text, " ") && end < len(d.text) && d.text[end] == ' ' {
		end++
	}
	d.replace(d.cursor-utf8.RuneCountInString(word), end, clean(text))
}

func commonPrefix(words []string) string {
	prefix := words[0]
	for _, word := range words[1:] {
		for !strings.HasPrefix(word, prefix) {
			_, size := utf8.DecodeLastRuneInString(prefix)
			prefix = prefix[:len(prefix)-size]
		}
	}
	return prefix
}

// candidateRows lists the candidates in columns, without the folder they share.
func (p painter) candidateRows(candidates []string, height int) []string {
	if len(candidates) == 0 || height == 0 {
		return nil
	}
	const gap = 2
	height = min(height, maxCandidateRows)
	folder := strings.LastIndexByte(commonPrefix(candidates), '/') + 1
	if folder == 1 {
		folder = 0 // the slash of a command
	}
	// No more than this many could fit, however short they are.
	names := make([]string, min(len(candidates), height*p.size.cols/gap))
	width := 0
	for i := range names {
		names[i] = shorten(oneLine(candidates[i][folder:]), p.size.cols-1)
		width = max(width, runewidth.StringWidth(names[i])+gap)
	}
	columns := max(p.size.cols/max(width, 1), 1)
	var more []string
	if len(candidates) > columns*height {
		names = names[:min(len(names), columns*(height-1))]
		more = []string{p.colors.paint(styleFaint, fmt.Sprintf("and %d more", len(candidates)-len(names)))}
	}
	rows := make([]string, (len(names)+columns-1)/columns)
	for i, name := range names {
		row := &rows[i%len(rows)]
		*row = runewidth.FillRight(*row, i/len(rows)*width) + name
	}
	return append(rows, more...)
}
