package patch

import (
	"fmt"
	"slices"
	"strings"

	"agentrc/internal/notebook"
	"agentrc/internal/safewrite"
	"agentrc/tools/files"
)

const bom = "\uFEFF"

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

func (c chunk) old() []string { return c.side('+') }

// side gives the text of the lines that do not have a mark.
func (c chunk) side(without byte) (lines []string) {
	for _, line := range c.lines {
		if line[0] != without {
			lines = append(lines, line[1:])
		}
	}
	return lines
}

// mapped gives chunks with other lines.
func mapped(chunks []chunk, change func(lines []string) []string) []chunk {
	chunks = slices.Clone(chunks)
	for i, c := range chunks {
		chunks[i].lines = change(slices.Clone(c.lines))
	}
	return chunks
}

func withoutBOMs(lines []string) []string {
	for i, line := range lines {
		lines[i] = line[:1] + strings.TrimLeft(line[1:], bom)
	}
	return lines
}

func withoutOutputs(lines []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return notebook.IsOutput(line[1:]) })
}

// rewriteEnveloped gives the content that an envelope's section makes of a file's.
// For an added file, entry is the one that it replaces, if any.
func (s *section) rewriteEnveloped(entry safewrite.Entry) ([]byte, error) {
	document, err := files.NewDocument(s.main().real, entry)
	switch {
	case s.IsDelete:
		return nil, nil
	case s.IsNew && (err != nil || len(entry.Content) == 0):
		return []byte(s.addedText()), nil //nolint:nilerr // a binary file has no format to keep
	case s.IsNew:
		change, err := document.Rewritten(s.addedText())
		return change.After.Content, err
	case s.chunks == nil:
		return entry.Content, nil
	case err != nil:
		return nil, err
	}
	return s.rewriteDocument(document, s.chunks)
}

func (s *section) rewriteDocument(document files.Document, chunks []chunk) ([]byte, error) {
	if document.Format.BOM != "" {
		chunks = mapped(chunks, withoutBOMs)
	}
	text, err := s.applyToDocument(document, chunks)
	if err != nil {
		return nil, err
	}
	change, err := document.Rewritten(text)
	return change.After.Content, err
}

// applyToDocument changes a notebook's cells as read_file shows them or, failing that, its JSON.
func (s *section) applyToDocument(document files.Document, chunks []chunk) (string, error) {
	book, isNotebook := document.Notebook()
	if !isNotebook {
		return s.applyChunks(document.Lines(), chunks)
	}
	cells, err := s.applyChunks(book.Text(), mapped(chunks, withoutOutputs))
	if err == nil {
		return book.Rewritten(cells)
	}
	text, jsonErr := s.applyChunks(document.Lines(), chunks)
	if jsonErr != nil {
		return "", fmt.Errorf("%w. It is a notebook. %s", err, notebook.Help)
	}
	return text, nil
}

func (s *section) addedText() string {
	var text strings.Builder
	// Empty lines with no + belong to the file, unless they only part it from the next.
	for line := range strings.Lines(strings.TrimRight(strings.Join(s.added, "\n"), "\n")) {
		text.WriteString(strings.TrimSuffix(strings.TrimPrefix(line, "+"), "\n") + "\n")
	}
	return text.String()
}

func (s *section) applyChunks(text string, chunks []chunk) (string, error) {
	p := newFileLines(text)
	places, err := p.placeAll(chunks)
	if err != nil {
		return "", err
	}
	var out []string
	done := 0
	for _, at := range places {
		s.level = max(s.level, at.level)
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
	out = append(out, p.lines[done:]...)
	if !unfinished(text) {
		out = append(out, "")
	}
	return strings.Join(out, "\n"), nil
}
