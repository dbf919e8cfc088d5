package editor

import (
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/mattn/go-runewidth"
)

const (
	styleReset    = "\x1b[0m"
	stylePrompt   = "\x1b[1m"
	styleFaint    = "\x1b[2m"
	styleSelected = "\x1b[1;36m"

	tabSpaces = "    "
)

// palette styles text, or leaves it alone if colour is off.
type palette bool

func (p palette) paint(style, text string) string {
	if !p || style == "" || text == "" {
		return text
	}
	return style + text + styleReset
}

// clean makes text from outside safe to show and to edit. Line ends become
// "\n", tabs stay, and other control characters become their pictures, as ␛.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case r == '\r':
			return '\n'
		case r < ' ':
			return '␀' + r
		case r == 0x7f:
			return '␡'
		case r < 0x7f:
			return r
		case string(r) == encodedTab:
			return '\u2003' // the same character, by Unicode's own normal forms
		case unicode.IsControl(r), isFold(r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// oneLine is clean for a place that has a single row.
func oneLine(text string) string {
	return strings.ReplaceAll(strings.Trim(clean(text), "\n"), "\n", " ")
}

// cutStyle splits text around its first SGR sequence.
func cutStyle(text string) (before, style, after string) {
	for from := 0; ; {
		at := strings.Index(text[from:], "\x1b[")
		if at < 0 {
			return text, "", ""
		}
		at += from
		if rest, ok := strings.CutPrefix(strings.TrimLeft(text[at+2:], "0123456789;:"), "m"); ok {
			return text[:at], text[at : len(text)-len(rest)], rest
		}
		from = at + 2
	}
}

func unstyled(text string) string {
	var out strings.Builder
	for text != "" {
		var before string
		before, _, text = cutStyle(text)
		out.WriteString(before)
	}
	return out.String()
}

// fit cuts a row to the width. Its colour is kept, and ends with it.
func fit(row string, width int) string {
	head, _ := cutRow(row, width)
	return head
}

// cutRow is fit that also returns the rest, in the colour that it had.
func cutRow(row string, width int) (head, rest string) {
	var out strings.Builder
	styles, reset := "", ""
	for used := 0; row != ""; {
		text, style, after := cutStyle(row)
		for glyphs := graphemes.FromString(text); glyphs.Next(); {
			glyph := glyphs.Value()
			if glyph == "\t" {
				glyph = strings.Repeat(" ", 8-used%8)
			} else if isControlByte(glyph[0]) {
				continue
			}
			used += runewidth.StringWidth(glyph)
			if used > width {
				return out.String() + reset, styles + row[glyphs.Start():]
			}
			out.WriteString(glyph)
		}
		if style != "" {
			out.WriteString(style)
			styles, reset = styles+style, styleReset
		}
		row = after
	}
	return out.String() + reset, ""
}

// wrapRows breaks whole lines where the terminal would. The width must have room for a tab.
func wrapRows(text string, width int) (rows []string) {
	for line := range strings.Lines(text) {
		for line != "" {
			var row string
			row, line = cutRow(line, width)
			rows = append(rows, row)
		}
	}
	return rows
}

// rowsOf is how many rows of the terminal whole lines take.
func rowsOf(text string, cols int) int {
	const widestTab = "        "
	rows := 0
	for line := range strings.Lines(unstyled(text)) {
		rows += max(runewidth.StringWidth(strings.ReplaceAll(line, "\t", widestTab))-1, 0)/cols + 1
	}
	return rows
}

// shorten cuts plain text to the width, and shows that it did.
func shorten(text string, width int) string {
	return runewidth.Truncate(strings.ReplaceAll(text, "\t", " "), max(width, 1), "…")
}

// shortenLeft is shorten for a path, whose end says the most.
func shortenLeft(text string, width int) string {
	if over := runewidth.StringWidth(text) - width; over > 0 {
		return runewidth.TruncateLeft(text, over+1, "…")
	}
	return text
}
