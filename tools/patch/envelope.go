package patch

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"agentrc/internal/paths"
	"agentrc/tools"
)

// The markers of an envelope, the format that OpenAI's models write.
const (
	beginMarker  = "*** Begin Patch"
	endMarker    = "*** End Patch"
	addMarker    = "*** Add File:"
	deleteMarker = "*** Delete File:"
	updateMarker = "*** Update File:"
	moveMarker   = "*** Move to:"
	eofMarker    = "*** End of File"
)

// isEnvelope looks for a marker at the start of a line, where no hunk of a unified diff can have one.
func isEnvelope(text string) bool {
	text = "\n" + strings.TrimLeft(text, "\uFEFF \t\r\n")
	startsLine := func(marker string) bool { return strings.Contains(text, "\n"+marker) }
	markers := []string{beginMarker, addMarker, deleteMarker, updateMarker}
	return !startsLine(gitHeader) && slices.ContainsFunc(markers, startsLine)
}

// envelopeReader parses an envelope line by line.
type envelopeReader struct {
	env      *tools.Env
	sections []*section
	// ended holds between one envelope and the next.
	ended bool
}

func parseEnvelope(env *tools.Env, text string) ([]*section, error) {
	lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), "\n")
	// What is around the markers, such as a here-document or a code fence, is passed over.
	begin := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == beginMarker })
	end := len(lines) - 1
	for end > begin && strings.TrimSpace(lines[end]) != endMarker {
		end--
	}
	switch {
	case begin < 0:
		return nil, fmt.Errorf("the patch must start with the line %s", beginMarker)
	case end == begin:
		return nil, fmt.Errorf("the patch must end with the line %s; is it cut short?", endMarker)
	}
	r := envelopeReader{env: env}
	for i, line := range lines {
		var err error
		if begin < i && i < end {
			err = r.read(line)
		} else if i != begin && i != end && looksLikePatch(line) {
			err = fmt.Errorf("it lies outside %s and %s", beginMarker, endMarker)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the patch: %w", i+1, err)
		}
	}
	if r.sections == nil {
		return nil, errors.New("the patch changes no file")
	}
	for _, s := range r.sections {
		if !s.IsNew && !s.IsDelete && !s.moves() && !slices.ContainsFunc(s.chunks, chunk.changes) {
			return nil, fmt.Errorf("%s: the patch has no line for it that starts with + or -", s.NewName)
		}
	}
	return r.sections, nil
}

func looksLikePatch(line string) bool {
	return line != "" && (strings.HasPrefix(line, "***") || strings.ContainsAny(line[:1], "+-@"))
}

func (r *envelopeReader) read(line string) error {
	var s *section
	if len(r.sections) > 0 && !r.ended {
		s = r.sections[len(r.sections)-1]
	}
	updating := s != nil && !s.IsNew && !s.IsDelete
	// Within an update, a leading space makes a line context, whatever follows.
	marked := strings.TrimRight(line, " \t")
	if !updating {
		marked = strings.TrimSpace(line)
	}
	for _, marker := range []string{addMarker, deleteMarker, updateMarker} {
		if path, found := strings.CutPrefix(marked, marker); found {
			name, err := r.name(path)
			file := &gitdiff.File{OldName: name, NewName: name, IsNew: marker == addMarker, IsDelete: marker == deleteMarker}
			r.sections, r.ended = append(r.sections, &section{File: file, enveloped: true}), false
			return err
		}
	}
	path, moves := strings.CutPrefix(marked, moveMarker)
	switch {
	case marked == beginMarker && s != nil:
		return fmt.Errorf("it begins again before %s; is it cut short?", endMarker)
	case marked == beginMarker || marked == endMarker:
		r.ended = true
		return nil
	case moves && updating && s.chunks == nil && !s.moves():
		var err error
		s.NewName, err = r.name(path)
		return err
	case updating:
		return s.readUpdate(line, marked)
	case s != nil && s.IsNew && (strings.HasPrefix(line, "+") || marked == ""):
		s.added = append(s.added, line)
		return nil
	case marked == "" || marked == eofMarker && s != nil:
		return nil
	case s != nil && s.IsNew:
		return errors.New("each line of an added file must start with +")
	}
	return fmt.Errorf("%s is not %s, %s or %s, with a path", quote(line), addMarker, deleteMarker, updateMarker)
}

// name turns a path, which starts at the working folder as other tools' do, into one from the workspace.
func (r *envelopeReader) name(path string) (string, error) {
	path = strings.TrimSpace(path)
	if path == "" || strings.HasSuffix(path, "/") {
		return "", fmt.Errorf("%q is not the path of a file", path)
	}
	abs := r.env.Abs(path)
	for _, root := range []string{r.env.Workspace, paths.Resolve(r.env.Workspace)} {
		if paths.Within(root, abs) {
			return filepath.Rel(root, abs)
		}
	}
	return "", fmt.Errorf("%s is outside the workspace, which a patch may not change; use edit_file or write_file", path)
}

func (s *section) readUpdate(line, marked string) error {
	anchor, opens := strings.CutPrefix(marked, "@@")
	last := len(s.chunks) - 1
	switch {
	case marked == "" && (last < 0 || s.chunks[last].atEnd):
		return nil
	case last < 0, opens && s.chunks[last].lines != nil:
		s.chunks, last = append(s.chunks, chunk{}), last+1
	}
	c := &s.chunks[last]
	switch {
	case opens:
		// A unified diff's line numbers, which models slip into, name no line.
		anchor = strings.TrimPrefix(anchor, " ")
		if anchor != "" && anchor != "@@" && (!strings.HasPrefix(anchor, "-") || !strings.Contains(anchor, " @@")) {
			c.anchors = append(c.anchors, strings.TrimSuffix(anchor, " @@"))
		}
	case strings.HasPrefix(line, `\ No newline`):
	case marked == eofMarker:
		c.atEnd = true
	case c.atEnd:
		return fmt.Errorf("only @@ or another file may follow %s", eofMarker)
	case line == "":
		c.lines = append(c.lines, " ")
	case strings.ContainsAny(line[:1], " +-"):
		c.lines = append(c.lines, line)
	default:
		return fmt.Errorf("%s must start with a space (context), + (added), - (removed) or @@", quote(line))
	}
	return nil
}
