package repl

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/paths"
	"agentrc/tools"
)

// Emit implements frontend.UI.
func (t *Terminal) Emit(ev event.Event) {
	if notice, ok := ev.Data.(event.Notice); ok {
		t.printPaced(notice.Text+"\n", func(style render.Style, piece string) string {
			if notice.Warning {
				return marked(style, "! ", render.Safe(piece))
			}
			return style.Dim(style.Wrap(render.Safe(piece), ""))
		})
		return
	}
	drawn := t.drawByLua(ev)
	apply := func(v *view, style render.Style) string {
		style.Links = t.hasOSC()
		v.drawn = drawn
		return v.apply(style, ev)
	}
	switch ev.Data.(type) {
	case event.Delta, event.Draft, event.Output:
		t.updateSoon(apply)
	default:
		t.update(apply)
	}
	// What is stored may have changed the usage or the mode.
	if _, stored := ev.Data.(event.Record); stored {
		t.onChange()
	}
	// The model sets the pace of its own calls, but a script may loop.
	if end, ok := ev.Data.(event.CallEnd); ok && end.Judged != nil && end.Judged.Origin == string(tools.FromScript) {
		t.catchUp(t.callerContext())
	}
}

func (t *Terminal) warn(err error) {
	t.Emit(event.Event{Data: event.Notice{Text: err.Error(), Warning: true}})
}

// Print implements frontend.UI.
func (t *Terminal) Print(text string) {
	t.printPaced(text, func(style render.Style, piece string) string {
		if t.Width() == 0 {
			return render.Safe(piece)
		}
		return style.Prose(render.Safe(piece))
	})
}

// PrintOutput implements frontend.Console.
func (t *Terminal) PrintOutput(lines string) {
	t.printPaced(lines, func(_ render.Style, piece string) string { return render.Safe(piece) })
}

// ShowUnfinished implements frontend.Console.
func (t *Terminal) ShowUnfinished(line string) { t.set(func(v *view) { v.unfinished = line }) }

// PrintDiff implements frontend.UI.
func (t *Terminal) PrintDiff(diff string) {
	t.printPaced(t.style().Diff(diff), func(_ render.Style, piece string) string { return piece })
}

// PrintAnswer implements frontend.UI.
func (t *Terminal) PrintAnswer(text string) {
	answer := "\n" + t.scrollbackStyle().Markdown(text)
	t.update(func(*view, render.Style) string { return answer })
}

// Attach gives the terminal the host whose sessions it shows. It comes before the first of them.
func (t *Terminal) Attach(h *host.Host) { t.host = h }

func (t *Terminal) sessionID() string {
	if t.host == nil {
		return ""
	}
	return t.host.Session().Log().ID()
}

// Greet says what has started, and where.
func (t *Terminal) Greet(version string, dirs paths.Dirs) {
	where := render.Safe(paths.Dirs{Home: dirs.Home}.Show(dirs.Dir))
	greeting := fmt.Sprintf("agent %s in %s · /help for commands and keys", version, where)
	t.update(func(_ *view, style render.Style) string {
		return style.Dim(style.Wrap(greeting, "")) + "\n\n"
	})
}

// printPaced shows text of any length, piece by piece and no faster than the terminal
// takes it, so that a flood needs no memory. Stopping the job drops the rest.
func (t *Terminal) printPaced(text string, format func(style render.Style, piece string) string) {
	ctx := t.callerContext()
	for more := true; more; more = text != "" && ctx.Err() == nil {
		var piece string
		piece, text = cutPiece(text)
		shown := format(t.style(), piece) + "\n"
		t.update(func(*view, render.Style) string { return shown })
		t.catchUp(ctx)
	}
}

// cutPiece cuts some lines, without the last one's end, off the start of text.
func cutPiece(text string) (piece, rest string) {
	const usual, longestLine = 4 << 10, 64 << 10
	from := min(usual, max(len(text)-1, 0))
	end := min(from+longestLine, len(text))
	if at := strings.IndexByte(text[from:end], '\n'); at >= 0 {
		return strings.TrimSuffix(text[:from+at], "\r"), text[from+at+1:]
	}
	for stop := end - utf8.UTFMax; end < len(text) && end > stop && !utf8.RuneStart(text[end]); {
		end--
	}
	return text[:end], text[end:]
}

// callerContext returns the context of the running job, so that stopping the job drops its output.
// Once it has been stopped the terminal's is returned, so that later text, such as the reason, shows.
func (t *Terminal) callerContext() context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	if j := t.running.Load(); j != nil && j.ctx.Err() == nil {
		return j.ctx
	}
	return t.lifetime
}

func (t *Terminal) catchUp(ctx context.Context) {
	if open := t.current(); open != nil {
		open.Wait(ctx)
	}
}

// marked colours only the marker, since whole lines of yellow are faint on white.
func marked(style render.Style, marker, text string) string {
	return style.Hang(style.Yellow(marker), text)
}
