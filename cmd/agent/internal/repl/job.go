package repl

import (
	"context"
	"sync/atomic"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/app"
	"agentrc/cmd/agent/internal/render"
)

// job is one line being carried out: a command, a turn, or a skill and then its turn.
type job struct {
	began   time.Time
	ctx     context.Context
	cancel  context.CancelFunc
	done    chan ending
	spinner *time.Ticker
	inTurn  atomic.Bool
	// dismissed: it was stopped by backing out of a question.
	dismissed atomic.Bool
}

type ending struct {
	stop   event.Stop
	err    error
	answer string
	// withdrawn is a message that the provider refused, to be edited.
	withdrawn string
	turn      bool
	// dismissed: the user backed out of a command, which is no news to them.
	dismissed bool
	took      time.Duration
}

func (r *repl) start(parent context.Context, line app.Line) {
	ctx, cancel := context.WithCancel(parent)
	j := &job{began: time.Now(), ctx: ctx, cancel: cancel, done: make(chan ending, 1), spinner: time.NewTicker(spinnerPeriod)}
	r.job = j
	r.running.Store(j)
	r.input.SetBusy(true)
	r.set(func(v *view) { v.busySince, v.afterText, v.subagents = j.began, true, map[string]string{} })
	go func() {
		defer r.restoreOnPanic()
		end := j.run(ctx, r.app, line)
		r.app.FlushOutput()
		end.took = time.Since(j.began)
		j.done <- end
	}()
}

func (j *job) run(ctx context.Context, a *app.App, line app.Line) ending {
	message, err := a.Do(ctx, line)
	switch {
	case ctx.Err() != nil:
		return ending{stop: event.Interrupted, dismissed: j.dismissed.Load()}
	case err != nil:
		return ending{stop: event.Failed, err: err}
	case message != nil && message.Text != "":
		a.ReportTasks()
		a.Agent().Send(*message)
	case !a.Agent().HasMail():
		return ending{stop: event.Done}
	}
	j.inTurn.Store(true)
	outcome := a.Agent().Run(ctx)
	return ending{stop: outcome.Stop, err: outcome.Err, answer: outcome.Answer, withdrawn: outcome.Withdrawn, turn: true}
}

func (r *repl) finish(end ending) {
	r.job.cancel()
	r.job.spinner.Stop()
	r.job = nil
	r.running.Store(nil)
	r.input.SetDoubleEnter(r.app.Agent().Options().Send == config.SendDoubleEnter) // the job may have changed it
	r.input.SetBusy(false)
	r.update(func(v *view, style render.Style) string { return v.endJob(style, end) })
	if end.withdrawn != "" {
		r.input.SetDraft(end.withdrawn)
	}
	r.status.refresh()
}

// spawn runs work on a goroutine that Run waits for.
func (r *repl) spawn(work func()) {
	r.background.Go(func() {
		defer r.restoreOnPanic()
		work()
	})
}

// restoreOnPanic leaves the user a working terminal to read the crash in.
func (t *Terminal) restoreOnPanic() {
	if value := recover(); value != nil {
		t.Close()
		panic(value)
	}
}
