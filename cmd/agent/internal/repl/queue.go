package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/app"
	"agentrc/cmd/agent/internal/render"
)

// typed is an input that waits for the job before it.
type typed struct {
	text string
	line app.Line
	// afterStop: it was typed when the job had already been told to stop.
	afterStop bool
}

// submit carries an input out, or queues it.
func (r *repl) submit(ctx context.Context, text string) (leave bool) {
	if r.isEarlyAnswer(text) {
		r.warn(errors.New("that came before the choices, so it is no answer, and was not sent"))
		return false
	}
	line, err := r.app.Parse(text, true)
	switch {
	case err != nil:
		r.warn(err)
	case line.Anytime() && r.configurationIsStill():
		_, err := r.app.Do(ctx, line)
		if errors.Is(err, app.ErrExit) {
			return true
		}
		if err != nil {
			r.warn(err)
		}
		r.Print("")
		r.status.refresh()
	case r.job == nil:
		r.start(ctx, line)
	// A message steers the turn, unless it must wait behind a command such as /clear.
	case line.Command == nil && len(r.waiting) == 0 && r.job.inTurn.Load() && r.job.ctx.Err() == nil:
		r.showQueue()
		r.steering = append(r.steering, text)
		r.app.Agent().Send(line.Message)
	default:
		r.waiting = append(r.waiting, typed{text, line, r.job.ctx.Err() != nil})
	}
	r.showQueue()
	return false
}

// showQueue lists what has been typed and not yet taken up.
func (r *repl) showQueue() {
	// A turn empties its inbox all at once.
	if !r.app.Agent().HasMail() {
		r.steering = nil
	}
	queued := slices.Clone(r.steering)
	for _, input := range r.waiting {
		if input.text != "" {
			queued = append(queued, input.text)
		}
	}
	r.set(func(v *view) { v.queued = queued })
}

// resume takes up what was typed during a job.
func (r *repl) resume(ctx context.Context, end ending) {
	var late []typed
	for _, message := range r.app.Agent().TakeInbox() {
		if message.Automatic && end.stop != event.Done {
			// The model hears of it with the next message, and is not woken against the user's will.
			if err := r.app.Agent().Tell(message.Text); err != nil {
				r.warn(err)
			}
			continue
		}
		late = append(late, typed{text: message.Text, line: app.Line{Message: message}})
	}
	if followUp, asked := r.app.TakeFollowUp(); asked && end.stop == event.Done {
		late = append(late, typed{line: followUp})
	}
	r.steering, r.waiting = nil, append(late, r.waiting...)
	if end.stop == event.Done {
		defer r.wake()
	} else {
		r.giveBack()
	}
	if len(r.waiting) > 0 {
		next := r.waiting[0]
		r.waiting = r.waiting[1:]
		r.start(ctx, next.line)
	} else if end.turn {
		r.announce(ctx, "turn_end", end.answer, end.took)
	}
	r.showQueue()
}

// giveBack empties the queue behind a job that did not end well, for the user to
// think again. Messages go back into the input. Commands are only named, since
// in one draft they would become part of a message, or the messages their arguments.
func (r *repl) giveBack() {
	var messages, commands []string
	r.waiting = slices.DeleteFunc(r.waiting, func(input typed) bool {
		switch {
		case input.afterStop:
			return false
		case input.line.Command != nil:
			commands = append(commands, render.Line(strings.TrimSpace(input.text), 60))
		default:
			messages = append(messages, input.text)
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

// wake lets the model hear of finished tasks: at its next step, or in a turn of its own.
func (r *repl) wake() {
	r.status.refresh()
	if r.job != nil && r.job.inTurn.Load() || r.job == nil && r.app.Agent().Options().ProactiveWake {
		r.app.ReportTasks()
	}
}
