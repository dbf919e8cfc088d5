package patch

import (
	"slices"
	"strings"

	"agentrc/tools/files"
)

// chunk is a hunk of an envelope. It has no line numbers, and lies below the one before.
type chunk struct {
	// anchors are lines of the file above it, such as the first of its class and of its method.
	anchors []string
	// lines each start with a space, + or -.
	lines []string
	atEnd bool
}

func (c chunk) changes() bool {
	return slices.ContainsFunc(c.lines, func(line string) bool { return line[0] != ' ' })
}

func (c chunk) old() (lines []string) {
	for _, line := range c.lines {
		if line[0] != '+' {
			lines = append(lines, line[1:])
		}
	}
	return lines
}

// rewriteEnveloped gives the content that an envelope's section makes of a file's.
// For an added file, entry is the one that it replaces, if any.
func (s *section) rewriteEnveloped(entry files.Entry) ([]byte, error) {
	document, err := files.NewDocument(s.main().real, entry)
	var text string
	switch {
	case s.IsDelete:
		return nil, nil
	case s.IsNew:
		if text = s.addedText(); err != nil || len(entry.Content) == 0 {
			return []byte(text), nil //nolint:nilerr // a binary file has no format to keep
		}
	case s.chunks == nil:
		return entry.Content, nil
	case err == nil:
		text, err = applyChunks(document.Lines(), s.chunks)
	}
	if err != nil {
		return nil, err
	}
	if document.Format.BOM != "" {
		text = strings.TrimPrefix(text, "\uFEFF")
	}
	change, err := document.Rewritten(text)
	return change.After.Content, err
}

func (s *section) addedText() string {
	var text strings.Builder
	// Empty lines with no + belong to the file, unless they only part it from the next.
	for line := range strings.Lines(strings.TrimRight(strings.Join(s.added, "\n"), "\n")) {
		text.WriteString(strings.TrimSuffix(strings.TrimPrefix(line, "+"), "\n") + "\n")
	}
	return text.String()
}

func applyChunks(text string, chunks []chunk) (string, error) {
	p := &page{}
	if text != "" {
		p.lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}
	places, err := p.placeAll(chunks)
	if err != nil {
		return "", err
	}
	var out []string
	done := 0
	for _, at := range places {
		out, done = append(out, p.lines[done:at.line]...), at.line
		for _, line := range at.lines {
			switch line[0] {
			case '+':
				out = append(out, line[1:])
				continue
			case ' ':
				// The file's own line, since the match may be loose.
				out = append(out, p.lines[done])
			}
			done++
		}
	}
	if out = append(out, p.lines[done:]...); !unfinished(text) {
		out = append(out, "")
	}
	return strings.Join(out, "\n"), nil
}
