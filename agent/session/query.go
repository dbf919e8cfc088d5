package session

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/internal/text"
	"agentrc/tools"
)

// Passage is a piece of an event that is worth searching.
type Passage struct {
	Speaker, Text string
	// Tool is set for a call or a result.
	Tool string
	// said marks the words of the user or the model, as against attachments, calls and results.
	said bool
}

// Passages returns what was said in an event.
func Passages(ev event.Event) []Passage {
	switch record := ev.Data.(type) {
	case event.Prompt:
		passages := []Passage{{Speaker: "user", Text: record.Text, said: true}}
		for _, part := range record.Attached {
			passages = append(passages, Passage{Speaker: "user", Text: part.Text})
		}
		return passages
	case event.Note:
		return []Passage{{Speaker: "note", Text: record.Text}}
	case event.Reply:
		passages := []Passage{{Speaker: "assistant", Text: record.Message.Text(), said: true}}
		for _, call := range record.Message.Calls() {
			name, _ := unwrap(call)
			passages = append(passages, Passage{Speaker: "call of " + name, Text: call.Args, Tool: name})
		}
		return passages
	case event.CallEnd:
		return []Passage{{Speaker: "result of " + record.Name, Text: record.Result.Text, Tool: record.Name}}
	default:
		return nil
	}
}

// unwrap returns the tool and the arguments that a call stands for, which differ from its own for call_tool.
func unwrap(call llm.Part) (name, args string) {
	if call.Name != tools.CallTool {
		return call.Name, call.Args
	}
	inner := struct {
		Name string
		Args json.RawMessage
	}{Name: call.Name}
	_ = json.Unmarshal([]byte(call.Args), &inner) // if it names no tool, it stays what it is
	return inner.Name, string(inner.Args)
}

// Query is words to look for, in lower case.
type Query []string

// NewQuery splits what was typed into words.
func NewQuery(content string) Query {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\r\n\",?", r) }
	return strings.FieldsFunc(strings.ToLower(content), separates)
}

// lineFilter returns a test that every stored line with a word of the query passes, so that the rest need no decoding.
func (q Query) lineFilter() func(line []byte) bool {
	stored := make([][]byte, len(q))
	for i, word := range q {
		quoted := text.ReadableJSON(word)
		stored[i] = quoted[1 : len(quoted)-1]
	}
	return func(line []byte) bool {
		lower := bytes.ToLower(line)
		return slices.ContainsFunc(stored, func(word []byte) bool { return bytes.Contains(lower, word) })
	}
}

// Match counts the words that content holds, and gives about width bytes around the longest of them.
func (q Query) Match(content string, width int) (words int, excerpt string) {
	lower, at, longest := strings.ToLower(content), 0, 0
	for _, word := range q {
		if found := strings.Index(lower, word); found >= 0 {
			words++
			if len(word) > longest {
				at, longest = found, len(word)
			}
		}
	}
	if words == 0 {
		return 0, ""
	}
	start := max(0, min(at-width/3, len(content)-width))
	end := min(len(content), start+width)
	excerpt = strings.ToValidUTF8(content[start:end], "")
	if start > 0 {
		excerpt = "…" + excerpt
	}
	if end < len(content) {
		excerpt += "…"
	}
	return words, excerpt
}
