package files

import (
	"strings"

	"agentrc/internal/safewrite"
	"agentrc/tools"
)

// Edits is the Edits of a tools.Action.
func (s *Several) Edits() (edits []tools.Edit) {
	if _, err := s.Preview(); err != nil {
		return nil
	}
	for _, c := range s.changes {
		if c.Before.Equal(c.After) {
			continue
		}
		var removed, added strings.Builder
		_, hunks, _ := strings.Cut(textDiff("a", "b", entryText(c.Before), entryText(c.After)), "\n@@")
		for line := range strings.Lines(hunks) {
			switch line[0] {
			case '-':
				removed.WriteString(line[1:])
			case '+':
				added.WriteString(line[1:])
			}
		}
		edits = append(edits, tools.Edit{
			Path: c.Path, Old: removed.String(), New: added.String(), Creates: c.Before.Kind == safewrite.Absent, Deletes: c.After.Kind == safewrite.Absent,
		})
	}
	return edits
}
