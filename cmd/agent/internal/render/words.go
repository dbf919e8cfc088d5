package render

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// minAround is the least that shows on each side of a change in a shortened line, in cells.
const minAround = 12

// A byteRange is a part of a text. An empty one is where the other side of a diff has something.
type byteRange struct{ from, to int }

// markChanges compares each run of removed lines with the added ones after it, word by word.
func markChanges(lines []drawnLine) {
	var removed, added []*drawnLine
	compare := func() {
		if len(removed) > 0 && len(added) > 0 {
			before, after := changedWords(joined(removed), joined(added))
			share(removed, before)
			share(added, after)
			mark(slices.Concat(removed, added))
		}
		removed, added = nil, nil
	}
	for i, l := range lines {
		switch {
		case l.sign == '+':
			added = append(added, &lines[i])
		case l.sign == '-':
			if len(added) > 0 {
				compare()
			}
			removed = append(removed, &lines[i])
		case l.sign != noteSign:
			compare()
		}
	}
	compare()
}

func joined(lines []*drawnLine) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(Style{}.paint(l.content) + "\n")
	}
	return text.String()
}

// wordEnd is the length of the word, the run of spaces or the other character that starts text.
func wordEnd(text string) int {
	// East Asian text has no spaces, so each of its characters is a word.
	inWord := func(r rune) bool { return r == '_' || r < 0x2e80 && unicode.In(r, unicode.L, unicode.N, unicode.M) }
	first, size := utf8.DecodeRuneInString(text)
	continues := unicode.IsMark
	if inWord(first) {
		continues = inWord
	} else if first == ' ' {
		continues = func(r rune) bool { return r == ' ' }
	}
	// A change in a longer run, such as encoded data, has to be placed more exactly to be seen.
	const longestWord = 32
	head := text[:min(len(text), longestWord+size)]
	return len(head) - len(strings.TrimLeftFunc(head[size:], continues))
}

// changedWords returns the parts of two texts that differ. The library compares
// characters, so each word is given to it as one.
func changedWords(before, after string) (removed, added []byteRange) {
	const firstCode, codeBytes = 0x10000, 4
	codes := map[string]rune{}
	encode := func(text string) (encoded string, starts []int) {
		var out strings.Builder
		for at := 0; at < len(text); {
			word := text[at : at+wordEnd(text[at:])]
			if codes[word] == 0 {
				codes[word] = firstCode + rune(len(codes))%(unicode.MaxRune-firstCode)
			}
			out.WriteRune(codes[word])
			starts, at = append(starts, at), at+len(word)
		}
		return out.String(), append(starts, len(text))
	}
	from, fromStarts := encode(before)
	to, toStarts := encode(after)
	shift := 0
	for _, edit := range udiff.Strings(from, to) {
		start, end, count := edit.Start/codeBytes, edit.End/codeBytes, len(edit.New)/codeBytes
		removed = addRange(removed, before, byteRange{fromStarts[start], fromStarts[end]})
		added = addRange(added, after, byteRange{toStarts[start+shift], toStarts[start+shift+count]})
		shift += count - (end - start)
	}
	return removed, added
}

// addRange joins two changes that only a space or a sign keeps apart.
func addRange(ranges []byteRange, text string, next byteRange) []byteRange {
	if last := len(ranges) - 1; last >= 0 && next.from-ranges[last].to <= 1 && text[ranges[last].to:next.from] != "\n" {
		ranges[last].to = next.to
		return ranges
	}
	return append(ranges, next)
}

// share hands each line its part of the changes to them all.
func share(lines []*drawnLine, changes []byteRange) {
	start := 0
	for _, l := range lines {
		end := start + len(Style{}.paint(l.content))
		for len(changes) > 0 && changes[0].to < start {
			changes = changes[1:]
		}
		for _, change := range changes {
			if change.from > end {
				break
			}
			l.changes = append(l.changes, byteRange{max(change.from, start) - start, min(change.to, end) - start})
		}
		start = end + 1
	}
}

// mark shows the changes in the lines that are mostly as they were. In a rewrite they would only be noise.
func mark(lines []*drawnLine) {
	const mostlyNew, rewritten, fewBytes = 0.75, 0.4, 20
	var edited []*drawnLine
	for _, l := range lines {
		text, changed := Style{}.paint(l.content), 0
		for _, part := range l.changes {
			changed += len(strings.TrimSpace(text[part.from:part.to]))
		}
		part := float64(changed) / float64(max(len(strings.TrimSpace(text)), 1))
		if part > mostlyNew {
			continue
		}
		if part > rewritten && changed > fewBytes {
			return
		}
		edited = append(edited, l)
	}
	for _, l := range edited {
		l.content = restyle(l.content, l.changes, l.color()|reverse)
	}
}

// splitAt divides spans at a byte.
func splitAt(spans []span, at int) (head, tail []span) {
	for i, part := range spans {
		if at <= len(part.text) {
			return between(spans, place{}, place{i, at}), between(spans, place{i, at}, place{span: len(spans)})
		}
		at -= len(part.text)
	}
	return spans, nil
}

// alternate divides spans into what lies before the first range, that range, what lies before the next, and so on.
func alternate(spans []span, ranges []byteRange) (parts [][]span) {
	done := 0
	for _, r := range ranges {
		outside, rest := splitAt(spans, r.from-done)
		inside, rest := splitAt(rest, r.to-r.from)
		parts, spans, done = append(parts, outside, inside), rest, r.to
	}
	return append(parts, spans)
}

func restyle(spans []span, ranges []byteRange, l look) []span {
	parts := alternate(spans, ranges)
	for i := 1; i < len(parts); i += 2 {
		parts[i] = []span{{text: Style{}.paint(parts[i]), look: l}}
	}
	return slices.Concat(parts...)
}

// aroundChanges shortens a line that is wider than room by leaving out what is far from its changes.
func aroundChanges(line []span, changes []byteRange, room int) []span {
	if len(changes) == 0 || spanCells(line) <= room {
		return line
	}
	parts := alternate(line, changes)
	last := len(parts) - 1
	for i := 1; i < last; i += 2 {
		room -= spanCells(parts[i])
	}
	around := max(minAround, room/last)
	// The start gets the room that a short end leaves.
	parts[0] = cutStart(parts[0], around+max(0, min(around, room/last)-spanCells(parts[last])))
	parts[last] = cut(parts[last], around)
	for i := 2; i < last; i += 2 {
		if spanCells(parts[i]) > 2*around {
			parts[i] = slices.Concat(cut(parts[i], around), cutStart(parts[i], around)[1:])
		}
	}
	return slices.Concat(parts...)
}

// cutStart is cut for the other end. It starts with a whole word if one begins soon.
func cutStart(spans []span, width int) []span {
	extra := spanCells(spans) - width
	if extra <= 0 {
		return spans
	}
	text, at := Style{}.paint(spans), 0
	for glyph, size := range glyphs(text) {
		if extra < 0 {
			break
		}
		extra, at = extra-size, at+len(glyph)
	}
	if space := strings.IndexByte(text[at-1:], ' '); space >= 0 && space < width/3 {
		at += space
	}
	_, tail := splitAt(spans, at)
	return append([]span{{text: "…", look: dim}}, tail...)
}
