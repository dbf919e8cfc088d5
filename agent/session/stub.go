package session

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"agentrc/agent/llm"
	"agentrc/internal/text"
	"agentrc/tools"
)

// maxSubject is how many bytes of a command or a pattern a list shows. A path is shown whole.
const maxSubject, maxPath = 48, 200

// listOf makes the note that stands for steps, whose calls it numbers from first on. It is a note and no reply,
// since a model that sees replies which only tell of calls writes such replies itself.
// A log holds no list, so a change of the wording costs each resumed session its cache.
func listOf(steps []Step, first int, listed bool) (list llm.Message, calls int) {
	recall := tools.HistoryTool + ` {"call":N}`
	if !listed {
		recall = tools.CallTool + ` {"name":"` + tools.HistoryTool + `","args":{"call":N}}`
	}
	lines := []string{"Your calls, cleared. For N's text: " + recall}
	for _, step := range steps {
		reply := step.Messages[0]
		if said := reply.Text(); strings.TrimSpace(said) != "" {
			lines = append(lines, "You said: "+said)
		}
		results := step.Results()
		for i, call := range reply.Calls() {
			lines = append(lines, fmt.Sprintf("%d %s%s", first+calls, describe(call), outcomeOf(results[i])))
			calls++
		}
	}
	return llm.Message{Role: llm.User, Parts: []llm.Part{llm.NotePart(strings.Join(lines, "\n"))}}, calls
}

// describe names a call by what the model itself wrote. The logged subject would not do: a hook may have put
// something into it that the model is not to see.
func describe(call llm.Part) string {
	name, args := unwrap(call)
	var named struct{ Command, Pattern, Query, URL, Path string }
	_ = json.Unmarshal([]byte(args), &named) // other arguments are shown as they begin
	subject, limit := cmp.Or(named.Command, named.Pattern, named.Query, named.URL), maxSubject
	if subject == "" && named.Path != "" {
		subject, limit = named.Path, maxPath
	}
	return text.OneLine(text.Shorten(name, maxPath) + " " + text.Shorten(cmp.Or(subject, args), limit))
}

func outcomeOf(result llm.Message) string {
	switch {
	case len(result.Parts) == 0:
		return " (no result)"
	case result.Parts[0].Failed:
		return " (failed)"
	default:
		return ""
	}
}
