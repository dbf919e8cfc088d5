package session

import (
	"maps"
	"slices"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/tools"
)

// Conversation is what one agent's events add up to. A live session and a
// resumed one build it in the same way, so they send the same requests.
type Conversation struct {
	// Setup is nil before the first request.
	Setup *event.Setup
	// Answered is the setup under which the model last replied, and so the one that its provider has cached.
	Answered *event.Setup
	Messages []llm.Message
	// Turns leaves out those that were undone.
	Turns []Turn
	// Author is the model that replied last.
	Author string
	Goal   event.Goal
	// Compacted is the last compaction.
	Compacted event.Compacted
	// Replies and Usage count all that this agent was ever answered.
	Replies int
	Usage   llm.Usage
	// Trial is what verify did to files for a trial run that has yet to be settled.
	Trial []checkpoint.Change

	// Unsettled is set if the last reply has calls, or a note or an undo has followed it.
	Unsettled bool
	// UnaskedEdits follows the edits that were refused because nobody could be asked.
	UnaskedEdits event.UnaskedEdits

	// told holds the facts that notes have stated since the setup, and pins what tools have pinned.
	told, pins topics
	// state holds the JSON of each value that the user's code keeps.
	state topics
	// refused is set if the last reply was a refusal.
	refused bool
	// bytes measures Messages.
	bytes  int
	gauge  gauge
	open   []OpenCall
	undone []undone
	views  views
	// clearing is what has been cleared, and what may not be.
	clearing clearing
}

// topics is never changed in place, since copies of a conversation share it.
type topics map[string]string

func (t topics) with(more map[string]string) topics {
	if len(more) == 0 {
		return t
	}
	merged := topics{}
	maps.Copy(merged, t)
	maps.Copy(merged, more)
	return merged
}

// OpenCall is a call that has no result yet.
type OpenCall struct {
	event.Call
	Started bool
	Saved   []checkpoint.Change
	Held    bool
	// quotesUser is set once the user has answered a call that this one made.
	quotesUser bool
}

// Apply adds one event's payload.
func (c *Conversation) Apply(payload event.Payload) {
	switch record := payload.(type) {
	case event.Setup:
		c.Setup = &record
		c.told = maps.Clone(c.told)
		maps.DeleteFunc(c.told, func(topic, _ string) bool { return record.Facts[topic] != "" })
	case event.Prompt:
		if !record.Steers {
			c.beginTurn(record.AsTyped())
			c.Turns[len(c.Turns)-1].Automatic = record.Automatic
		}
		if record.Pin != "" {
			c.pins = c.pins.with(topics{record.Pin: record.Text})
		}
		text := llm.TextPart(record.Text)
		if record.Automatic {
			text = llm.NotePart(record.Text)
		}
		c.addUser(append([]llm.Part{text}, record.Attached...)...)
		c.addViews(record.Views, false)
	case event.Note:
		c.Unsettled = c.Unsettled || record.Topic == ""
		if record.Gone {
			c.told = c.told.with(topics{record.Topic: ""})
		} else if record.Topic != "" {
			c.told = c.told.with(topics{record.Topic: record.Text})
		}
		if record.Pin != "" {
			c.pins = c.pins.with(topics{record.Pin: record.Text})
		}
		c.addUser(llm.NotePart(record.Text))
	case event.State:
		c.state = c.state.with(topics{record.Key: string(record.Value)})
	case event.Reply:
		record.Message.Role = llm.Assistant // whatever a damaged log says
		if record.Stop == llm.StopRefusal {
			c.withholdRefused()
			record.Message.Parts = nil
		}
		c.refused = record.Stop == llm.StopRefusal
		c.addReply(record)
		c.Unsettled = len(c.open) > 0
	case event.CallStart:
		if i := c.findOpen(record.ID); i >= 0 {
			c.open[i] = OpenCall{Call: record.Call, Started: true, Saved: record.Saved, Held: record.Held}
		}
	case event.CallEnd:
		c.UnaskedEdits.Add(record)
		c.views.followScript(record)
		c.addResult(record)
	case event.Reverted:
		c.Trial = nil
		if record.Trial {
			c.Trial = record.Changes
		}
	case event.Began:
		c.beginTurn(record.Title)
	case event.Withheld:
		messages, _ := c.Without(record)
		c.replaceMessages(messages)
	case event.Compacted:
		c.compact(record)
	case event.Cleared:
		c.clear(record)
	case event.Goal:
		c.Goal = record
	case event.Undone:
		c.undo(record)
		c.Unsettled = true
	case event.Redone:
		c.redo()
	}
}

// Fact returns what the model was last told on a topic.
func (c *Conversation) Fact(topic string) string {
	if text, told := c.told[topic]; told || c.Setup == nil {
		return text
	}
	return c.Setup.Facts[topic]
}

// State returns the JSON that the user's code keeps under a key, or "".
func (c *Conversation) State(key string) string { return c.state[key] }

// Topics lists what the model has been told of.
func (c *Conversation) Topics() []string {
	all := slices.Collect(maps.Keys(c.told))
	if c.Setup != nil {
		all = slices.AppendSeq(all, maps.Keys(c.Setup.Facts))
	}
	return all
}

// GoneText tells the model that a topic no longer has a fact.
func GoneText(topic string) string { return "What you were told of this no longer applies: " + topic }

// OpenCalls returns the last reply's calls that have no result.
func (c *Conversation) OpenCalls() []OpenCall { return slices.Clone(c.open) }

func (c *Conversation) findOpen(id string) int {
	return slices.IndexFunc(c.open, func(call OpenCall) bool { return call.ID == id })
}

func (c *Conversation) addUser(parts ...llm.Part) {
	c.add(llm.Message{Role: llm.User, Parts: parts})
}

func (c *Conversation) add(message llm.Message) {
	c.Messages, c.bytes = append(c.Messages, message), c.bytes+Bytes(message)
}

func (c *Conversation) addReply(reply event.Reply) {
	c.add(reply.Message)
	c.Author, c.Replies, c.Usage = reply.Message.Author, c.Replies+1, c.Usage.Plus(reply.Usage)
	c.Answered = c.Setup
	c.calibrate(reply.Usage)
	c.open = nil
	for _, call := range reply.Message.Calls() {
		c.open = append(c.open, OpenCall{Call: event.Call{ID: call.ID, Name: call.Name}})
	}
}

func (c *Conversation) addResult(end event.CallEnd) {
	i := c.findOpen(end.ID)
	if i < 0 { // the model did not make this call
		if script := c.findOpen(end.Parent); script >= 0 && quotesUser(end) {
			c.open[script].quotesUser = true
		}
		return
	}
	fromUser := c.open[i].quotesUser || quotesUser(end)
	c.open, c.pins = slices.Delete(c.open, i, i+1), c.pins.with(end.Result.Pins)
	result := llm.Part{Kind: llm.PartResult, ID: end.ID, Text: end.Result.Text, Failed: end.Result.Failed}
	c.addUser(append([]llm.Part{result}, ImageParts(end.Result)...)...)
	c.addViews(end.Result.Views, len(end.Writes) > 0)
	c.protectLast(fromUser, end.Result.Pins)
}

// ImageParts returns a result's images as the model gets them.
func ImageParts(result tools.Result) []llm.Part {
	var parts []llm.Part
	for _, image := range result.Images {
		parts = append(parts, llm.Part{Kind: llm.PartImage, MediaType: image.MediaType, Data: image.Data})
	}
	return parts
}
