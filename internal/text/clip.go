package text

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Ellipsis marks where text was cut.
const Ellipsis = "…"

// Shorten keeps at most limit bytes of text, cutting between characters. If it cuts, it adds an Ellipsis.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:max(0, limit)], "") + Ellipsis
}

// Fit is Shorten with the Ellipsis counted within the limit.
func Fit(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Shorten(text, limit-len(Ellipsis))
}

// Valid turns bytes into text that every provider takes: whatever is not
// UTF-8, and NUL, becomes U+FFFD.
func Valid(raw []byte) string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(raw), "\uFFFD"), "\x00", "\uFFFD")
}

// Clip returns the valid text of as much of the start of raw as fits in room
// bytes, in whole lines if that does not cost half of it.
func Clip(raw []byte, room int) string { return Valid(Head(raw, room)) }

// Head returns the bytes that Clip keeps.
func Head(raw []byte, room int) []byte {
	n := fitting(len(raw), room, func(n int) []byte { return raw[:n] })
	if n == len(raw) {
		return raw
	}
	if end := bytes.LastIndexByte(raw[:n], '\n'); end >= n/2 {
		return raw[:end+1]
	}
	for stop := max(0, n-utf8.UTFMax+1); n > stop && !utf8.RuneStart(raw[n]); {
		n--
	}
	return raw[:n]
}

// Tail is Head for the end of raw.
func Tail(raw []byte, room int) []byte {
	raw = raw[len(raw)-fitting(len(raw), room, func(n int) []byte { return raw[len(raw)-n:] }):]
	if end := bytes.IndexByte(raw[:len(raw)/2], '\n'); end >= 0 {
		return raw[end+1:]
	}
	for i := 1; i < utf8.UTFMax && len(raw) > 0 && !utf8.RuneStart(raw[0]); i++ {
		raw = raw[1:]
	}
	return raw
}

// fitting finds how many bytes of a part fit in room once made valid, which can triple them.
func fitting(size, room int, part func(n int) []byte) int {
	n := max(0, min(size, room))
	for n > 0 {
		excess := len(Valid(part(n))) - room
		if excess <= 0 {
			break
		}
		n -= min(n, excess/3+1)
	}
	return n
}

// OneLine turns each run of spaces and control characters into one space, and trims the ends.
func OneLine(text string) string {
	separates := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(text, separates), " ")
}
