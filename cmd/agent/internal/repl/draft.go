package repl

import (
	"encoding/json"
	"regexp"
	"sync"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/text"
	"agentrc/tools"
)

// draftHead is how much of a call's arguments is searched for its subject.
const draftHead = 2048

// draftSubject matches the argument that says what a call is about, as far as it has come.
var draftSubject = sync.OnceValue(func() *regexp.Regexp {
	const names = `path|file_path|command|prompt|pattern|url|query`
	return regexp.MustCompile(`"(?:` + names + `)"\s*:\s*"((?:[^"\\]|\\[^u]|\\u\w{4})*)`)
})

// draft is a call that the model is still writing.
type draft struct {
	name, head string
	lines      int
	// escaped is set if the last byte was a backslash that escapes the next.
	escaped bool
}

func (d *draft) add(piece event.Draft) {
	if piece.Name != "" {
		*d = draft{name: piece.Name}
	}
	d.head += piece.Args[:min(len(piece.Args), draftHead-len(d.head))]
	for _, c := range []byte(piece.Args) {
		if d.escaped && c == 'n' {
			d.lines++
		}
		d.escaped = c == '\\' && !d.escaped
	}
}

func (d *draft) row() row {
	r := row{verb: verbOf(d.name).doing}
	if d.name == tools.CommandTool {
		r.verb = "writing a command:" // it does not run yet, and may never
	}
	if found := draftSubject().FindStringSubmatch(d.head); found != nil {
		// What is not valid JSON stays unnamed until the call is whole.
		_ = json.Unmarshal([]byte(`"`+found[1]+`"`), &r.subject)
		r.subject = render.OddSpaces(r.subject)
	}
	if d.lines > 1 {
		r.facts = []string{text.Count(d.lines, "line")}
	}
	return r
}
