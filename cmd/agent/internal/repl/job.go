package repl

import (
	"context"
	"sync/atomic"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
)

// job is one input being carried out.
type job struct {
	began   time.Time
	ctx     context.Context
	cancel  context.CancelFunc
	done    chan ending
	spinner *time.Ticker
	// dismissed is set if it was stopped by backing out of a question.
	dismissed atomic.Bool
}

// ending is how a job ended. Its Err is that of the command, if one failed.
type ending struct {
	host.Result
	// dismissed is set if the user backed out of a command, so that no "Interrupted." is printed.
	dismissed bool
	took      time.Duration
	// closing is the line that sums its turns up.
	closing string
}

func (r *repl) start(parent context.Context, input host.Input) {
	ctx, cancel := context.WithCancel(parent)
	j := &job{
		began:   time.Now(),
		ctx:     ctx,
		cancel:  cancel,
		done:    make(chan ending, 1),
		spinner: time.NewTicker(spinnerPeriod),
	}
	r.job = j
	r.running.Store(j)
	r.input.SetBusy(true)
	session := r.sessionID()
	r.set(func(v *view) {
		v.busySince, v.subagents, v.tally, v.session = j.began, map[string]string{}, tally{}, session
		if input.Text != "" {
			v.echoed, v.afterBlank = 1, false
		}
	})
	go func() {
		defer r.restoreOnPanic()
		end := j.run(ctx, r.host, input)
		var turn tally
		r.set(func(v *view) { turn = v.tally })
		end.closing = r.closingLine(turn)
		j.done <- end
	}()
}

func (j *job) run(ctx context.Context, h *host.Host, input host.Input) ending {
	result, err := h.Submit(ctx, input)
	end := ending{Result: result, took: time.Since(j.began)}
	switch {
	case result.Turns == 0 && ctx.Err() != nil:
		end.Stop, end.dismissed = event.Interrupted, j.dismissed.Load()
	case err != nil:
		end.Stop, end.Err = event.Failed, err
	}
	return end
}

func (r *repl) finish(end ending) {
	r.job.cancel()
	r.job.spinner.Stop()
	r.job = nil
	r.running.Store(nil)
	options := r.host.Agent().Live().Options() // the job may have changed them
	r.input.SetDoubleEnter(options.Send == config.SendDoubleEnter)
	r.input.SetKeys(r.boundKeys())
	r.input.SetBusy(false)
	session := r.sessionID()
	r.update(func(v *view, style render.Style) string {
		if v.session != session {
			v.recent = recent{session: session}
		}
		return v.endJob(style, end)
	})
	if end.Withdrawn != "" {
		r.input.SetDraft(end.Withdrawn)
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
