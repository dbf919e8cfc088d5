package session

import (
	"encoding/json"
	"strings"

	"agentrc/agent/event"
)

// Passage is a piece of an event that is worth searching.
type Passage struct {
	Speaker, Text string
	// Tool is set for a call or a result.
	Tool string
}

// Passages returns what was said in an event.
func Passages(ev event.Event) []Passage {
	switch record := ev.Data.(type) {
	case event.Prompt:
		passages := []Passage{{Speaker: "user", Text: record.Text}}
		for _, part := range record.Attached {
			passages = append(passages, Passage{Speaker: "user", Text: part.Text})
		}
		return passages
	case event.Note:
		return []Passage{{Speaker: "note", Text: record.Text}}
	case event.Reply:
		passages := []Passage{{Speaker: "assistant", Text: record.Message.Text()}}
		for _, call := range record.Message.Calls() {
			inner := struct{ Name string }{call.Name}
			if call.Name == "call_tool" {
				_ = json.Unmarshal([]byte(call.Args), &inner) // if it names no tool, it stays what it is
			}
			passages = append(passages, Passage{Speaker: "call of " + inner.Name, Text: call.Args, Tool: inner.Name})
		}
		return passages
	case event.CallEnd:
		return []Passage{{Speaker: "result of " + record.Name, Text: record.Result.Text, Tool: record.Name}}
	default:
		return nil
	}
}

// Query is words to look for, in lower case.
type Query []string

// NewQuery splits text into words.
func NewQuery(text string) Query {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" \t\r\n\",?", r) })
}

// Match counts the words that text holds, and gives about width bytes around the longest of them.
func (q Query) Match(text string, width int) (words int, excerpt string) {
	lower, at, longest := strings.ToLower(text), 0, 0
	for _, word := range q {
		if found := strings.Index(lower, word); found >= 0 {
			if words++; len(word) > longest {
				at, longest = found, len(word)
			}
		}
	}
	if words == 0 {
		return 0, ""
	}
	start := max(0, min(at-width/3, len(text)-width))
	end := min(len(text), start+width)
	if excerpt = strings.ToValidUTF8(text[start:end], ""); start > 0 {
		excerpt = "…" + excerpt
	}
	if end < len(text) {
		excerpt += "…"
	}
	return words, excerpt
}
