package editor

import (
	"bytes"
	"strings"
	"time"
)

const (
	frameInterval = time.Second / 60
	// frameBytes bounds the output in a frame, so that keys are heard during a flood.
	frameBytes = 8 << 10
)

// ended adds a final newline, unless the last line of text has nothing visible.
func ended(text string) string {
	if lastLine := text[strings.LastIndexByte(text, '\n')+1:]; unstyled(lastLine) != "" {
		return text + "\n"
	}
	return text
}

func (l *loop) print(text string) {
	text = ended(text)
	if l.tty.plain {
		text = unstyled(text)
	}
	l.output.WriteString(text)
	if c := l.decision(); c != nil && c.printed {
		c.printedRows += rowsOf(text, l.size.cols)
	}
}

func (l *loop) collect() {
	var text string
	text, l.live = l.outbox.take()
	l.print(text)
}

// printLate prints for a goroutine that finds the editor closed.
func (l *loop) printLate() {
	<-l.done
	l.late.Lock()
	defer l.late.Unlock()
	l.collect()
	l.tty.write(takeLines(&l.output, l.output.Len()))
}

// takeLines takes whole lines from output: limit bytes, and to the line's end.
func takeLines(output *bytes.Buffer, limit int) string {
	text := string(output.Next(limit))
	if !strings.HasSuffix(text, "\n") {
		rest, _ := output.ReadString('\n') // the end of the output will do too
		text += rest
	}
	return text
}

// draw writes one frame.
func (l *loop) draw() {
	// The size is read for each frame, since SIGWINCH may come after the frame.
	if size := l.tty.size(); size != l.size && !l.inputEnded {
		l.size = size
		l.events.emit(Event{Kind: Resize})
	}
	l.placeBody()
	text := takeLines(&l.output, frameBytes)
	l.dirty, l.drawnAt = l.output.Len() > 0, time.Now()
	var frame string
	if l.tty.plain {
		frame = l.plainFrame(text)
	} else {
		frame = l.screen.frame(text, l.view(), l.size)
	}
	if l.bell && l.tty.outIsTerminal {
		frame += "\a"
	}
	l.bell = false
	l.tty.write(frame)
	if l.outbox.written(l.output.Len()) {
		l.behindAt = time.Now()
	}
}

func (l *loop) frameDue() time.Time {
	if l.output.Len() > frameBytes {
		return l.drawnAt
	}
	// A writer that Wait has just held back has more output ready, so the next frame comes early.
	if l.drawnAt.Sub(l.behindAt) < frameInterval {
		return l.drawnAt.Add(time.Millisecond)
	}
	return l.drawnAt.Add(frameInterval)
}
