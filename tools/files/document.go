package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"agentrc/internal/diff"
	"agentrc/internal/notebook"
	"agentrc/internal/safewrite"
)

// Document is the text of a file, from which changes are worked out that keep
// its encoding, byte order mark, line ends and mode, as edit_file does.
type Document struct {
	// Text is decoded and has no byte order mark. Its line ends are the file's.
	Text   string
	Format Format

	path  string
	entry safewrite.Entry
}

// Edit replaces the bytes Start to End of a document's Text.
type Edit struct {
	Start, End int
	New        string
}

// LoadDocument reads the text file at a path whose links are resolved, as in
// Target.Real. Its errors, like those of its methods, leave the file unnamed.
func LoadDocument(path string) (Document, error) {
	entry, err := safewrite.Load(path)
	if err != nil {
		return Document{}, err
	}
	return NewDocument(path, entry)
}

// NewDocument is LoadDocument for an entry that is at hand, such as the After of an earlier change.
func NewDocument(path string, entry safewrite.Entry) (Document, error) {
	d := Document{Format: Sniff(entry.Content), path: path, entry: entry}
	var err error
	switch {
	case entry.Kind == safewrite.Absent:
		err = errors.New("it does not exist")
	case !entry.Kind.IsFile():
		err = fmt.Errorf("it is %v, not a file", entry.Kind)
	case d.Format.Binary:
		err = errors.New("it is a binary file")
	default:
		d.Text, err = d.Format.decode(entry.Content)
	}
	return d, err
}

// Lines is Text with every line ending in LF.
func (d Document) Lines() string { return unixLines(d.Text) }

// Rewritten is the change that makes Lines return text.
func (d Document) Rewritten(text string) (safewrite.Change, error) {
	return d.spliced(lineEdits(0, d.Lines(), text))
}

// Edited is the change that makes the edits, which may come in any order but
// must not overlap. Those that insert at one place keep their order.
func (d Document) Edited(edits []Edit) (safewrite.Change, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	lines, done, dropped := d.Lines(), 0, 0
	// advance turns a rising offset in Text into one in lines.
	advance := func(offset int) int {
		dropped += strings.Count(d.Text[done:min(offset+1, len(d.Text))], "\r\n")
		done = offset
		return offset - dropped
	}
	var spliced []udiff.Edit
	for _, edit := range edits {
		switch {
		case edit.Start < 0 || edit.End < edit.Start || edit.End > len(d.Text):
			return safewrite.Change{}, errors.New("an edit lies outside its text")
		case edit.Start < done:
			return safewrite.Change{}, fmt.Errorf("two edits overlap at line %d", lineAt(d.Text, edit.Start))
		case edit.End > 0 && strings.HasPrefix(d.Text[edit.End-1:], "\r\n"):
			// The line's end is kept whole, so it must not get a second CR.
			edit.New = strings.TrimSuffix(edit.New, "\r")
		}
		start, end := advance(edit.Start), advance(edit.End)
		spliced = append(spliced, lineEdits(start, lines[start:end], edit.New)...)
	}
	return d.spliced(spliced)
}

// lineEdits narrows a replacement to the lines that differ, so that the others keep their ends.
func lineEdits(offset int, old, replacement string) []udiff.Edit {
	return shifted(offset, diff.LineEdits(old, unixLines(replacement)))
}

func shifted(offset int, edits []udiff.Edit) []udiff.Edit {
	moved := make([]udiff.Edit, len(edits))
	for i, edit := range edits {
		moved[i] = udiff.Edit{Start: offset + edit.Start, End: offset + edit.End, New: edit.New}
	}
	return moved
}

func (d Document) spliced(edits []udiff.Edit) (safewrite.Change, error) {
	after := d.entry
	after.Content = d.Format.encode(d.Format.withoutExtraBOM(splice(d.Text, edits)))
	return safewrite.Change{Path: d.path, Before: d.entry, After: after}, CheckText(d.path, d.entry.Content, after.Content)
}

// Notebook gives the document's cells, if it is a notebook.
func (d Document) Notebook() (*notebook.Notebook, bool) { return parseNotebook(d.path, d.Text) }
