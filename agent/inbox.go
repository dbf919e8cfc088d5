package agent

import (
	"context"
	"fmt"
	"os"
	"slices"

	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/internal/text"
	"agentrc/tools"
)

// Message is something that the user says.
type Message struct {
	Text string
	// Attach lists files and folders to send along.
	Attach []string
	// Images are sent along as they are.
	Images []tools.Image
	// Screened: its text has already passed the prompt hooks.
	Screened bool
	// Pin, if set, is the topic under which it outlasts a compaction whole.
	Pin string
	// Automatic marks one that the agent itself sends, to wake the model.
	Automatic bool
	// FromHook marks one that a hook sends.
	FromHook bool
}

// maxHookTurns ends a hook that answers each turn with another.
const maxHookTurns = 50

// Send queues a message. A running turn takes it up at its next step.
func (a *Agent) Send(message Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.inbox = append(a.inbox, message)
	select {
	case a.ready <- struct{}{}:
	default:
	}
}

// Ready signals that a message may be waiting for Run.
func (a *Agent) Ready() <-chan struct{} { return a.ready }

// HasMail reports whether a message is waiting.
func (a *Agent) HasMail() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.inbox) > 0
}

// TakeInbox removes and returns the messages that no turn has taken up.
func (a *Agent) TakeInbox() []Message {
	a.mu.Lock()
	defer a.mu.Unlock()
	inbox := a.inbox
	a.inbox = nil
	return inbox
}

// readInbox passes the queued messages through the hooks and into the log. It
// counts those that got there, and says why each of the others did not.
func (a *Agent) readInbox(ctx context.Context, midTurn bool) (accepted int, vetoes []error, err error) {
	inbox := a.TakeInbox()
	if slices.ContainsFunc(inbox, func(message Message) bool { return !message.FromHook }) {
		a.hookTurns = 0
	} else if len(inbox) > 0 && !midTurn {
		if a.hookTurns++; a.hookTurns > maxHookTurns {
			return 0, []error{fmt.Errorf("the message was not sent: hooks have begun %d turns in a row with agent.send", maxHookTurns)}, nil
		}
	}
	for i, message := range inbox {
		// News that comes before the user's message is not part of its turn, and stays if that is undone.
		if message.Automatic && i < len(inbox)-1 {
			if err := a.Tell(message.Text); err != nil {
				return accepted, vetoes, err
			}
			continue
		}
		// A subagent's prompt comes from the model, not the user.
		if a.id == "" && !message.Automatic && !message.Screened {
			var veto error
			if message.Text, veto = a.Screen(ctx, message.Text); veto != nil {
				vetoes = append(vetoes, veto)
				continue
			}
		}
		if err := a.accept(ctx, message, midTurn || accepted > 0); err != nil {
			return accepted, vetoes, err
		}
		accepted++
	}
	return accepted, vetoes, nil
}

// Screen passes the user's text through the user_prompt_submit hooks.
func (a *Agent) Screen(ctx context.Context, text string) (string, error) {
	input := hook.Input{Event: hook.UserPromptSubmit, Text: text}
	hookResult := a.consult(ctx, &input, func(text string) error {
		input.Text = text
		return nil
	})
	if hookResult.Deny {
		return "", hookResult.AsError("the message was not sent")
	}
	return input.Text, nil
}

func (a *Agent) accept(ctx context.Context, message Message, steers bool) error {
	prompt := event.Prompt{Text: a.mask(message.Text), Steers: steers, Automatic: message.Automatic, Pin: message.Pin}
	prompt.Attached = session.ImageParts(tools.Result{Images: message.Images})
	a.fitOutputTo(len(message.Attach))
	for _, path := range message.Attach {
		parts, err := a.attach(ctx, path)
		if err != nil {
			return err
		}
		prompt.Attached = append(prompt.Attached, parts...)
	}
	a.touch(ctx, message.Attach)
	if err := a.tellChanges(ctx); err != nil {
		return err
	}
	return a.Record(prompt)
}

// attach reads through the gate, since a path may be part of pasted text.
func (a *Agent) attach(ctx context.Context, path string) ([]llm.Part, error) {
	call := tools.Call{Name: tools.ReadTool, Origin: tools.FromUser, Args: string(text.JSON(map[string]string{"path": path}))}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		call.Name = "list_files"
	}
	result, err := a.Call(ctx, call)
	text := llm.TextPart(fmt.Sprintf("<attached path=%q>\n%s\n</attached>", a.Env().Show(path), result.Text))
	return append([]llm.Part{text}, session.ImageParts(result)...), err
}
