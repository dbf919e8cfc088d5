package repl

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/cmd/agent/internal/editor"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/mention"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/slash"
)

const (
	prompt = "you> "
	// longTurn is how long a turn must have taken for the user to have looked away.
	longTurn = 10 * time.Second
	// modeRest is how long Shift-Tab must rest on a mode for that to be the one meant.
	modeRest = 2 * time.Second
)

// repl is the state of the input loop. Only that loop's goroutine touches it.
type repl struct {
	*Terminal
	input  *editor.Editor
	status *statusKeeper

	job *job
	// steering was sent to the running turn, and waiting holds what a job could not take.
	steering []string
	waiting  []pendingInput
	// exitArmed is set if the last key was Ctrl-C on an empty input, and fires when a second one is too late.
	exitArmed <-chan time.Time
	escapedAt time.Time
	// modeSettles fires when Shift-Tab has rested on a mode.
	modeSettles <-chan time.Time
	// opening is set while Ctrl-O is at work.
	opening    atomic.Bool
	background sync.WaitGroup
	// cancelBeside ends the commands that run beside a turn.
	cancelBeside []context.CancelFunc
	keyRuns      map[string]keyRun
}

// Run opens the prompt and serves it until the user leaves or ctx ends. It starts with the message first, if any.
func (t *Terminal) Run(ctx context.Context, h *host.Host, first string) error {
	keepHistory := !h.Options.NoSession
	r := &repl{Terminal: t, keyRuns: map[string]keyRun{}}
	defer r.background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	t.mu.Lock()
	t.lifetime = ctx
	t.mu.Unlock()

	options, history := t.editorOptions(), historyOf(h.Dirs)
	options.Prompt, options.Edit, options.Dropped = prompt, t.editExternally, mention.Dropped
	options.Complete = func(before string) editor.Completions { return complete(ctx, h, before) }
	options.Lookup = r.lookup
	options.Echo = render.Style{Color: t.color}.Message
	options.DoubleEnter = h.Config().Send == config.SendDoubleEnter
	options.Keys = r.boundKeys()
	var err error
	options.History, err = history.Read()
	if err != nil {
		r.warn(err)
		keepHistory = false
	}
	t.childEnviron = h.Agent().Env().Launcher.Environ
	t.onCancel = func() {
		if j := r.running.Load(); j != nil {
			j.dismissed.Store(true)
			j.cancel()
		}
	}
	t.onQuestion = func(title string) {
		if j := r.running.Load(); j != nil {
			r.announce(ctx, "question", title, time.Since(j.began))
		}
	}
	r.status = keepStatus(ctx, r.spawn, t, h)
	r.input, err = t.open(options)
	if err != nil {
		return err
	}
	t.prompt.Store(r.input)
	t.passDraft()
	r.showQueue()
	if err := h.Config().CheckMode(h.Config().Mode); err != nil {
		t.Close()
		return err
	}
	h.StayOpen()

	sent := make(chan string, 64)
	defer close(sent)
	r.spawn(func() { r.saveHistory(history, sent, keepHistory) })

	if first != "" {
		sent <- first
		r.startWith(ctx, first)
	}
	r.serve(ctx, sent)
	err = cmp.Or(ctx.Err(), r.input.Err())
	cancel()
	if r.job != nil {
		r.finish(<-r.job.done)
	}
	h.Agent().Live().ConfirmMode() // or the calls of a last hook would wait for ever
	t.Close()
	if h.Session().Log().Saved() {
		t.Emit(event.Event{Data: event.Notice{Text: "To come back: " + h.WayBack()}})
	}
	return err
}

// exitWindow is how long a second Ctrl-C has to follow the first.
const exitWindow = 2 * time.Second

func (r *repl) serve(ctx context.Context, sent chan<- string) {
	for {
		var done <-chan ending
		var tick <-chan time.Time
		if r.job != nil {
			done, tick = r.job.done, r.job.spinner.C
		}
		select {
		case <-ctx.Done():
			return
		case <-r.host.Wakeups():
			r.wake(ctx)
		case <-tick:
			r.showQueue() // which also turns the spinner
		case <-r.modeSettles:
			r.host.Agent().Live().SettleMode()
		case <-r.exitArmed:
			r.armExit(false)
		case end := <-done:
			if errors.Is(end.Err, host.ErrExit) {
				r.job = nil
				return
			}
			r.finish(end)
			r.startNext(ctx, end)
		case event := <-r.input.Events():
			if event.Kind == editor.Submit && strings.TrimSpace(event.Text) != "" {
				sent <- event.Text
			}
			if leave := r.handle(ctx, event); leave {
				return
			}
		}
	}
}

func (r *repl) handle(ctx context.Context, event editor.Event) (leave bool) {
	armed := r.exitArmed != nil
	r.armExit(event.Kind == editor.Interrupt && r.job == nil)
	switch event.Kind {
	case editor.EOF:
		return true
	case editor.Escape:
		r.escape(ctx)
	case editor.PasteImage:
		r.spawn(func() { r.pasteImage(ctx) })
	case editor.EditQueued:
		r.editQueued()
	case editor.Interrupt:
		r.stopBeside()
		if r.job != nil {
			r.job.cancel()
		}
		return armed
	case editor.Typing:
		if model := r.host.Agent().Model(); r.job == nil {
			r.spawn(func() { model.Connect(ctx) })
		}
	case editor.NextMode:
		slash.NextMode(r.host)
		r.modeSettles = time.After(modeRest)
		r.status.refresh()
	case editor.Background:
		r.sendToBackground()
	case editor.Pressed:
		r.pressKey(ctx, event.Text)
	case editor.Details:
		r.spawn(func() { r.openDetail(ctx) })
	case editor.Submit:
		r.host.Agent().Live().ConfirmMode()
		return r.submit(ctx, host.Input{Text: event.Text, Typed: true, Pasted: event.Pasted}, event.Echoed)
	}
	return false
}

func (r *repl) armExit(armed bool) {
	hint := ""
	r.exitArmed = nil
	if armed {
		r.exitArmed, hint = time.After(exitWindow), "Press Ctrl-C again to leave."
	}
	r.set(func(v *view) { v.hint = hint })
}

// announce calls the user back to the terminal.
func (r *repl) announce(ctx context.Context, reason, text string, after time.Duration) {
	current := r.host.Agent()
	if current.Live().Options().Bell && after >= longTurn {
		r.input.Bell()
		r.notify(reason)
	}
	r.spawn(func() {
		hook.Observe(ctx, current.Hooks(), hook.NeedsInput, hook.WaitDetails{Reason: reason, Text: text})
	})
}
