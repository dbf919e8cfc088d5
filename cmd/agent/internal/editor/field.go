package editor

import (
	"slices"
	"unicode/utf8"
)

// field is text that is being edited: the draft, an answer or a query.
type field struct {
	text   []rune
	cursor int
	top    int // the first row shown, when it has too many
}

func fieldOf(text string) field {
	runes := []rune(text)
	return field{text: runes, cursor: len(runes)}
}

// replace puts text in place of a range, and the cursor after it.
func (f *field) replace(start, end int, text string) {
	f.text = slices.Concat(f.text[:start], []rune(text), f.text[end:])
	f.cursor = start + utf8.RuneCountInString(text)
}

func (f *field) insert(text string) { f.replace(f.cursor, f.cursor, text) }

// lineBounds is the range of the cursor's line, without its newline.
func (f *field) lineBounds() (start, end int) {
	start, end = f.cursor, f.cursor
	for start > 0 && f.text[start-1] != '\n' {
		start--
	}
	for end < len(f.text) && f.text[end] != '\n' {
		end++
	}
	return start, end
}

type editKind int

const (
	notAnEdit editKind = iota
	moves
	changes
	kills
	yanks
)

// editOf says what liner does for a key, and in which direction from the cursor
// if that could cross into another line. Only these keys may reach liner: it
// would insert the bytes of a sequence that it does not know.
func editOf(code string) (kind editKind, direction int) {
	switch code {
	case keyHome, keyEnd:
		return moves, 0
	case keyLeft, keyWordLeft:
		return moves, -1
	case keyRight, keyWordRight:
		return moves, +1
	case keyText, keyPaste, keyTranspose:
		return changes, 0
	case keyBackspace:
		return changes, -1
	case keyDelete:
		return changes, +1
	case keyKillToStart, keyKillWordLeft:
		return kills, -1
	case keyKillToEnd, keyKillWordRight:
		return kills, +1
	case keyYank, keyYankOlder:
		return yanks, 0
	}
	return notAnEdit, 0
}

// fieldEditor applies keys to fields.
type fieldEditor struct {
	// liner is nil in plain mode, where the kernel has edited the line already.
	liner *lineEditor
	folds *folds
}

// edit applies a key to a field. liner edits the cursor's line; the line breaks
// around it are ours.
func (e fieldEditor) edit(f *field, k key) {
	kind, direction := editOf(k.code)
	start, end := f.lineBounds()
	beside := f.cursor + direction
	switch {
	case kind == notAnEdit, beside < 0, beside > len(f.text):
	case k.code == keyPaste, len(k.text) > foldPasteBytes:
		f.insert(e.folds.paste(clean(k.text)))
	case e.liner == nil:
		f.insert(clean(k.text))
	case k.code == keyBackspace && isInSyllable(f.text[beside]):
		f.replace(beside, f.cursor, "")
	case beside >= start && beside <= end:
		keys := k.code
		switch k.code {
		case keyText:
			keys = clean(k.text)
		case keyDelete: // liner gives a sequence only 50 ms to arrive, so avoid one
			keys = keyRight + keyBackspace
		}
		after := e.liner.apply(line{string(f.text[start:end]), f.cursor - start}, keys, kind)
		f.replace(start, end, after.text)
		f.cursor = start + after.cursor
	case kind == moves:
		f.cursor = beside
	default:
		f.replace(min(f.cursor, beside), max(f.cursor, beside), "")
	}
}

// isInSyllable reports whether r is of a script from Devanagari to Myanmar, or of Khmer. Their
// syllables are typed one sign at a time, and liner would delete all of one.
func isInSyllable(r rune) bool { return r >= 0x0900 && r <= 0x109f || r >= 0x1780 && r <= 0x17ff }

// editLine is edit for a field that must stay a single line.
func (e fieldEditor) editLine(f *field, k key) {
	k.text = oneLine(k.text)
	e.edit(f, k)
}
