package files

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"agentrc/internal/diff"
	"agentrc/internal/match"
	"agentrc/internal/safewrite"
	"agentrc/internal/text"
)

// maxSpelled is how much of a text an error spells out.
const maxSpelled = 1000

// lineNumber is what read_file, or another agent's tool, puts before a line.
var lineNumber = text.LazyRegexp(`(?m)^ *(\d+)(?:\t|→)`)

// subject is a text that is being edited. Line ends are left out of account, since read_file does not show them.
type subject struct {
	text    string
	matcher *match.Text
	hasCRLF bool
}

func newSubject(raw string) subject {
	text := unixLines(raw)
	return subject{text: text, matcher: match.New(text), hasCRLF: len(text) != len(raw)}
}

func (s subject) place(item editItem) (placement, error) {
	old, replacement := unixLines(item.Old), item.New
	if s.hasCRLF || old != item.Old {
		replacement = unixLines(replacement)
	}
	switch {
	case old == "":
		return placement{}, errEmptyOld
	case replacement == old && item.New != item.Old:
		return placement{}, errors.New("the strings differ only in line ends, which edits keep; " +
			"convert those with a command")
	case item.ReplaceAll:
		return s.placeAll(old, replacement)
	}
	found, err := s.matcher.Replace(old, replacement)
	if errors.Is(err, match.ErrNotFound) && isNumbered(old) {
		return s.placeNumbered(old, replacement)
	}
	if err != nil {
		return placement{}, explain(s.text, old, err)
	}
	return s.placement(found), nil
}

func (s subject) placement(found match.Replacement) placement {
	old := s.text[found.Start:found.End]
	p := placement{level: found.Level, lines: []int{lineAt(s.text, found.Start)}}
	p.spans = []span{{found.Start, found.End, len(found.New) - len(old), diff.LineEdits(old, found.New)}}
	if found.Doubtful {
		p.remark = " The line is indented deeper than old_string; check the indentation of the added lines."
	}
	return p
}

func (s subject) placeAll(old, replacement string) (placement, error) {
	count, growth := strings.Count(s.text, old), len(replacement)-len(old)
	if count == 0 {
		return placement{}, s.explainInexact(old)
	}
	if len(s.text)+count*growth > safewrite.MaxSize {
		return placement{}, fmt.Errorf("it would grow to over %d MB; change it with a command such as sed",
			safewrite.MaxSize>>20)
	}
	var p placement
	within := diff.LineEdits(old, replacement)
	line, counted, end := 1, 0, 0
	for range count {
		start := end + strings.Index(s.text[end:], old)
		line += strings.Count(s.text[counted:start], "\n")
		counted, end = start, start+len(old)
		p.spans = append(p.spans, span{start, end, growth, within})
		p.lines = append(p.lines, line)
	}
	return p, nil
}

// explainInexact spells out the line that replace_all would have matched, had it been loose.
func (s subject) explainInexact(old string) error {
	found, err := s.matcher.Replace(old, old)
	line := lineAt(s.text, found.Start)
	ambiguous, isAmbiguous := errors.AsType[match.AmbiguousError](err)
	if isAmbiguous {
		line, found.Level = ambiguous.Lines[0], ambiguous.Level
	} else if err != nil {
		return explain(s.text, old, err)
	}
	lines := strings.Split(s.text, "\n")[line-1:]
	matched := strings.Join(lines[:min(len(lines), strings.Count(old, "\n")+1)], "\n")
	return fmt.Errorf("replace_all takes only exact matches, and the text at line %d differs in %v: %q",
		line, found.Level, match.Spell(text.Clip([]byte(matched), maxSpelled)))
}

func isNumbered(text string) bool {
	for line := range strings.Lines(text) {
		if !lineNumber().MatchString(line) && strings.Trim(line, " 0123456789\n") != "" {
			return false
		}
	}
	return lineNumber().MatchString(text)
}

// placeNumbered takes an edit that was copied with its line numbers. Since a table's
// rows look the same, the rest must start the very line that the first number names.
func (s subject) placeNumbered(old, replacement string) (placement, error) {
	bare := lineNumber().ReplaceAllString(old, "")
	first, _ := strconv.Atoi(lineNumber().FindStringSubmatch(old)[1])
	if bare != "" && !lineNumber().MatchString(bare) {
		found, err := s.matcher.Replace(bare, lineNumber().ReplaceAllString(replacement, ""))
		startsLine := found.Start == 0 || s.text[found.Start-1] == '\n'
		if err == nil && startsLine && lineAt(s.text, found.Start) == first {
			p := s.placement(found)
			p.remark = " The line numbers were left out, since they are not part of the file."
			return p, nil
		}
	}
	return placement{}, fmt.Errorf("leave out the line numbers that read_file adds: %w",
		explain(s.text, bare, match.ErrNotFound))
}

func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }
