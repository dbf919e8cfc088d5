package patch

import (
	"fmt"
	"sort"
	"strings"

	"agentrc/internal/match"
)

// fileLines is a file's lines.
type fileLines struct {
	lines []string
	text  *match.Text
}

func newFileLines(text string) *fileLines {
	body := strings.TrimSuffix(text, "\n")
	p := &fileLines{text: match.New(body)}
	if text != "" {
		p.lines = strings.Split(body, "\n")
	}
	return p
}

// find gives the first place of wanted from a line on, or -1.
func (p *fileLines) find(wanted []string, level match.Level, from int) int {
	switch {
	case from+len(wanted) > len(p.lines):
		return -1
	case len(wanted) == 0:
		return from
	default:
		return p.text.FindLines(wanted, level, from)
	}
}

// seek finds the strictest match from a line on.
func (p *fileLines) seek(wanted []string, from int) (int, match.Level) {
	for level := range match.Typography + 1 {
		at := p.find(wanted, level, from)
		if at >= 0 {
			return at, level
		}
	}
	return -1, match.Exact
}

// mismatch says why lines have no place, by the longest start of them that has one.
func (p *fileLines) mismatch(old []string, from int) error {
	at, _ := p.seek(old, 0)
	if at >= 0 {
		return fmt.Errorf("its lines are at line %d, but must follow its @@ line, and end the file if it says so", at+1)
	}
	length := sort.Search(len(old), func(n int) bool { return p.find(old[:n+1], match.Typography, from) < 0 })
	differs := p.find(old[:length], match.Typography, from) + length
	wanted := quote(old[length] + "\n")
	if length == 0 || differs == len(p.lines) {
		return fmt.Errorf("its lines are not in the file, from %s on; read the file again", wanted)
	}
	found := quote(p.lines[differs] + "\n")
	return fmt.Errorf("its lines are not in the file: line %d is %s, not %s", differs+1, found, wanted)
}
