package session

import (
	"fmt"
	"slices"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/llm"
)

// Turn is a message from the user, and what the calls that followed did to files.
type Turn struct {
	Prompt    string
	Automatic bool
	checkpoint.Record

	before mark
	// summarised is set if the turn began before the last compaction, so that the summary covers it.
	summarised bool
	// clearedBefore counts the calls that had been cleared when it began.
	clearedBefore int
}

// mark is a point in a conversation.
type mark struct {
	messages          int
	told, pins, state topics
}

// undone is what one undo took away.
type undone struct {
	event.Undone
	turns     []Turn
	messages  []llm.Message
	end       mark
	compacted event.Compacted
}

func (c *Conversation) here() mark { return mark{len(c.Messages), c.told, c.pins, c.state} }

func (c *Conversation) beginTurn(prompt string) {
	turn := Turn{Prompt: prompt, before: c.here(), clearedBefore: c.clearing.calls}
	c.Turns, c.undone = append(c.Turns, turn), nil
	c.Trial = nil
}

// AddChanges counts what a call did, a subagent's too, towards the present turn.
func (c *Conversation) AddChanges(record checkpoint.Record) {
	if len(c.Turns) > 0 {
		c.Turns[len(c.Turns)-1].Add(record)
	}
}

// Combined returns what turns did to files, in order.
func Combined(turns []Turn) checkpoint.Record {
	var all checkpoint.Record
	for _, turn := range turns {
		all.Add(turn.Record)
	}
	slices.Sort(all.Uncovered)
	all.Uncovered = slices.Compact(all.Uncovered)
	return all
}

// Redoable returns the last undo and its turns, unless a new turn has begun since.
func (c *Conversation) Redoable() (event.Undone, []Turn, bool) {
	if len(c.undone) == 0 {
		return event.Undone{}, nil, false
	}
	last := c.undone[len(c.undone)-1]
	return last.Undone, last.turns, true
}

func (c *Conversation) undo(record event.Undone) {
	if record.Turns < 1 || len(c.Turns) == 0 {
		return
	}
	kept := max(0, len(c.Turns)-record.Turns)
	first := c.Turns[kept]
	back := min(first.before.messages, len(c.Messages))
	c.undone = append(c.undone, undone{record, c.Turns[kept:], c.Messages[back:], c.here(), c.Compacted})
	// Clipped, so that what comes next does not overwrite what a redo needs.
	c.Turns, c.told, c.pins, c.open = slices.Clip(c.Turns[:kept]), first.before.told, first.before.pins, nil
	c.state = first.before.state
	c.replaceMessages(slices.Clip(c.Messages[:back]))
	c.unfoldAfter(first.clearedBefore)
	if first.summarised {
		notice := fmt.Sprintf("The user has undone all the work from this message on, whatever is said of it above: %.200s",
			first.Prompt)
		c.Compacted = withoutTurns(c.Compacted, c.undone[len(c.undone)-1].turns, notice)
		c.addUser(llm.NotePart(notice))
	}
}

func (c *Conversation) redo() {
	if len(c.undone) == 0 {
		return
	}
	last := c.undone[len(c.undone)-1]
	c.undone = c.undone[:len(c.undone)-1]
	if last.turns[0].summarised {
		c.addUser(llm.NotePart("The user has taken that undo back."))
	}
	// Notes may have been added since the undo.
	shift := len(c.Messages) - last.turns[0].before.messages
	for _, turn := range last.turns {
		turn.before.messages += shift
		c.Turns = append(c.Turns, turn)
	}
	c.told, c.pins, c.Compacted = last.end.told, last.end.pins, last.compacted
	c.state = last.end.state
	c.replaceMessages(append(c.Messages, last.messages...))
}

// compact puts one note in the place of all but the last messages.
func (c *Conversation) compact(record event.Compacted) {
	dropped := max(0, len(c.Messages)-max(0, record.Kept))
	c.replaceMessages(slices.Concat([]llm.Message{summaryMessage(record)}, c.Messages[dropped:]))
	c.forgetSummarisedFolds()
	c.Compacted, c.undone = record, slices.Clone(c.undone)
	for i := range c.undone {
		c.undone[i].compacted = record // a redo adds its turns after this summary
	}
	for i := range c.Turns {
		turn := &c.Turns[i]
		if turn.before.messages < dropped {
			turn.before, turn.summarised = mark{dropped, c.told, turn.before.pins, turn.before.state}, true
		}
		turn.summarised = turn.summarised || turn.before.messages < dropped+record.Overlap
		turn.before.messages += 1 - dropped
	}
}
