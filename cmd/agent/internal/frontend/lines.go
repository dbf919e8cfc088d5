package frontend

import (
	"bytes"
	"context"
	"strings"
	"sync"

	"agentrc/cmd/agent/internal/render"
)

// maxPartialLine keeps output that never ends a line from piling up.
const maxPartialLine = 64 << 10

// LineWriter passes on a program's output, less its colours, in whole lines.
type LineWriter struct {
	show, showUnfinished func(string)

	mu      sync.Mutex
	partial []byte
}

// Write never fails.
func (w *LineWriter) Write(piece []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	begun := len(w.partial)
	w.partial = append(w.partial, piece...)
	if end := bytes.LastIndexByte(piece, '\n'); end >= 0 {
		if begun > 0 {
			w.showUnfinished("")
		}
		w.show(render.Uncolored(string(w.partial[:begun+end+1])))
		w.partial = bytes.Clone(piece[end+1:])
	}
	if len(w.partial) > maxPartialLine {
		w.flush()
	} else if len(w.partial) > 0 {
		// Only the end can show, and a line may come a byte at a time.
		const visible = 1024
		w.showUnfinished(render.Uncolored(string(w.partial[max(0, len(w.partial)-visible):])))
	}
	return len(piece), nil
}

// Flush passes on a line that has not ended.
func (w *LineWriter) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
}

func (w *LineWriter) flush() {
	if len(w.partial) == 0 {
		return
	}
	w.showUnfinished("")
	if line := render.Uncolored(string(w.partial)); line != "" {
		w.show(line)
	}
	w.partial = nil
}

// LuaOutput takes what Lua prints.
func (u *User) LuaOutput() *LineWriter {
	w := &LineWriter{
		show:           func(lines string) { u.Notifyf("%s", strings.TrimSuffix(lines, "\n")) },
		showUnfinished: func(string) {},
	}
	if console, ok := u.UI.(Console); ok {
		w.showUnfinished = console.ShowUnfinished
	}
	return w
}

// CommandOutput shows nothing once ctx has ended, although a full pipe may be left to read.
func (u *User) CommandOutput(ctx context.Context) *LineWriter {
	show, showUnfinished := u.Print, func(string) {}
	if console, ok := u.UI.(Console); ok {
		show, showUnfinished = console.PrintOutput, console.ShowUnfinished
	}
	return &LineWriter{
		show: func(lines string) {
			if ctx.Err() == nil {
				show(render.LastDrawn(lines))
			}
		},
		showUnfinished: func(line string) { showUnfinished(render.LastDrawn(line)) },
	}
}
