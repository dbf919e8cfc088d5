package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/agent/hook"
	"agentrc/lua/caller"
)

// betweenTurnsKey marks the context of a skill that Submit runs, beside which no turn does.
type betweenTurnsKey struct{}

// commandForScript runs a slash command and returns its text or, if it must wait, queues it.
func (h *Host) commandForScript(ctx context.Context, text string) (string, error) {
	if h.Session() == nil {
		return "", errors.New("there is no session here")
	}
	line, err := h.parseForScript(text)
	switch {
	case err != nil:
		return "", err
	case line.Command.Skill != nil:
		return h.skillForScript(ctx, line)
	case !runsAtOnce(ctx, line):
		defer h.signal()
		return "", h.scripted.queue(text)
	}
	// Only this command's output is the script's. A turn, or a command that is typed meanwhile, prints as ever.
	captured, output := h.User.Capturing()
	view := &Host{h.Workspace, h.state, captured}
	err = view.builtInForScript(ctx, line)
	return output(), err
}

// parseForScript does not take the line for typed, since a model may have had a say in it.
func (h *Host) parseForScript(text string) (Line, error) {
	line, err := h.Parse(Input{Text: text})
	switch {
	case err != nil:
		return line, err
	case line.Command == nil:
		return line, fmt.Errorf("%q is not a command", text)
	case line.Command.Skill == nil && slices.Contains([]string{"exit", "quit"}, line.Command.Name):
		return line, errors.New("a script leaves by agent.exit()")
	case h.Options.CheckCommand != nil:
		return line, h.Options.CheckCommand(line)
	default:
		return line, nil
	}
}

// runsAtOnce is never true of a command that ends the session or the configuration under the script that runs it.
func runsAtOnce(ctx context.Context, line Line) bool {
	betweenTurns := ctx.Value(betweenTurnsKey{}) != nil && !hook.IsRunning(ctx)
	keepsSession := []string{"compact", "effort", "goal", "model", "permissions", "plan", "redo", "undo"}
	return line.Anytime() || line.runsBeside() || betweenTurns && slices.Contains(keepsSession, line.Command.Name)
}

func (h *Host) builtInForScript(ctx context.Context, line Line) error {
	err := h.RunCommand(ctx, line)
	if err == nil && !line.Message.IsEmpty() {
		h.sendForScript(ctx, line.Message)
	}
	return err
}

func (h *Host) skillForScript(ctx context.Context, line Line) (string, error) {
	result, err := line.Command.Skill.Run(caller.With(ctx, h.Agent()), line.Args)
	if err != nil || !result.Prompt {
		return result.Text, err
	}
	h.sendForScript(ctx, line.messageOf(result))
	return "", nil
}

func (h *Host) sendForScript(ctx context.Context, message agent.Message) {
	message.FromScript, message.FromHook = message.Command == "", hook.IsRunning(ctx)
	h.Agent().Inbox().Send(message)
}

// runQueued runs the commands that had to wait. One that fails takes those behind it along, since they may rely on it.
func (h *Host) runQueued(ctx context.Context) error {
	for ctx.Err() == nil {
		text, found := h.scripted.next()
		if !found {
			break
		}
		h.setPhase(inCommand)
		if err := h.runWaiting(ctx, text); err != nil {
			h.dropQueued()
			return fmt.Errorf("agent.command: %s: %w", text, err)
		}
	}
	return nil
}

// runQueuedOrWarn is for commands on which nothing else rests.
func (h *Host) runQueuedOrWarn(ctx context.Context) {
	if err := h.runQueued(ctx); err != nil {
		h.User.Warnf("%v", err)
	}
}

func (h *Host) runWaiting(ctx context.Context, text string) error {
	h.awaitBeside()
	line, err := h.parseForScript(text)
	if err != nil {
		return err
	}
	if line.Command.Skill != nil { // a reload has given the name away
		_, err = h.skillForScript(ctx, line)
		return err
	}
	before := h.Agent()
	err = h.builtInForScript(ctx, line)
	if h.Agent() != before {
		// What was typed or sent meanwhile must not end with the old session.
		for _, message := range before.Inbox().TakeWhere(func(message agent.Message) bool { return !message.Automatic }) {
			h.Agent().Inbox().Send(message)
		}
	}
	return err
}

func (h *Host) dropQueued() {
	if dropped := h.scripted.takeAll(); len(dropped) > 0 {
		h.User.Warnf("agent.command: not run: %s", strings.Join(dropped, ", "))
	}
}

// RunLua runs code that the user typed, as a skill would be, and prints its values.
func (h *Host) RunLua(ctx context.Context, code string) error {
	ctx, endScript := h.beginScript(ctx, "/lua")
	defer endScript()
	values, err := h.Config().Lua.Evaluate(ctx, code)
	if values != "" {
		h.Config().printed.Flush()
		h.User.Print(h.Secrets().Mask(values))
	}
	return err
}

// beginScript returns the context for Lua that Submit runs. What that changes is one turn, of that title, to undo.
func (h *Host) beginScript(ctx context.Context, title string) (_ context.Context, end func()) {
	return context.WithValue(caller.With(ctx, h.Agent()), betweenTurnsKey{}, true), h.Agent().Recorder().BeginScript(title)
}
