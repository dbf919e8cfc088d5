package host

import "agentrc/agent"

// queue puts a message, with extra, into the inbox. It reports false if extra had no message to go with.
func (s *Session) queue(message *agent.Message, extra agent.Message) (extraUsed bool) {
	inbox := s.Agent.Inbox()
	if message == nil && !inbox.HasPending() {
		return extra.IsEmpty()
	}
	// A command such as /goal has queued a message of its own.
	whole := agent.Message{}
	if message != nil {
		whole = *message
	}
	if whole.Text != "" && extra.Text != "" {
		whole.Text += "\n\n"
	}
	whole.Text += extra.Text
	whole.Attach = append(whole.Attach, extra.Attach...)
	whole.Images = append(whole.Images, extra.Images...)
	if !whole.IsEmpty() {
		s.reportTasks()
		inbox.Send(whole)
	}
	return true
}

// holdBack empties the inbox, so that the model is not woken against the user's will.
// It hears of finished tasks with the next message. The user's own messages are returned.
func (s *Session) holdBack() (unsent []agent.Message) {
	s.reportTasks()
	recorder := s.Agent.Recorder()
	for _, message := range s.Agent.Inbox().Take() {
		if !message.Automatic {
			unsent = append(unsent, message)
		} else if err := recorder.AddNote(message.Text); err != nil {
			recorder.Warnf("%v", err)
		}
	}
	return unsent
}

// takeBackOwn removes the messages that a failed command has queued. Those of hooks and tasks stay.
func (s *Session) takeBackOwn() (unsent []agent.Message) {
	return s.Agent.Inbox().TakeWhere(func(message agent.Message) bool { return !message.Automatic && !message.FromHook })
}
