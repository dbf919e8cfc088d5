package host

import (
	"context"
	"encoding/json"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/agent/subagent"
	"agentrc/cmd/agent/internal/frontend"
)

// Input is what a front end submits. The zero value is a wake-up, which only answers the messages that wait.
type Input struct {
	// Text is a message or a /command.
	Text string
	// Typed is set if the user typed it, and it cannot be someone else's text.
	Typed bool
	// Pasted holds what the user has pasted. A file that is named only there is not one that they chose.
	Pasted []string
	// Extra is text, files and images that go with the message, and are never taken for a command.
	Extra agent.Message
	// Schema, if set, is what each answer must fit.
	Schema *subagent.Schema
	// OnTurn, if set, hears how each turn ended, with the answer's value if there is a schema.
	OnTurn func(agent.Outcome, json.RawMessage)

	// parsed, if set, stands for Text.
	parsed *Line
}

// Result is how an input ended.
type Result struct {
	// Outcome is the last turn's, or just Done if there was none.
	agent.Outcome
	Turns int
	// ExtraUnused is set if Extra went nowhere, since the input was a command that sends no message.
	ExtraUnused bool
	// Unsent holds the user's messages that were waiting behind something that did not end well.
	Unsent []agent.Message
	// FollowUp is a command that the model has asked for, such as /exit.
	FollowUp *Input
}

// phase is what Submit is doing.
type phase int

const (
	idle phase = iota
	inCommand
	inTurn
)

// Submit is the one way from a front end to the agent: a message, a /command and a wake-up all take it. It
// carries the input out, and then takes turns for as long as messages wait and all goes well.
func (h *Host) Submit(ctx context.Context, input Input) (Result, error) {
	h.setPhase(inCommand)
	defer h.setPhase(idle)
	defer func() { h.Config().printed.Flush() }()
	defer h.scripted.resetCount()

	result := Result{Outcome: agent.Outcome{Stop: event.Done}}
	h.runQueuedOrWarn(ctx)
	message, err := h.carryOut(ctx, input)
	if err == nil {
		// A skill's prompt must not go out if the command that was to prepare for it has failed.
		err = h.runQueued(ctx)
	}
	if err == nil && ctx.Err() == nil {
		result.ExtraUnused = !h.Session().queue(message, input.Extra)
		h.takeTurns(ctx, input, &result)
	}
	if err != nil || ctx.Err() != nil {
		h.dropQueued()
	}
	followUp := h.takeFollowUp()
	switch {
	case ctx.Err() != nil || result.Stop != event.Done:
		result.Unsent = h.Session().holdBack()
		if result.Stop == event.Done && len(result.Unsent) > 0 {
			result.Stop = event.Interrupted
		}
	case err != nil:
		result.Unsent = h.Session().takeBackOwn()
	default:
		result.FollowUp = followUp
	}
	return result, err
}

func (h *Host) takeTurns(ctx context.Context, input Input, result *Result) {
	for h.beginTurn(ctx, result.Stop) {
		h.Session().awaitsUser.Store(false)
		outcome := h.Agent().Run(ctx, input.Schema.Output())
		outcome, value := input.Schema.Decode(outcome)
		result.Outcome = outcome
		result.Turns++
		if input.OnTurn != nil {
			input.OnTurn(outcome, value)
		}
		h.runQueuedOrWarn(ctx)
	}
}

// beginTurn reports whether another turn is due. Once it says no, Steer refuses, so no message is left behind.
func (h *Host) beginTurn(ctx context.Context, last event.Stop) bool {
	h.phaseMu.Lock()
	defer h.phaseMu.Unlock()
	h.phase = inCommand
	if last == event.Done && ctx.Err() == nil && h.Agent().Inbox().HasPending() {
		h.phase = inTurn
	}
	return h.phase == inTurn
}

func (h *Host) setPhase(next phase) {
	h.phaseMu.Lock()
	defer h.phaseMu.Unlock()
	h.phase = next
}

// carryOut runs the input if it is a command, and returns the message for the model if there is one.
func (h *Host) carryOut(ctx context.Context, input Input) (*agent.Message, error) {
	line, err := h.Parse(input)
	switch {
	case err != nil:
		return nil, err
	case line.Command == nil:
		return &line.Message, nil
	}
	h.awaitBeside()
	switch {
	case line.Command.Skill != nil:
		return h.runSkill(ctx, line)
	case line.Message.IsEmpty():
		return nil, h.RunCommand(ctx, line)
	default:
		return &line.Message, h.RunCommand(ctx, line)
	}
}

// RunCommand runs a built-in command. A front end may call it during a Submit, for a line that is Anytime.
func (h *Host) RunCommand(ctx context.Context, line Line) error {
	if line.Command.Args == "" && line.Args != "" {
		return frontend.Usagef("/%s takes nothing after it", line.Command.Name)
	}
	return line.Command.Run(ctx, h, line.Args)
}

func (h *Host) runSkill(ctx context.Context, line Line) (*agent.Message, error) {
	ctx, endScript := h.beginScript(ctx, line.asTyped())
	defer endScript()
	result, err := line.Command.Skill.Run(ctx, line.Args)
	switch {
	case err != nil:
		return nil, err
	case result.Prompt:
		return new(line.messageOf(result)), nil
	case result.Text != "":
		h.User.Print(result.Text)
	}
	return nil, nil
}

// Steer gives a message to the turn that is running, and reports whether there is one.
func (h *Host) Steer(message agent.Message) bool {
	h.phaseMu.Lock()
	defer h.phaseMu.Unlock()
	if h.phase != inTurn {
		return false
	}
	h.Agent().Inbox().Send(message)
	return true
}

// Wakeups signals that a background task has begun or ended, or a message was queued. NeedsTurn says what follows.
func (h *Host) Wakeups() <-chan struct{} { return h.wakeups }

func (h *Host) signal() {
	select {
	case h.wakeups <- struct{}{}:
	default:
	}
}

// NeedsTurn lets the model hear of finished tasks, and reports whether a wake-up should be submitted.
func (h *Host) NeedsTurn() bool {
	h.phaseMu.Lock()
	defer h.phaseMu.Unlock()
	current := h.Session()
	mayWake := h.phase == idle && current.Agent.Live().Options().ProactiveWake && !current.awaitsUser.Load()
	// A task that was canceled or interrupted is not worth a request, so word of it waits for the next.
	if (h.phase == inTurn || mayWake) && current.Tasks.HasResults() {
		current.reportTasks()
	}
	return h.phase == idle && (current.Agent.Inbox().HasPending() || h.scripted.hasQueued())
}

// SubmitTo is Submit for an agent of a dry run, which is the session for that long.
func (h *Host) SubmitTo(ctx context.Context, a *agent.Agent, input Input) (Result, error) {
	// Close would run the session_end hooks of a present session for real.
	h.session.Store(&Session{Agent: a})
	defer h.session.Store(nil)
	return h.Submit(ctx, input)
}
