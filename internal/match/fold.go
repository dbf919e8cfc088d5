// Package match finds the text that a model means, although it copied it
// imperfectly, and fits the replacement to what the file really holds.
// All its texts have LF line ends.
package match

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Level is how much a match overlooks. Each level includes those before.
type Level int

// The levels, from the strictest.
const (
	Exact Level = iota
	TrailingSpace
	Indentation
	Typography
	levels
)

// String names what the level overlooks.
func (l Level) String() string {
	return [...]string{"nothing", "trailing space", "indentation", "typographic marks and odd spaces"}[l]
}

// Key is what is compared of a line.
func (l Level) Key(line string) string {
	switch l {
	case Exact:
		return line
	case TrailingSpace:
		return strings.TrimRightFunc(line, isBlank)
	case Indentation:
		return strings.TrimFunc(line, isBlank)
	default:
		return fold(strings.TrimFunc(line, isBlank))
	}
}

// fold spells text as a model tends to.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	var folded strings.Builder
	for _, key := range glyphs(text) {
		folded.WriteString(key)
	}
	return folded.String()
}

// glyphs yields each character of text, with its accents, and its folded form.
func glyphs(text string) iter.Seq2[string, string] {
	return func(yield func(raw, key string) bool) {
		for rest := text; rest != ""; {
			size := glyphSize(rest)
			if !yield(rest[:size], foldGlyph(rest[:size])) {
				return
			}
			rest = rest[size:]
		}
	}
}

func glyphSize(text string) int {
	first, size := utf8.DecodeRuneInString(text)
	if first == utf8.RuneError || size == len(text) || text[size] < utf8.RuneSelf {
		return size
	}
	return max(size, norm.NFC.NextBoundaryInString(text, true))
}

func foldGlyph(glyph string) string {
	r, size := utf8.DecodeRuneInString(glyph)
	switch {
	case len(glyph) == 1:
		return glyph
	case size < len(glyph):
		return norm.NFC.String(glyph)
	case '\u2010' <= r && r <= '\u2015', r == '\u2212':
		return "-"
	case '\u2018' <= r && r <= '\u201B', r == '\u02BC':
		return "'"
	case '\u201C' <= r && r <= '\u201F':
		return `"`
	case r == '\u2026':
		return "..."
	case unicode.Is(unicode.Zs, r):
		return " "
	case isZeroWidth(r):
		return ""
	default:
		return norm.NFC.String(glyph)
	}
}

func isZeroWidth(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector)
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || isZeroWidth(r) }

func isWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// line is a line in its three parts. A blank one has only an indent.
type line struct{ indent, body, trail string }

func (l line) String() string { return l.indent + l.body + l.trail }

func parseLine(text string) line {
	rest := strings.TrimLeftFunc(text, isBlank)
	body := strings.TrimRightFunc(rest, isBlank)
	return line{indent: text[:len(text)-len(rest)], body: body, trail: rest[len(body):]}
}

func parseLines(texts []string) []line {
	lines := make([]line, len(texts))
	for i, text := range texts {
		lines[i] = parseLine(text)
	}
	return lines
}

func splitLines(text string) []line { return parseLines(strings.Split(text, "\n")) }

func joinLines(lines []line) string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.String()
	}
	return strings.Join(texts, "\n")
}

func hasBody(l line) bool { return l.body != "" }

// Indent returns the blank start of a line.
func Indent(text string) string { return parseLine(text).indent }
