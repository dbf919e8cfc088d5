package patch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"agentrc/internal/text"
)

// maxQuoted is how much of a line an error shows.
const maxQuoted = 200

// hunk replaces some whole lines. gitdiff applies one only at its stated line.
type hunk struct {
	*gitdiff.TextFragment
	number        int
	before, after string
	// line counts the lines above it, as the patch has them.
	line           int
	atStart, atEnd bool
}

func newHunk(fragment *gitdiff.TextFragment, number int) (hunk, error) {
	h := hunk{TextFragment: fragment, number: number, line: int(min(fragment.OldPosition, maxHeld))}
	if h.OldLines > 0 {
		h.line--
	}
	var beforeErr, afterErr error
	h.before, beforeErr = h.side(gitdiff.Line.Old)
	h.after, afterErr = h.side(gitdiff.Line.New)
	// A diff gives context on both sides of a change, unless the file stops there.
	h.atStart = h.line <= 0 && h.LeadingContext == 0 && h.TrailingContext > 0
	h.atEnd = h.LeadingContext > 0 && h.TrailingContext == 0 || unfinished(h.before) || unfinished(h.after)
	return h, cmp.Or(beforeErr, afterErr)
}

func (h hunk) side(has func(gitdiff.Line) bool) (string, error) {
	var text strings.Builder
	for _, line := range h.Lines {
		if has(line) && unfinished(text.String()) {
			return "", h.fail(errors.New(`it has "\ No newline at end of file" before its last line`))
		}
		if has(line) {
			text.WriteString(line.Line)
		}
	}
	return text.String(), nil
}

func unfinished(text string) bool { return text != "" && text[len(text)-1] != '\n' }

func (h hunk) fail(err error) error {
	return fmt.Errorf("hunk %d (@@ -%d,%d): %w", h.number, h.OldPosition, h.OldLines, err)
}

func rewriteText(fragments []*gitdiff.TextFragment, content []byte, base likeness) ([]byte, error) {
	hunks := make([]hunk, len(fragments))
	for i, fragment := range fragments {
		var err error
		hunks[i], err = newHunk(fragment, i+1)
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(hunks, func(a, b hunk) int { return cmp.Compare(a.line, b.line) })
	file := fileText("\n" + string(content))
	if base != same {
		file.lendLineEnds(hunks)
	}
	places, err := file.place(hunks, base)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	out.Grow(len(content))
	done := 1
	for i, h := range hunks {
		out.WriteString(string(file[done:places[i]]))
		out.WriteString(h.after)
		done = places[i] + len(h.before)
	}
	out.WriteString(string(file[done:]))
	return out.Bytes(), nil
}

// fileText is a file's content after one extra newline, so that every line follows one.
type fileText string

// lendLineEnds fits hunks with no CR to a file of CRLF lines, as git diff writes them under autocrlf.
func (t fileText) lendLineEnds(hunks []hunk) {
	crlf := strings.Count(string(t), "\r\n")
	if crlf == 0 || crlf != strings.Count(string(t[1:]), "\n") ||
		slices.ContainsFunc(hunks, func(h hunk) bool { return strings.Contains(h.before+h.after, "\r\n") }) {
		return
	}
	for i, h := range hunks {
		hunks[i].before = strings.ReplaceAll(h.before, "\n", "\r\n")
		hunks[i].after = strings.ReplaceAll(h.after, "\n", "\r\n")
	}
}

// place finds each hunk's offset. Line numbers decide only if all are right and
// the file is not known to have changed. Otherwise each must fit in one place only.
func (t fileText) place(hunks []hunk, base likeness) ([]int, error) {
	if places, ok := t.asStated(hunks, base); ok {
		return places, nil
	}
	places, index, free := make([]int, len(hunks)), t.index(hunks), 1
	for i, h := range hunks {
		found := t.find(h, index)
		switch {
		case len(found) == 0:
			return nil, h.fail(t.mismatch(h))
		case len(found) > 1:
			return nil, h.fail(fmt.Errorf("the file has changed, and the hunk fits both at line %d and at line %d; "+
				"give it more context", t.lineAt(found[0]), t.lineAt(found[1])))
		case found[0] < free:
			return nil, h.fail(errors.New("its lines overlap those of an earlier hunk, or lie above them"))
		default:
			places[i], free = found[0], found[0]+len(h.before)
		}
	}
	return places, nil
}

func (t fileText) asStated(hunks []hunk, base likeness) (places []int, ok bool) {
	offset, line, free := 1, 0, 1
	for _, h := range hunks {
		offset, ok = t.skip(offset, h.line-line)
		if !ok || offset < free || base == different || base == unknown && h.before == "" || !t.fits(h, offset) {
			return nil, false
		}
		places, line, free = append(places, offset), h.line, offset+len(h.before)
	}
	return places, true
}

// skip moves from the start of a line past some more, if there are that many.
func (t fileText) skip(offset, lines int) (int, bool) {
	for range lines {
		length := strings.IndexByte(string(t[offset:]), '\n')
		if length < 0 {
			return len(t), false
		}
		offset += length + 1
	}
	return offset, true
}

func (t fileText) fits(h hunk, offset int) bool {
	return t[offset-1] == '\n' && strings.HasPrefix(string(t[offset:]), h.before) &&
		(!h.atStart || offset == 1) && (!h.atEnd || offset+len(h.before) == len(t))
}

// index gives the offsets of each line that some hunk looks for.
func (t fileText) index(hunks []hunk) map[string][]int {
	index := map[string][]int{}
	for _, h := range hunks {
		for line := range strings.Lines(h.before) {
			index[line] = nil
		}
	}
	offset := 1
	for line := range strings.Lines(string(t[1:])) {
		if offsets, wanted := index[line]; wanted {
			index[line] = append(offsets, offset)
		}
		offset += len(line)
	}
	return index
}

// find gives up to two places where the hunk fits, going by its rarest line.
func (t fileText) find(h hunk, index map[string][]int) (found []int) {
	if len(t) == 1 && h.before == "" {
		return []int{1}
	}
	var candidates []int
	lead, passed := 0, 0
	for line := range strings.Lines(h.before) {
		if passed == 0 || len(index[line]) < len(candidates) {
			candidates, lead = index[line], passed
		}
		passed += len(line)
	}
	for _, offset := range candidates {
		if offset > lead && len(found) < 2 && t.fits(h, offset-lead) {
			found = append(found, offset-lead)
		}
	}
	return found
}

func (t fileText) lineAt(offset int) int { return strings.Count(string(t[:offset]), "\n") }

// mismatch says why a hunk has no place.
func (t fileText) mismatch(h hunk) error {
	found := strings.Contains(string(t), "\n"+h.before)
	switch {
	case h.before == "":
		return errors.New("it has no context, so its place in the file cannot be checked; give it some")
	case found && h.atStart:
		return errors.New("it has no context above, so it must start the file, and does not")
	case found:
		return errors.New("it has no context below, so it must end the file, and does not")
	case h.after != "" && strings.Contains(string(t), "\n"+h.after) && h.LinesAdded > 0:
		return errors.New("its lines are not in the file, but its result is; has it been applied already?")
	}
	offset, _ := t.skip(1, h.line)
	for wanted := range strings.Lines(h.before) {
		end, _ := t.skip(offset, 1)
		if has := string(t[offset:end]); has != wanted {
			return fmt.Errorf("its lines are not in the file: line %d is %s, not %s",
				t.lineAt(offset), quote(has), quote(wanted))
		}
		offset = end
	}
	return errors.New("its lines are not in the file")
}

func quote(line string) string {
	if line == "" {
		return "past the end"
	}
	return fmt.Sprintf("%q", text.Clip([]byte(line), maxQuoted))
}
