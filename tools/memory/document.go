package memory

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const (
	version      = 1
	versionStart = "<!-- agent memory, version "
	stampStart   = "<!-- updated: "
	// looseTitle names what a person wrote above the first heading.
	looseTitle = "Notes"
)

// note is one memory.
type note struct {
	title, body string
	// updated is zero for one that a person added.
	updated time.Time
	// The section is content[start:end], and its heading ends at below.
	start, below, end int
}

// parse splits content at its headings of level 1 and 2. A blank section is no memory.
func parse(content string) []note {
	var notes []note
	current := note{title: looseTitle}
	if strings.HasPrefix(content, versionStart) {
		current.start = len(firstLine(content))
		current.below = current.start
	}
	finish := func(end int) {
		current.end = end
		section := content[current.below:end]
		if stamp := firstLine(section); isStamp(stamp) {
			current.updated, _ = time.Parse(time.RFC3339, strings.TrimSuffix(strings.TrimSpace(stamp)[len(stampStart):], " -->"))
			section = section[len(stamp):]
		}
		current.body = unescape(tidy(section))
		// A person may write a whole memory as its heading; one of level 1 only heads others.
		if current.body != "" || strings.HasPrefix(content[current.start:current.below], "##") {
			notes = append(notes, current)
		}
	}
	var code fence
	offset := 0
	for line := range strings.Lines(content) {
		next := offset + len(line)
		// A line followed by a timestamp comment is a heading, even if a block of code above it was left open.
		if title := headingOf(line); title != "" && (code == "" || isStamp(firstLine(content[next:]))) {
			finish(offset)
			current, code = note{title: oneLine(title), start: offset, below: next}, ""
		}
		code.pass(line)
		offset = next
	}
	finish(len(content))
	return notes
}

func firstLine(content string) string {
	for line := range strings.Lines(content) {
		return line
	}
	return ""
}

func headingOf(line string) string {
	rest := strings.TrimLeft(line, "#")
	if level := len(line) - len(rest); level < 1 || level > 2 || rest == strings.TrimLeft(rest, " \t") {
		return ""
	}
	return strings.TrimSpace(rest)
}

func isStamp(line string) bool {
	return strings.HasPrefix(line, stampStart) && strings.HasSuffix(strings.TrimSpace(line), " -->")
}

func oneLine(title string) string {
	return strings.Join(strings.Fields(tidy(title)), " ")
}

// tidy gives valid text with LF line ends and no blank lines around it. The first line keeps its indentation.
func tidy(body string) string {
	lines := strings.Split(strings.ToValidUTF8(body, "\uFFFD"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, "\r")
	}
	body = strings.TrimRight(strings.Join(lines, "\n"), " \t\r\n")
	return body[strings.LastIndexByte(body[:len(body)-len(strings.TrimLeft(body, " \t\r\n"))], '\n')+1:]
}

// fence is the mark that opened the present block of code, or empty outside one.
type fence string

func (f *fence) pass(line string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return
	}
	rest := strings.TrimLeft(line, line[:1])
	switch {
	case *f == "" && !strings.Contains(rest, "`"):
		*f = fence(line[:len(line)-len(rest)])
	case rest == "" && strings.HasPrefix(line, string(*f)):
		*f = ""
	}
}

// mapStructural changes each line of a body that, without its leading
// backslashes, parse would not take for text. It returns any fence left open.
func mapStructural(body string, change func(line string) string) (string, fence) {
	var out strings.Builder
	var code fence
	for line := range strings.Lines(body) {
		if bare := strings.TrimLeft(line, `\`); isStamp(bare) || code == "" && headingOf(bare) != "" {
			line = change(line)
		}
		code.pass(line)
		out.WriteString(line)
	}
	return out.String(), code
}

// escape keeps a body within its own section.
func escape(body string) string {
	body, open := mapStructural(body, func(line string) string { return `\` + line })
	if open != "" {
		body += "\n" + string(open)
	}
	return body
}

func unescape(body string) string {
	if strings.Contains(body, `\`) {
		body, _ = mapStructural(body, func(line string) string { return strings.TrimPrefix(line, `\`) })
	}
	return body
}

// newestFirst takes an undated note to be as new as the newest above it, and the lower of two to be the newer.
func newestFirst(notes []note) []note {
	dates := make(map[int]time.Time, len(notes))
	var latest time.Time
	for _, n := range notes {
		if n.updated.After(latest) {
			latest = n.updated
		}
		dates[n.start] = cmp.Or(n.updated, latest)
	}
	slices.SortFunc(notes, func(a, b note) int { return cmp.Or(dates[b.start].Compare(dates[a.start]), b.start-a.start) })
	return notes
}
