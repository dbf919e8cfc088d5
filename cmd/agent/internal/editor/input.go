package editor

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// handleInput acts on the keys that have come, and reports whether any had.
func (l *loop) handleInput() bool {
	if l.inputEnded {
		return false
	}
	// The input is known to have been silent only up to the last empty read, even if this code runs much later.
	now := time.Now()
	input, err := l.tty.read()
	if len(input) > 0 {
		l.decoder.receive(input, l.tty.plain)
		now = l.decoder.arrived
	}
	if due, ok := l.decoder.due(); ok && (err != nil || !now.Before(due)) {
		if l.tty.plain {
			l.decoder.receive(l.tty.readUnfinished(), true) // a paste's last line may have no end
		}
		l.decoder.flush()
	}
	if errors.Is(err, io.EOF) && l.tty.plain && l.tty.modes() != nil {
		l.decoder.keys, err = append(l.decoder.keys, key{code: keyEOF}), nil
	}
	pressed := len(l.decoder.keys) > 0
	for len(l.decoder.keys) > 0 && !l.away {
		k := l.decoder.keys[0]
		l.decoder.keys = l.decoder.keys[1:]
		l.press(k)
	}
	if err != nil {
		l.endInput()
	}
	return pressed
}

func (l *loop) endInput() {
	l.inputEnded, l.dirty = true, true
	if l.question != nil {
		l.answer(answer{err: ErrCancelled}, nil)
	}
	if l.tty.original == nil {
		l.send() // the end of a pipe stands for the last Enter
	}
	l.events.emit(Event{Kind: EOF})
}

func (l *loop) press(k key) {
	if l.isUsers(k) {
		l.pressUsers(k)
		return
	}
	if l.tty.plain {
		k = l.lines.press(k, l.kernelEchoes())
		if k.code == "" {
			return
		}
	}
	if l.endsAnswer(k) {
		return
	}
	switch {
	case k.code == keyStop:
		l.handOver(func() { l.tty.stopJob(l.done) })
	case k.code == keyClear:
		l.tty.write(clearScreen)
		l.screen = screen{}
	case l.question != nil:
		l.pressInQuestion(k)
	case l.nextQuestion.announced() && (k.code == keyEscape || k.code == keyInterrupt):
		l.cancelNextQuestion()
	default:
		l.compose(k)
	}
}

func (l *loop) forwardSignals() {
	for received := range l.signals {
		l.jobs.post(func() {
			switch {
			case l.away: // it was meant for the program that has the terminal
			case received == os.Interrupt && time.Since(l.backAt) > signalLag:
				l.press(key{code: keyInterrupt})
			case received == syscall.SIGCONT:
				l.continued()
			}
			// SIGWINCH needs no case, since a frame is drawn after each job.
		})
	}
}
