package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
)

// pendingInput is an input that waits for the job before it.
type pendingInput struct {
	host.Input
	isCommand bool
	// afterStop is set if it was typed when the job had already been told to stop.
	afterStop bool
	// unechoed is set if it is not yet in the scrollback.
	unechoed bool
}

// submit carries an input out, or queues it. One that the editor has not echoed is shown when it is taken up.
func (r *repl) submit(ctx context.Context, input host.Input, echoed bool) (leave bool) {
	defer r.showQueue()
	line, err := r.host.Parse(input)
	beside := r.host.BeginBeside(line)
	if !echoed && (err != nil || line.Anytime() || beside != nil || r.job == nil) {
		r.echo(input.Text)
	}
	r.warnOfMisses(line)
	switch {
	case err != nil:
		r.warn(err)
	case beside != nil:
		r.runBeside(ctx, beside)
	case line.Anytime():
		return r.runAtOnce(ctx, line)
	case r.job == nil:
		r.start(ctx, input)
	default:
		r.steerOrQueue(input, line, echoed)
	}
	return false
}

// startWith carries out the message of the command line. A script may have put it there, so it runs no !COMMAND.
func (r *repl) startWith(ctx context.Context, text string) {
	r.input.Echo(text)
	trimmed := strings.TrimSpace(text)
	isCommand := strings.HasPrefix(trimmed, "!") || strings.HasPrefix(trimmed, "/")
	input := host.Input{Text: text, Typed: !isCommand, Pasted: []string{text}}
	line, _ := r.host.Parse(input) // the job reports an error
	r.warnOfMisses(line)
	r.start(ctx, input)
}

func (r *repl) warnOfMisses(line host.Line) {
	if len(line.Missed) > 0 {
		names := render.Line(strings.Join(line.Missed, ", "), 200)
		r.warn(errors.New("not attached, since no file or several match: " + names))
	}
}

func (r *repl) runAtOnce(ctx context.Context, line host.Line) (leave bool) {
	err := r.host.RunCommand(ctx, line)
	if errors.Is(err, host.ErrExit) {
		return true
	}
	if err != nil {
		r.warn(err)
	}
	r.Print("")
	r.status.refresh()
	return false
}

// steerOrQueue gives a message to the running turn, unless it must wait behind a command such as /clear.
func (r *repl) steerOrQueue(input host.Input, line host.Line, echoed bool) {
	r.showQueue() // drops the earlier steering messages if the turn has read them
	stopping := r.job.ctx.Err() != nil
	steered := false
	if line.Command == nil && len(r.waiting) == 0 && !stopping {
		// Under the lock, so that the count is right before the turn reads the message.
		r.set(func(v *view) {
			steered = r.host.Steer(line.Message)
			if steered && echoed {
				v.echoed++
			}
		})
	}
	if steered {
		r.steering = append(r.steering, input.Text)
	} else {
		r.waiting = append(r.waiting, pendingInput{input, line.Command != nil, stopping, !echoed})
	}
}

func (r *repl) echo(input string) {
	r.update(func(_ *view, style render.Style) string { return echo(style, input) })
}

// showQueue lists what has been typed and not yet taken up.
func (r *repl) showQueue() {
	// A turn empties its inbox all at once.
	if !r.host.Agent().Inbox().HasPending() {
		r.steering = nil
	}
	queued := slices.Clone(r.steering)
	for _, input := range r.waiting {
		if input.Text != "" {
			queued = append(queued, input.Text)
		}
	}
	r.input.SetQueued(len(queued) > 0)
	r.set(func(v *view) { v.queued = queued })
}

// startNext takes up what was typed during a job.
func (r *repl) startNext(ctx context.Context, end ending) {
	defer r.showQueue()
	var first []pendingInput
	for _, message := range end.Unsent {
		first = append(first, pendingInput{Input: host.Input{Text: message.Text}, unechoed: true})
	}
	if end.FollowUp != nil {
		first = append(first, pendingInput{Input: *end.FollowUp, isCommand: true})
	}
	r.steering, r.waiting = nil, append(first, r.waiting...)
	if end.Stop != event.Done {
		r.giveBack()
	}
	if len(r.waiting) > 0 {
		next := r.waiting[0]
		r.waiting = r.waiting[1:]
		if next.unechoed {
			r.echo(next.Text)
		}
		r.start(ctx, next.Input)
		return
	}
	if end.Turns > 0 {
		r.announce(ctx, "turn_end", end.Answer, end.took)
	}
	r.wake(ctx)
}

// giveBack empties the queue behind a job that did not end well, for the user to
// think again. Messages go back into the input. Commands are only named, since
// in one draft they would become part of a message, or the messages their arguments.
func (r *repl) giveBack() {
	var messages, commands []string
	r.waiting = slices.DeleteFunc(r.waiting, func(input pendingInput) bool {
		switch {
		case input.afterStop:
			return false
		case input.isCommand:
			commands = append(commands, render.Line(strings.TrimSpace(input.Text), 60))
		default:
			messages = append(messages, input.Text)
		}
		return true
	})
	if len(commands) > 0 {
		r.warn(fmt.Errorf("not run: %s", strings.Join(commands, ", ")))
		r.Print("")
	}
	for _, message := range slices.Backward(messages) {
		r.input.SetDraft(message)
	}
}

// wake lets the model hear of finished tasks and of Lua's messages: at its next step, or in a turn of its own.
func (r *repl) wake(ctx context.Context) {
	r.status.refresh()
	needsTurn := r.host.NeedsTurn()
	if needsTurn && r.job == nil {
		r.start(ctx, host.Input{})
	}
}
