package compact

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"agentrc/agent/llm"
)

// fitLasting keeps as many texts whole as there is room for, and names the others.
// One that a kept message holds is not repeated.
func fitLasting(lasting map[string]string, kept []llm.Message, room int) (texts []string) {
	shortestFirst := slices.SortedFunc(maps.Keys(lasting), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(lasting[a]), len(lasting[b])), cmp.Compare(a, b))
	})
	var left []string
	for _, topic := range shortestFirst {
		text := lasting[topic]
		holdsText := func(message llm.Message) bool {
			return len(message.Parts) > 0 && strings.Contains(message.Parts[0].Text, text)
		}
		switch {
		case slices.ContainsFunc(kept, holdsText):
		case len(text) <= room:
			texts = append(texts, text)
			room -= len(text)
		default:
			left = append(left, topic)
		}
	}
	if len(left) > 0 {
		const hint = "These still apply but no longer fit; " +
			"read the skill or the folder's AGENTS.md again when you need one: "
		texts = append(texts, hint+elideMiddle(strings.Join(left, ", "), maxResultBytes/2))
	}
	return texts
}

// userTexts returns what the user wrote in messages, without the agent's notes.
func userTexts(messages []llm.Message) (said []string) {
	for _, message := range messages {
		if message.Role == llm.User && message.Parts[0].Kind == llm.PartText && !message.Parts[0].IsNote() {
			said = append(said, message.Parts[0].Text)
		}
	}
	return said
}

// fitUserTexts keeps the first message, which sets the task, and the latest others that
// there is room for. Long ones are shortened first: they are mostly pasted text.
func fitUserTexts(said []string, room int) []string {
	const leastEach = 400
	size := 0
	for _, text := range said {
		size += len(text)
	}
	if size <= room {
		return said
	}
	each := min(room/2, max(leastEach, room/len(said)))
	kept := []string{elideMiddle(said[0], max(each, room/4))}
	room -= len(kept[0])
	for _, text := range slices.Backward(said[1:]) {
		text = elideMiddle(text, each)
		if len(text) <= room {
			kept = append(kept, text)
			room -= len(text)
		}
	}
	slices.Reverse(kept[1:])
	return kept
}
