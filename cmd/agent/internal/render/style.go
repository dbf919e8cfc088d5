package render

import (
	"math"
	"strings"
)

// Style holds what the terminal can do. With Color false nothing emits an escape sequence.
// A Width of zero means 80.
type Style struct {
	Color bool
	Width int
	// Links lets addresses be clicked. It is for the scrollback only, since the editor cannot measure such text.
	Links bool
}

// A look is a set of text attributes and at most one colour. They are few, and leave the background
// alone, so that they read on light and dark terminals alike.
type look uint16

const (
	bold look = 1 << iota
	dim
	italic
	underline

	reverse look = 1 << 8
)

// The next four bits hold the ANSI colour's number.
const (
	red look = (iota + 1) << 4
	green
	yellow
	blue
	magenta
	cyan

	colorBits look = 0xf0
	plain     look = 0
)

const reset = "\x1b[0m"

// with adds other's attributes; its colour, if it has one, wins.
func (l look) with(other look) look {
	if other&colorBits != 0 {
		l &^= colorBits
	}
	return l | other
}

func (l look) sgr() string {
	codes := make([]byte, 0, 16)
	for bit := range byte(4) {
		if l&(1<<bit) != 0 {
			codes = append(codes, '1'+bit, ';')
		}
	}
	if l&reverse != 0 {
		codes = append(codes, '7', ';')
	}
	if l&colorBits != 0 {
		codes = append(codes, '3', '0'+byte(l&colorBits>>4), ';')
	}
	return "\x1b[" + string(codes[:len(codes)-1]) + "m"
}

// A span is safe text with one look.
type span struct {
	text string
	look look
	link string
}

// paint joins the spans of one line, and leaves no attribute on.
func (s Style) paint(spans []span) string {
	var out strings.Builder
	current := plain
	for _, part := range spans {
		if s.Color && part.text != "" && part.look != current {
			if current != plain {
				out.WriteString(reset)
			}
			current = part.look
			if current != plain {
				out.WriteString(current.sgr())
			}
		}
		out.WriteString(s.Link(part.link, part.text))
	}
	if current != plain {
		out.WriteString(reset)
	}
	return out.String()
}

// apply gives each line of text a look. It resumes after a part that was already styled, so calls nest.
func (s Style) apply(l look, text string) string {
	if !s.Color {
		return text
	}
	on := l.sgr()
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = on + strings.ReplaceAll(strings.TrimSuffix(line, reset), reset, reset+on) + reset
		}
	}
	return strings.Join(lines, "\n")
}

// Bold makes safe text bold. Like the other looks, it ends with each line, and can be nested.
func (s Style) Bold(text string) string { return s.apply(bold, text) }

// Dim makes safe text faint.
func (s Style) Dim(text string) string { return s.apply(dim, text) }

// Red colours safe text.
func (s Style) Red(text string) string { return s.apply(red, text) }

// Green colours safe text.
func (s Style) Green(text string) string { return s.apply(green, text) }

// Yellow colours safe text.
func (s Style) Yellow(text string) string { return s.apply(yellow, text) }

// Cyan colours safe text.
func (s Style) Cyan(text string) string { return s.apply(cyan, text) }

// Magenta colours safe text.
func (s Style) Magenta(text string) string { return s.apply(magenta, text) }

// Message shows what the user sent, so that it stands out when they scroll back. The prompt ends in a space.
func (s Style) Message(prompt, text string) string {
	badge := s.apply(bold|reverse|cyan, strings.TrimSuffix(prompt, " ")) + " "
	return badge + s.Bold(strings.ReplaceAll(text, "\n", "\n"+spaces(cells(prompt))))
}

// Bar draws a share from 0 to 1, cells wide. Any share above zero fills at least one cell.
func (s Style) Bar(share float64, cells int) string {
	cells = max(cells, 0)
	filled := 0
	if share > 0 {
		filled = min(max(int(math.Round(min(share, 1)*float64(cells))), 1), cells)
	}
	return s.paint([]span{
		{text: strings.Repeat("█", filled), look: cyan},
		{text: strings.Repeat("░", cells-filled), look: dim},
	})
}

func (s Style) width() int {
	if s.Width <= 0 {
		return 80
	}
	return s.Width
}
