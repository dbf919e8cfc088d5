package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/internal/text"
	"agentrc/tools"
)

// maxHookTurns ends a hook that answers each turn with another.
const maxHookTurns = 50

// readInbox passes the queued messages through the hooks and into the log.
func (t *turn) readInbox(ctx context.Context) *Outcome {
	messages, isFirst := t.agent.inbox.Take(), t.steps == 0
	if err := t.countHookTurn(messages); err != nil {
		return t.end(event.Vetoed, err)
	}
	var vetoes []error
	accepted := 0
	for i, message := range messages {
		// News that comes before the user's message is not part of its turn, and stays if that is undone.
		if message.Automatic && i < len(messages)-1 {
			if err := t.recorder.AddNote(message.Text); err != nil {
				return t.end(event.Failed, err)
			}
			continue
		}
		screened, veto := t.screen(ctx, message)
		if veto != nil {
			vetoes = append(vetoes, veto)
			continue
		}
		if err := t.applySettings(ctx, message.Settings); err != nil {
			return t.end(event.Failed, err)
		}
		if err := t.logMessage(ctx, screened, !isFirst || accepted > 0); err != nil {
			return t.end(event.Failed, err)
		}
		if err := t.noteSettings(message.Settings); err != nil {
			return t.end(event.Failed, err)
		}
		accepted++
	}
	if isFirst && accepted == 0 && len(vetoes) > 0 {
		return t.end(event.Vetoed, errors.Join(vetoes...))
	}
	for _, veto := range vetoes {
		t.recorder.Warnf("%v", veto)
	}
	t.needsReply = t.needsReply || accepted > 0
	if isFirst && accepted > 0 && t.schema.Note != "" {
		return t.tell(t.schema.Note)
	}
	return nil
}

func (t *turn) countHookTurn(messages []Message) error {
	a := t.agent
	switch {
	case slices.ContainsFunc(messages, func(message Message) bool { return !message.FromHook }):
		a.hookTurns = 0
	case len(messages) > 0 && t.steps == 0:
		a.hookTurns++
		if a.hookTurns > maxHookTurns {
			return fmt.Errorf("the message was not sent: hooks have begun %d turns in a row with agent.send", maxHookTurns)
		}
	}
	return nil
}

// screen runs the prompt hooks on what the user wrote. A subagent's prompt comes from the model.
func (t *turn) screen(ctx context.Context, message Message) (Message, error) {
	if !t.isMain() || message.Automatic || message.Screened {
		return message, nil
	}
	var veto error
	written := message.Text
	message.Text, veto = t.hooks.RunPromptHooks(ctx, written, message.sender())
	if message.Text != written { // what a hook took out must not reach the log in the command's arguments
		message.Command, _, _ = strings.Cut(message.Command, " ")
	}
	return message, veto
}

func (t *turn) logMessage(ctx context.Context, message Message, steers bool) error {
	prompt := event.Prompt{
		Text:      t.agent.mask(message.Text),
		Command:   t.agent.mask(message.Command),
		Steers:    steers,
		Automatic: message.Automatic,
		FromHook:  message.FromHook,
		Pin:       message.Pin,
		Attached:  session.ImageParts(tools.Result{Images: message.Images}),
	}
	t.fitOutputTo(len(message.Attach))
	var attached []string
	for _, file := range message.Attach {
		if err := t.attach(ctx, &prompt, file); err != nil {
			return err
		}
		attached = append(attached, file.Path)
	}
	t.sections.Touch(ctx, attached)
	if err := t.sections.Update(ctx); err != nil {
		return err
	}
	if err := t.gate.RecordBackground(t.isMain() && !steers); err != nil {
		return err
	}
	return t.recorder.Record(prompt)
}

// attach reads through the gate, since a path may be part of pasted text.
func (t *turn) attach(ctx context.Context, prompt *event.Prompt, file Attachment) error {
	path := file.Path
	args := struct {
		Path   string `json:"path"`
		Offset int    `json:"offset,omitempty"`
		Limit  int    `json:"limit,omitempty"`
	}{Path: path}
	call := tools.Call{Name: tools.ReadTool, Origin: tools.FromUser, Named: file.Named}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		call.Name = tools.ListTool
	} else if file.From > 0 {
		args.Offset, args.Limit = file.From, file.To-file.From+1
	}
	call.Args = string(text.JSON(args))
	result, err := t.gate.Call(ctx, call)
	content := llm.TextPart(fmt.Sprintf("<attached path=%q>\n%s\n</attached>", t.agent.dirs.Show(path), result.Text))
	prompt.Attached = slices.Concat(prompt.Attached, []llm.Part{content}, session.ImageParts(result))
	prompt.Views = append(prompt.Views, result.Views...)
	return err
}
