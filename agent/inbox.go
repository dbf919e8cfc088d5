package agent

import (
	"sync"

	"agentrc/agent/config"
	"agentrc/agent/hook"
	"agentrc/tools"
)

// Message is what a turn answers. It comes from the user, a hook or the agent itself.
type Message struct {
	Text string
	// Command is what the user typed, if Text is what a skill made of it.
	Command string
	// Attach lists files and folders to send along.
	Attach []Attachment
	// Images are sent along as they are.
	Images []tools.Image
	// Screened is set if its text has already passed the prompt hooks.
	Screened bool
	// Pin, if set, is the topic under which it outlasts a compaction whole.
	Pin string
	// Settings, if set, hold until the end of the turn that answers it.
	Settings *config.TurnSettings
	// Automatic marks one that the agent itself sends, to wake the model.
	Automatic bool
	// FromScript marks one that the user's code sends, and FromHook one that it sends from a hook.
	FromScript, FromHook bool
}

func (m Message) sender() hook.Sender {
	switch {
	case m.FromScript:
		return hook.ByScript
	case m.Command != "":
		return hook.BySkill
	default:
		return hook.ByUser
	}
}

// Attachment is a file or a folder that goes with a message.
type Attachment struct {
	Path string
	// From and To are the first and the last line, or zero for all of it.
	From, To int
	// Named is set if the user chose it themselves, which is consent to read it unless it is a secret.
	Named bool
}

// IsEmpty reports whether the message has nothing to say or to show.
func (m Message) IsEmpty() bool { return m.Text == "" && len(m.Attach) == 0 && len(m.Images) == 0 }

// Inbox holds the messages that no turn has taken up yet. It is safe for concurrent use.
type Inbox struct {
	wake func()

	mu       sync.Mutex
	messages []Message
}

// Send queues a message. A running turn takes it up at its next step.
func (in *Inbox) Send(message Message) {
	in.mu.Lock()
	in.messages = append(in.messages, message)
	in.mu.Unlock()
	if in.wake != nil {
		in.wake()
	}
}

// HasPending reports whether a message is waiting.
func (in *Inbox) HasPending() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.messages) > 0
}

// Take removes and returns all that is waiting.
func (in *Inbox) Take() []Message { return in.TakeWhere(func(Message) bool { return true }) }

// TakeWhere removes and returns the messages that match. The others keep their order.
func (in *Inbox) TakeWhere(matches func(Message) bool) (taken []Message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	var left []Message
	for _, message := range in.messages {
		if matches(message) {
			taken = append(taken, message)
		} else {
			left = append(left, message)
		}
	}
	in.messages = left
	return taken
}
