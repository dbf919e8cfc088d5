package session

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm"
)

// Readable yields the whole conversation as text, a paragraph at a time. What
// was undone or compacted is included, and marked.
func (p Past) Readable() iter.Seq[string] {
	return func(yield func(string) bool) {
		undone := p.undone()
		for i, ev := range p.Events {
			for _, passage := range shown(ev) {
				if passage.Text == "" && passage.Speaker == "assistant" {
					continue
				}
				head := passage.Speaker
				if ev.Agent != "" {
					head = "subagent " + ev.Agent + ", " + head
				}
				if undone[i] {
					head += " (undone)"
				}
				// Indented, so that no text can pass for a heading.
				body := strings.ReplaceAll("\n"+strings.TrimRight(passage.Text, "\r\n"), "\n", "\n    ")
				if !yield(fmt.Sprintf("#%d %s%s\n", ev.Seq, head, strings.TrimRight(body, " \n"))) {
					return
				}
			}
		}
	}
}

// shown is Passages, with the records that hold no speech but change its meaning.
func shown(ev event.Event) []Passage {
	passages := Passages(ev)
	one := func(head, text string) []Passage { return []Passage{{Speaker: head, Text: text}} }
	switch record := ev.Data.(type) {
	case event.Prompt:
		if record.Automatic {
			passages[0].Speaker = "automatic message"
		}
		for i, part := range record.Attached {
			passages[i+1].Speaker = "attachment"
			if part.Kind == llm.PartImage {
				passages[i+1].Text = part.MediaType
			}
		}
	case event.CallEnd:
		if record.Status != event.Ran {
			passages[0].Speaker += " (" + string(record.Status) + ")"
		} else if record.Result.Failed {
			passages[0].Speaker += " (failed)"
		}
	case event.Began:
		return one("script", record.Title)
	case event.Step:
		if record.Results != nil || record.Error != "" {
			return one("step "+record.ID+", "+record.Name, cmp.Or(record.Error, string(record.Results)))
		}
	case event.Goal:
		return one("goal "+cmp.Or(string(record.State), "cleared"), record.Condition+"\n"+record.Reason)
	case event.Compacted:
		head := fmt.Sprintf("compacted: this summary took the place of the messages above, all but the last %d",
			record.Kept)
		return one(head, record.Summary)
	case event.Cleared:
		return one(fmt.Sprintf("cleared: a list took the place of old calls and results, about %d tokens", record.Tokens), "")
	case event.Withheld:
		return one("withheld: the provider refused "+record.What(), "")
	case event.Undone:
		return one(fmt.Sprintf("/undo %d", record.Turns), "")
	case event.Redone:
		return one("/redo", "")
	case event.Reverted:
		if len(record.Changes) == 0 {
			break
		}
		return one("reverted: verify took this turn's changes to files back", "")
	}
	return passages
}

// undone says for each event whether it is part of a turn that stays undone.
func (p Past) undone() []bool {
	var conversation Conversation
	// turns holds the events of each turn. Those past the conversation's own can still be redone.
	var turns [][]int
	undone := make([]bool, len(p.Events))
	keepOnly := func(count int) {
		for _, turn := range turns[count:] {
			for _, i := range turn {
				undone[i] = true
			}
		}
		turns = turns[:count]
	}
	for i, ev := range p.Events {
		before := len(conversation.Turns)
		if ev.Agent == "" {
			conversation.Apply(ev.Data)
		}
		switch ev.Data.(type) {
		case event.Undone, event.Redone, event.Compacted, event.Goal:
			continue // an undo takes none of these back
		}
		live := len(conversation.Turns)
		if live > before {
			keepOnly(before)
			turns = append(turns, nil)
		}
		if live > 0 {
			turns[live-1] = append(turns[live-1], i)
		}
	}
	keepOnly(len(conversation.Turns))
	return undone
}
