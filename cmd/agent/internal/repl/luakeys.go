package repl

import (
	"context"
	"fmt"
	"strings"

	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/editor"
	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/keyname"
	"agentrc/lua/caller"
)

// maxPresses is how many presses of a key wait for its function. One that is held down gives more.
const maxPresses = 8

// stopKey holds, in the context of a key's function, what backing out of its question stops.
type stopKey struct{}

// runLua runs the user's function until ctx, the session or the configuration ends. Being stopped is no error.
func (t *Terminal) runLua(ctx context.Context, run func(context.Context) error) (stopped bool, err error) {
	current, done := t.host.Agent(), make(chan struct{})
	cancel, startErr := current.Go(func(ctx context.Context) {
		defer t.restoreOnPanic()
		defer close(done)
		err = run(caller.With(ctx, current))
		if stopped = ctx.Err() != nil; stopped {
			err = nil
		}
	})
	if startErr != nil {
		t.warn(startErr)
		return true, nil
	}
	defer context.AfterFunc(ctx, cancel)()
	<-done
	return stopped, err
}

// turnOff ends the use of a function that has failed, since it would fail again with each key or call.
func (t *Terminal) turnOff(function fmt.Stringer, err error) {
	t.broken.Store(function, true)
	t.warn(fmt.Errorf("%s failed and is turned off: %w", function, err))
}

func (t *Terminal) isOff(function fmt.Stringer) bool {
	_, off := t.broken.Load(function)
	return off
}

func (r *repl) boundKeys() (names []string) {
	for _, key := range r.host.Config().Terminal.Keys {
		names = append(names, key.Name)
	}
	return names
}

// keyRun is a key's function at work, with the presses that wait for it.
type keyRun struct {
	ctx     context.Context
	presses chan *config.Key
}

// pressKey runs a key's function beside the prompt, once for each press and in their order.
func (r *repl) pressKey(ctx context.Context, name string) {
	key := r.host.Config().Terminal.Key(name)
	if key == nil {
		return
	}
	run, found := r.keyRuns[name]
	if !found || run.ctx.Err() != nil {
		ctx, stop := context.WithCancel(ctx)
		run = keyRun{ctx, make(chan *config.Key, maxPresses)}
		r.keyRuns[name], r.cancelBeside = run, append(r.cancelBeside, stop)
		r.spawn(func() { r.serveKey(run, stop) })
	}
	select {
	case run.presses <- key:
	default:
	}
}

// serveKey ends at Esc, Ctrl-C or a failure, and the presses that wait are dropped.
func (r *repl) serveKey(run keyRun, stop context.CancelFunc) {
	defer stop()
	for {
		select {
		case <-run.ctx.Done():
			return
		case key := <-run.presses:
			stopped, err := r.runLua(run.ctx, func(ctx context.Context) error {
				ctx, backOut := context.WithCancel(ctx)
				defer backOut()
				if err := key.Run(context.WithValue(ctx, stopKey{}, backOut)); ctx.Err() == nil {
					return err
				}
				return nil
			})
			r.host.Config().FlushOutput()
			r.status.refresh()
			if err != nil || stopped {
				stop()
			}
			if err != nil {
				r.warn(fmt.Errorf("%s failed: %w", keyname.Label(key.Name), err))
			}
			if run.ctx.Err() != nil {
				return
			}
		}
	}
}

// lookup gives the editor the user's completer for the word that before ends in, if there is one.
func (r *repl) lookup(before string) (start int, _ editor.Lookup) {
	completer, word := r.host.Config().Terminal.CompleterFor(before)
	if completer == nil || r.isOff(completer) {
		return 0, nil
	}
	return len(before) - len(word), func(ctx context.Context) editor.Completions {
		var offers config.Offers
		_, err := r.runLua(ctx, func(ctx context.Context) (err error) {
			offers, err = completer.Run(ctx, strings.TrimPrefix(word, completer.Trigger))
			return err
		})
		if err != nil {
			r.turnOff(completer, err)
			return editor.Completions{}
		}
		const widest = 500
		found := editor.Completions{Note: render.Line(offers.Note, widest)}
		for _, offer := range offers.Items {
			item := editor.Completion{Text: render.Safe(offer.Text), Help: render.Line(offer.Description, widest)}
			found.Items, found.Whole = append(found.Items, item), found.Whole || offer.Text == word
		}
		return found
	}
}
