package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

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
func (s *section) rewriteEnveloped(entry files.Entry) ([]byte, error) {
	switch {
	case s.IsDelete:
		return nil, nil
	case s.IsNew:
		var content []byte
		// Empty lines with no + belong to the file, unless they only part it from the next.
		for line := range strings.Lines(strings.TrimRight(strings.Join(s.added, "\n"), "\n")) {
			content = append(content, strings.TrimSuffix(strings.TrimPrefix(line, "+"), "\n")+"\n"...)
		}
		return content, nil
	case s.chunks == nil:
		return entry.Content, nil
	}
	document, err := files.NewDocument(s.from.real, entry)
	if err != nil {
		return nil, err
	}
	text, err := applyChunks(document.Lines(), s.chunks)
	if err != nil {
		return nil, err
	}
	change, err := document.Rewritten(text)
	return change.After.Content, err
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

// looseness is how much a match overlooks. Each level includes those before.
type looseness int

const (
	exactly looseness = iota
	trailingSpace
	indentation
	punctuation
	levels
)

func (l looseness) key(line string) string {
	switch l {
	case exactly:
		return line
	case trailingSpace:
		return strings.TrimRightFunc(line, unicode.IsSpace)
	case indentation:
		return strings.TrimSpace(line)
	}
	return strings.Map(plain, strings.TrimSpace(line))
}

// plain gives the ASCII that a model tends to write for a typographic character.
func plain(r rune) rune {
	switch {
	case '\u2010' <= r && r <= '\u2015', r == '\u2212':
		return '-'
	case '\u2018' <= r && r <= '\u201B':
		return '\''
	case '\u201C' <= r && r <= '\u201F':
		return '"'
	case unicode.Is(unicode.Zs, r):
		return ' '
	}
	return r
}

func (l looseness) keys(lines []string) []string {
	keys := make([]string, len(lines))
	for i, line := range lines {
		keys[i] = l.key(line)
	}
	return keys
}

// page is a file's lines.
type page struct {
	lines []string
	keys  [levels][]string
}

// find gives the first place where wanted lies wholly between two lines, or -1.
func (p *page) find(wanted []string, level looseness, from, to int) int {
	if p.keys[level] == nil {
		p.keys[level] = level.keys(p.lines)
	}
	wanted = level.keys(wanted)
	for at := from; at+len(wanted) <= to; at++ {
		if slices.Equal(p.keys[level][at:at+len(wanted)], wanted) {
			return at
		}
	}
	return -1
}

// seek finds the strictest match from a line on.
func (p *page) seek(wanted []string, from int) (int, looseness) {
	for level := range levels {
		if at := p.find(wanted, level, from, len(p.lines)); at >= 0 {
			return at, level
		}
	}
	return -1, exactly
}

// placed is a chunk with the line at which it starts.
type placed struct {
	chunk
	number, line int
	level        looseness
}

func (p *page) placeAll(chunks []chunk) ([]placed, error) {
	var places, appended []placed
	free := 0
	for i, c := range chunks {
		if c.old() == nil && (c.anchors == nil || c.atEnd) {
			appended = append(appended, placed{chunk: c, line: len(p.lines)})
			continue
		}
		at, err := p.place(c, free)
		if err != nil {
			return nil, fmt.Errorf("hunk %d: %w", i+1, err)
		}
		at.number = i + 1
		places, free = append(places, at), at.line+len(at.old())
	}
	// To take the first of two places could change the wrong code. An anchor or the next hunk may settle it.
	for i, at := range places {
		end := len(p.lines)
		if i+1 < len(places) {
			end = places[i+1].line
		}
		if at.anchors != nil || !at.changes() {
			continue
		}
		if other := p.find(at.old(), at.level, at.line+1, end); other >= 0 {
			return nil, fmt.Errorf("hunk %d: it fits both at line %d and at line %d; give it more context, or put a line from above it after its @@", at.number, at.line+1, other+1)
		}
	}
	return append(places, appended...), nil
}

func (p *page) place(c chunk, free int) (placed, error) {
	from := free
	for _, anchor := range c.anchors {
		at, _ := p.seek([]string{anchor}, from)
		if at < 0 {
			// Each hunk of one function may name it again, though the one before is already past its start.
			if above, _ := p.seek([]string{anchor}, 0); above < 0 {
				return placed{}, fmt.Errorf("the file has no line %s; after @@ put one whole line of the file, or nothing", quote(anchor))
			}
			c.anchors = nil
			continue
		}
		from = at
	}
	for {
		old, start := c.old(), from
		if old == nil && c.changes() {
			return placed{}, errors.New("it has no context, so its place in the file is not known; give it some")
		}
		if c.atEnd {
			start = max(from, len(p.lines)-len(old))
		}
		if at, level := p.seek(old, start); at >= 0 {
			return placed{chunk: c, line: at, level: level}, nil
		}
		// An empty last line may only part the hunk from the next, or stand for the file's last newline.
		if len(old) < 2 && c.changes() || c.lines[len(c.lines)-1] != " " {
			return placed{}, p.mismatch(old, from)
		}
		c.lines = c.lines[:len(c.lines)-1]
	}
}

// mismatch says why lines have no place, by the longest start of them that has one.
func (p *page) mismatch(old []string, from int) error {
	if at, _ := p.seek(old, 0); at >= 0 {
		return fmt.Errorf("its lines are at line %d, but must follow the hunk before and its @@ line, and end the file if it says so; put hunks in the file's order", at+1)
	}
	keys, wanted := p.keys[punctuation], punctuation.keys(old)
	best, length := 0, 0
	for at := from; at < len(keys); at++ {
		n := 0
		for n < len(wanted) && at+n < len(keys) && keys[at+n] == wanted[n] {
			n++
		}
		if n > length {
			best, length = at, n
		}
	}
	if length == 0 || best+length == len(keys) {
		return fmt.Errorf("its lines are not in the file, from %s on; read the file again", quote(old[length]+"\n"))
	}
	return fmt.Errorf("its lines are not in the file: line %d is %s, not %s", best+length+1, quote(p.lines[best+length]+"\n"), quote(old[length]+"\n"))
}
