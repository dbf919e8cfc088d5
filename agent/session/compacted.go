package session

import (
	"maps"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm"
)

// Shortens reports whether the record would take less room than the messages that it replaces.
func Shortens(c event.Compacted, messages []llm.Message) bool {
	return Bytes(summaryMessage(c)) < Bytes(messages[:len(messages)-c.Kept]...)
}

func summaryMessage(c event.Compacted) llm.Message {
	intro := "The earlier conversation is summarised here."
	if !c.NoHistory {
		intro += " The tool query_history finds its details."
	}
	parts := []string{intro, c.Summary}
	if len(c.Said) > 0 {
		parts = append(parts, "The user's own messages, in order:\n<user>"+strings.Join(c.Said, "</user>\n<user>")+"</user>")
	}
	return llm.Message{Role: llm.User, Parts: []llm.Part{llm.NotePart(strings.Join(append(parts, c.Lasting...), "\n\n"))}}
}

// withoutTurns returns what the next compaction should start from once turns are undone.
func withoutTurns(c event.Compacted, turns []Turn, notice string) event.Compacted {
	const recognisable = 100 // a long message is kept shortened
	c.Said = slices.DeleteFunc(slices.Clone(c.Said), func(said string) bool {
		return slices.ContainsFunc(turns, func(turn Turn) bool {
			return said == turn.Prompt || len(said) > recognisable && strings.HasPrefix(turn.Prompt, said[:recognisable])
		})
	})
	c.Summary += "\n" + notice
	return c
}

// Lasting returns, by topic, what should outlast a compaction: the facts from
// notes, what is pinned, and an open goal.
func (c *Conversation) Lasting() map[string]string {
	lasting := map[string]string{}
	maps.Copy(lasting, c.told)
	maps.Copy(lasting, c.pins)
	for topic, text := range lasting {
		if text == "" && c.Setup != nil && c.Setup.Facts[topic] != "" {
			lasting[topic] = GoneText(topic)
		} else if text == "" {
			delete(lasting, topic)
		}
	}
	if c.Goal.State == event.GoalActive {
		lasting["goal"] = "Work until this is true: " + c.Goal.Condition
	}
	return lasting
}
