package editor

import (
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

// signalLag allows for a key's signal reaching us only after the program that it
// was meant for has died of it.
const signalLag = 250 * time.Millisecond

// Suspend hands the terminal back, in its original modes and with nobody else
// reading it, while f runs an interactive program. What is printed meanwhile
// shows afterwards.
func (e *Editor) Suspend(f func()) {
	l := e.loop
	l.handover.Lock()
	l.jobs.call(l.releaseTerminal)
	l.whileAway(f)
}

// handOver is Suspend for a key: the loop cannot wait for itself.
func (l *loop) handOver(f func()) bool {
	if !l.handover.TryLock() {
		return false
	}
	l.releaseTerminal()
	go l.whileAway(f)
	return true
}

func (l *loop) whileAway(f func()) {
	defer l.handover.Unlock()
	// Ctrl-\ is meant for the other program, as Ctrl-C is.
	quit := make(chan os.Signal, 1)
	signal.Notify(quit, syscall.SIGQUIT)
	defer func() { time.AfterFunc(signalLag, func() { signal.Stop(quit) }) }()
	defer l.jobs.call(l.comeBack)
	f()
}

// takeTerminal keeps what was typed while the terminal was in its own modes.
func (l *loop) takeTerminal() {
	l.away = false
	if l.tty.plain {
		l.tty.hideSecret(l.question)
		return
	}
	l.tty.take()
	l.tty.showTitle()
	typed, _ := l.tty.read() // the next read meets the same error
	l.decoder.receive(typed, true)
	l.tty.askForReports()
}

// releaseTerminal prints what is waiting and leaves the cursor below it.
func (l *loop) releaseTerminal() {
	text := takeLines(&l.output, l.output.Len())
	if l.tty.plain {
		l.tty.write(l.lines.end() + text)
	} else {
		l.tty.write(l.screen.frame(text, view{}, l.tty.size()))
	}
	l.tty.release()
	l.away = true
}

func (l *loop) comeBack() {
	if l.closing {
		return
	}
	l.backAt = time.Now()
	if !l.tty.plain {
		// A row of spaces wraps only if the other program left a line
		// unfinished, which the prompt would otherwise erase.
		l.tty.write(strings.Repeat(" ", l.tty.size().cols) + "\r")
	}
	l.takeTerminal()
}

// stopJob does what Ctrl-Z does in an ordinary terminal, and returns after `fg`.
func (t *tty) stopJob(done <-chan struct{}) {
	_ = syscall.Kill(0, syscall.SIGTSTP) // our own group exists
	// SIGCONT cannot be awaited: without a shell the stop is ignored, and after
	// `bg` it comes while the terminal is still the shell's.
	for {
		select {
		case <-done:
			return
		case <-time.After(100 * time.Millisecond):
			if !t.inBackground() {
				return
			}
		}
	}
}

// continued recovers from a stop that came from outside, after which the shell
// has put its own modes back and written below the prompt.
func (l *loop) continued() {
	if l.tty.editsLines() && !l.tty.inBackground() {
		l.screen = screen{}
		l.takeTerminal()
	}
}
