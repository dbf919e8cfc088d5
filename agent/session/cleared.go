package session

import (
	"slices"

	"agentrc/agent/event"
	"agentrc/agent/llm"
)

// clearing is what the Cleared records add up to. Its slices only grow or are replaced, since copies share them.
type clearing struct {
	// calls counts those that were ever cleared. Each has its count as its number.
	calls int
	folds []fold
	// end is the index of the message after the last clearing's last list, or zero once any other change has come.
	end       int
	protected []protected
}

// fold is a run of steps, for which one list stands.
type fold struct {
	// list is the first part of the list's message, by which that is known.
	list *llm.Part
	// first is the number of its first call.
	first int
	steps []Step
}

// splice puts messages in the place of Messages[from:to].
type splice struct {
	from, to int
	messages []llm.Message
}

// ClearedUpTo returns the index at which the last clearing ended, or zero if the history has changed since.
func (c *Conversation) ClearedUpTo() int { return c.clearing.end }

// WouldClear returns about how many tokens the record would take out of the next request.
func (c *Conversation) WouldClear(record event.Cleared) int {
	after := *c
	after.Turns, after.clearing.folds = slices.Clone(c.Turns), nil
	after.clear(record)
	return int(float64(c.bytes-after.bytes) / c.BytesPerToken())
}

// clear puts a list in the place of each run of steps that it would shorten.
func (c *Conversation) clear(record event.Cleared) {
	to := len(c.Messages) - min(max(0, record.Kept), len(c.Messages))
	from := to - min(max(0, record.Span), to)
	var splices []splice
	for _, run := range c.runsOf(c.Clearable(from, to)) {
		first := c.clearing.calls + 1
		list, calls := listOf(run, first, record.Listed)
		folded := splice{run[0].From, run[len(run)-1].To, []llm.Message{list}}
		replaced := c.Messages[folded.from:folded.to]
		folded.messages = append(folded.messages, slices.DeleteFunc(slices.Clone(replaced), isOfStep)...)
		if Bytes(folded.messages...) < Bytes(replaced...) {
			c.clearing.calls += calls
			c.clearing.folds = append(c.clearing.folds, fold{&list.Parts[0], first, run})
			splices = append(splices, folded)
		}
	}
	if len(splices) == 0 {
		return
	}
	last := splices[len(splices)-1]
	last.messages[0].EndsClearing = true
	after := len(c.Messages) - last.to
	c.splice(splices)
	c.clearing.end = len(c.Messages) - after
}

func isOfStep(message llm.Message) bool {
	return message.Role == llm.Assistant || message.Parts[0].Kind == llm.PartResult
}

// runsOf groups the steps between which nothing else was said.
func (c *Conversation) runsOf(steps []Step) (runs [][]Step) {
	start := 0
	for i, step := range steps {
		holdsNote := step.To-step.From > len(step.Messages)
		if i+1 == len(steps) || steps[i+1].From > step.To || holdsNote || c.turnBeginsIn(step.To, step.To+1) {
			runs, start = append(runs, steps[start:i+1]), i+1
		}
	}
	return runs
}

// splice makes changes that are in order and hold no turn's start, and moves the turns with their messages.
func (c *Conversation) splice(splices []splice) {
	var messages []llm.Message
	done := 0
	for _, change := range splices {
		messages = append(append(messages, c.Messages[done:change.from]...), change.messages...)
		done = change.to
	}
	for i := range c.Turns {
		start := &c.Turns[i].before.messages
		for _, change := range slices.Backward(splices) {
			if change.to <= *start {
				*start += len(change.messages) - (change.to - change.from)
			}
		}
	}
	c.replaceMessages(append(messages, c.Messages[done:]...))
}

// unfoldAfter brings back the calls that were cleared after so many. An undo needs that, since they may
// now be among the last steps, or hold what is pinned.
func (c *Conversation) unfoldAfter(calls int) {
	later := map[*llm.Part][]Step{}
	for _, fold := range c.clearing.folds {
		if fold.first > calls {
			later[fold.list] = fold.steps
		}
	}
	var splices []splice
	for i, message := range c.Messages {
		if message.Role != llm.User || later[&message.Parts[0]] == nil {
			continue
		}
		unfolded := splice{from: i, to: i + 1}
		for _, step := range later[&message.Parts[0]] {
			unfolded.messages = append(unfolded.messages, step.Messages...)
		}
		splices = append(splices, unfolded)
	}
	if len(splices) > 0 {
		c.splice(splices)
	}
}

// forgetSummarisedFolds frees the steps whose list can never be in the conversation again.
func (c *Conversation) forgetSummarisedFolds() {
	messages := slices.Clone(c.Messages)
	for _, undone := range c.undone {
		messages = append(messages, undone.messages...)
	}
	present := map[*llm.Part]bool{}
	for _, message := range messages {
		if message.Role == llm.User {
			present[&message.Parts[0]] = true
		}
	}
	c.clearing.folds = slices.DeleteFunc(slices.Clone(c.clearing.folds), func(f fold) bool { return !present[f.list] })
}

// ClearedCall returns the call with a number in a list, and its result, both just as the model had them.
func (c *Conversation) ClearedCall(number int) (call llm.Part, result llm.Message, found bool) {
	for _, fold := range c.clearing.folds {
		first := fold.first
		for _, step := range fold.steps {
			calls := step.Messages[0].Calls()
			if first <= number && number < first+len(calls) {
				return calls[number-first], step.Results()[number-first], true
			}
			first += len(calls)
		}
	}
	return llm.Part{}, llm.Message{}, false
}
