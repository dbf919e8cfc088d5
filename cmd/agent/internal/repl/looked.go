package repl

import (
	"slices"
	"strings"

	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/internal/text"
)

// looked gathers the reasoning, reads and searches since the last printed line. They share one line.
type looked struct {
	// thought is how the first piece of reasoning began.
	thought string
	groups  []lookGroup
}

type lookGroup struct {
	verb     string
	subjects []string
}

func (l *looked) add(verb, subject string) {
	at := slices.IndexFunc(l.groups, func(group lookGroup) bool { return group.verb == verb })
	if at < 0 {
		at, l.groups = len(l.groups), append(l.groups, lookGroup{verb: verb})
	}
	subject = render.Line(subject, 200)
	if group := &l.groups[at]; subject != "" && !slices.Contains(group.subjects, subject) {
		group.subjects = append(group.subjects, subject)
	}
}

// rows names as many subjects as fit in a row, and takes more rows only if one of each kind does not.
func (l *looked) rows(style render.Style) []string {
	const mostNamed = 4
	room := style.Width - len(transcript.Indent)
	line := ""
	if l.thought != "" {
		line = render.Line("thought: "+l.thought, room)
	}
	for named := mostNamed; len(l.groups) > 0; named-- {
		line = l.list(named)
		if named == 1 || render.Cells(line) <= room {
			break
		}
	}
	if line == "" {
		return nil
	}
	return strings.Split(style.Dim(style.Wrap(line, transcript.Indent)), "\n")
}

func (l *looked) list(named int) string {
	var parts []string
	if l.thought != "" {
		parts = append(parts, "thought")
	}
	for _, group := range l.groups {
		parts = append(parts, strings.TrimSpace(group.verb+" "+text.List(group.subjects, named)))
	}
	return strings.Join(parts, separator)
}
