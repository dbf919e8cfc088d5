package trajectory

import (
	"agentrc/agent/event"
)

// openCall is a call that awaits its result, which ATIF keeps in the step that made it.
type openCall struct {
	thread *thread
	step   *step
	call   *toolCall
	result *result
	// scripted is set for a call that a script made, whose arguments are in no reply.
	scripted bool
}

func (t *thread) openCall(in *step, id, name string) *openCall {
	open := &openCall{thread: t, step: in, call: &toolCall{ID: id, Name: t.Secrets.Mask(name)}}
	in.Calls, t.open[id] = append(in.Calls, open.call), open
	return open
}

// findCall gives a step of its own to a call that the model did not make.
func (t *thread) findCall(call event.Call) *openCall {
	if open := t.open[call.ID]; open != nil {
		return open
	}
	scripted := t.add(fromAgent, "")
	scripted.Requests = new(0)
	open := t.openCall(scripted, call.ID, call.Name)
	open.scripted = true
	open.setArguments("{}")
	open.call.Extra.Parent, open.call.Extra.Subject = call.Parent, t.Secrets.Mask(call.Subject)
	return open
}

func (t *thread) startCall(start event.CallStart) {
	open := t.findCall(start.Call)
	t.running[start.ID] = open
	if start.Args != "" {
		open.call.Extra.Rewritten, _ = t.Secrets.Arguments(start.Args)
	}
}

func (t *thread) endCall(end event.CallEnd) {
	open := t.findCall(end.Call)
	if open.scripted && end.Judged != nil && end.Judged.Args != "" {
		open.setArguments(end.Judged.Args)
	}
	open.close(end.Result.Text, resultExtra{end.Status, end.Result.Failed, len(end.Result.Images)})
	// Some providers reuse call ids, and a reused id names a different subagent.
	if len(open.result.Subagents) > 0 {
		delete(t.threads, end.ID)
	}
	if t.running[end.ID] == open {
		delete(t.running, end.ID)
	}
}

func (o *openCall) setArguments(text string) {
	o.call.Arguments, o.call.Extra.Invalid = o.thread.Secrets.Arguments(text)
}

// answer returns the call's result, which a subagent is linked to before it has any content.
func (o *openCall) answer() *result {
	if o.result == nil {
		o.result = &result{CallID: o.call.ID}
		o.step.observe(o.result)
	}
	return o.result
}

func (o *openCall) close(content string, extra resultExtra) {
	answer := o.answer()
	answer.Content, answer.Extra = new(o.thread.Secrets.Mask(content)), extra
	delete(o.thread.open, o.call.ID)
}
