package repl

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/internal/text"
)

const (
	// renderWait is how long a turn waits for the show_call hooks, before the call is drawn as usual.
	renderWait   = time.Second
	maxDrawnRows = 100
)

// renderers runs the show_call hooks.
type renderers struct {
	mu sync.Mutex
	// args holds those of the last reply's calls, which their ends lack.
	args map[string]string
	// busy is set while hooks run, which may be for a call that no longer waits for them.
	busy atomic.Bool
}

// argsOf is given each event, and returns the arguments of a call that has ended.
func (r *renderers) argsOf(ev event.Event) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch data := ev.Data.(type) {
	case event.Reply:
		r.args = map[string]string{}
		for _, part := range data.Message.Parts {
			if part.Kind == llm.PartCall {
				r.args[part.ID] = part.Args
			}
		}
	case event.CallStart:
		if _, known := r.args[data.ID]; known && data.Args != "" {
			r.args[data.ID] = data.Args
		}
	case event.CallEnd:
		return cmp.Or(r.args[data.ID], "{}")
	}
	return ""
}

// drawByLua is given each event. It returns what the user's hooks show for the end of a call, or else nil.
func (t *Terminal) drawByLua(ev event.Event) *string {
	if t.host == nil || t.host.Config() == nil || len(t.host.Config().Terminal.Renderers) == 0 || ev.Agent != "" {
		return nil
	}
	args, hooks := t.renderers.argsOf(ev), t.host.Config().Terminal.RenderersOf(ev)
	if len(hooks) == 0 || !t.renderers.busy.CompareAndSwap(false, true) {
		return nil
	}
	call := config.ShownCall{CallEnd: ev.Data.(event.CallEnd), Args: args, Width: t.style().Width - len(transcript.Indent)}
	t.mu.Lock()
	if running := t.view.find(call.ID); running != nil {
		call.Seconds = ev.Time.Sub(running.started).Seconds()
	}
	t.mu.Unlock()

	ctx, drawn := t.callerContext(), make(chan *string, 1)
	go func() {
		// They go on past the wait and the turn, so that one which is stuck meets its own limit and is turned off.
		text := t.firstDrawn(context.WithoutCancel(ctx), hooks, call)
		t.renderers.busy.Store(false)
		drawn <- text
	}()
	select {
	case text := <-drawn:
		return text
	case <-time.After(renderWait):
	case <-ctx.Done():
	}
	return nil
}

func (t *Terminal) firstDrawn(ctx context.Context, hooks []*config.Renderer, call config.ShownCall) (drawn *string) {
	for _, hook := range hooks {
		if t.isOff(hook) {
			continue
		}
		stopped, err := t.runLua(ctx, func(ctx context.Context) (err error) {
			drawn, err = hook.Run(ctx, call)
			return err
		})
		if err != nil {
			t.turnOff(hook, err)
		}
		if stopped || drawn != nil {
			break
		}
	}
	return drawn
}

// drawnRows lays a hook's text out. The mark is ours, and no other row starts at the margin, as a question's do.
func (c finishedCall) drawnRows(style render.Style, drawn string) (rows []string) {
	drawn = strings.TrimRight(drawn, "\r\n")
	lead := c.mark(style)
	for line := range strings.Lines(drawn) {
		if len(rows) == maxDrawnRows {
			left := text.Count(strings.Count(drawn, "\n")+1-maxDrawnRows, "more line")
			return append(rows, lead+style.Dim("… "+left))
		}
		line = strings.ReplaceAll(line, "\t", "    ")
		rows, lead = append(rows, lead+style.Colored(line, style.Width-len(transcript.Indent))), transcript.Indent
	}
	return rows
}
