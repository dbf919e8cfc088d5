// Package render turns text into terminal text. It does no I/O.
package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	nonJoiner = '\u200c'
	joiner    = '\u200d'
	textForm  = '\ufe0e'
	emojiForm = '\ufe0f'
	keycap    = '\u20e3'
	blackFlag = '\U0001f3f4'
	noDots    = '\u2800' // the blank braille pattern
)

// Safe makes text from a model, a file or a tool harmless to print. Controls, invisible characters and
// invalid UTF-8 are spelled out, as ^[, <U+202E> and <0xFF>. Newlines and tabs stay, and CRLF becomes
// a newline.
func Safe(text string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		if c := text[i]; ' ' <= c && c <= '~' || c == '\n' || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		var shown string
		switch {
		case strings.HasPrefix(text[i:], "\r\n"):
		case r < utf8.RuneSelf:
			shown = "^" + string(r^0x40)
		case r == utf8.RuneError && size == 1:
			shown = fmt.Sprintf("<0x%02X>", text[i])
		case r == blackFlag:
			i += size + flagTags(text[i+size:])
			continue
		case invisible(r) && !shapes(text[:i], r, text[i+size:]):
			shown = fmt.Sprintf("<U+%04X>", r)
		default:
			i += size
			continue
		}
		out.WriteString(text[copied:i])
		out.WriteString(shown)
		i += size
		copied = i
	}
	if copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}

// Line is Safe text on one line, cut to width cells with an ellipsis. Newlines within it show as ↵.
func Line(text string, width int) string {
	for strings.HasSuffix(text, "\n") {
		text = strings.TrimSuffix(text[:len(text)-1], "\r")
	}
	// Only the start can show, so a huge text need not be read.
	limit := max(width, 0) + 2
	if strings.ContainsFunc(text[:min(len(text), limit)], func(r rune) bool { return r < ' ' || r > '~' }) {
		limit *= maxCellBytes
	}
	text = text[:min(len(text), limit)]
	return Style{}.paint(cut([]span{{text: flatten(text)}}, width))
}

func flatten(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Safe(text), "\n", "↵"), "\t", " ")
}

// OddSpaces spells out the spaces that look like the usual one and, to a shell
// or a compiler, are not. The result is not yet Safe.
func OddSpaces(text string) string {
	var out strings.Builder
	copied := 0
	for i, r := range text {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) {
			fmt.Fprintf(&out, "%s<U+%04X>", text[copied:i], r)
			copied = i + utf8.RuneLen(r)
		}
	}
	return out.String() + text[copied:]
}

// Exact is Safe for text that is to be approved. It spells out odd spaces and the CR of a CRLF too.
func Exact(text string) string { return Safe(OddSpaces(strings.ReplaceAll(text, "\r", "^M"))) }

func invisible(r rune) bool {
	if 0x3200 <= r && r < 0xfe00 { // most East Asian text, with nothing to look up
		return false
	}
	return r == noDots || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// shapes reports whether the invisible r changes how its neighbours are drawn, and so hides nothing.
func shapes(before string, r rune, after string) bool {
	prev, size := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	switch r {
	case textForm, emojiForm:
		return pictograph(prev) || next == keycap && strings.ContainsRune("0123456789#*", prev)
	case joiner, nonJoiner:
		if prev == emojiForm {
			prev, _ = utf8.DecodeLastRuneInString(before[:len(before)-size])
		}
		return r == joiner && pictograph(prev) && pictograph(next) || cursive(prev) && cursive(next)
	}
	return false
}

func pictograph(r rune) bool {
	return r >= 0xa9 && r != utf8.RuneError && !invisible(r) && unicode.In(r, unicode.So, unicode.Sk, unicode.Sm) ||
		0x1f000 <= r && r <= 0x1faff || strings.ContainsRune("‼⁉ℹ〰〽", r)
}

// cursive reports whether r is of the Arabic or Indic scripts, whose spelling needs joiners.
func cursive(r rune) bool {
	return 0x0620 <= r && r <= 0x0dff && unicode.In(r, unicode.L, unicode.M)
}

// flagTags is the length of the tags that make a black flag England's, Scotland's or Wales's.
// Any other run of tags is hidden text.
func flagTags(text string) int {
	for _, region := range [...]string{"gbeng", "gbsct", "gbwls"} {
		tags := strings.Map(func(r rune) rune { return 0xe0000 + r }, region+"\x7f")
		if strings.HasPrefix(text, tags) {
			return len(tags)
		}
	}
	return 0
}
