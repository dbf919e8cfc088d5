package editor

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// ErrPlain is what Lend returns in plain mode.
var ErrPlain = errors.New("there is no terminal to lend")

// lendTick is how soon a relay notices a resize, or the program's end.
const lendTick = 10 * time.Millisecond

// Lend gives run a pseudo-terminal that is joined to the user's, and copies what is written there to record.
// It calls stop for an Esc, unless the program reads single keys. Keys that were not read go into the draft.
func (e *Editor) Lend(record io.Writer, stop func(), run func(terminal *os.File)) error {
	t := e.loop.tty
	if t.plain {
		return ErrPlain
	}
	master, slave, err := pty.Open()
	if err != nil {
		return fmt.Errorf("open a terminal for it: %w", err)
	}
	r := &relay{
		outer: t, inner: newTTY(Options{In: slave, Out: slave}), master: int(master.Fd()), record: record, stop: stop,
	}
	var unread string
	e.Suspend(func() {
		r.inner.setModes(t.original)
		r.resize()
		t.change(func(modes *unix.Termios) {
			rawInput(modes)
			modes.Oflag &^= unix.OPOST
		})
		defer t.setModes(t.original)
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			run(slave)
		}()
		r.run(ended)
		unread = string(r.inner.readUnfinished())
	})
	slave.Close()
	go func() {
		defer master.Close()
		_, _ = io.Copy(io.Discard, master) // what the program left running must not block on a write
	}()
	unread = strings.TrimRight(unread, "\n\x00")
	if unread != "" {
		e.Insert(unread)
	}
	return nil
}

// relay copies between the user's terminal and a program's.
type relay struct {
	outer, inner *tty
	master       int
	record       io.Writer
	stop         func()
	size         size
	keys         []byte // typed, and not yet taken by the program's terminal
}

func (r *relay) run(ended <-chan struct{}) {
	// A write of keys must not block while the program waits for its output to be read.
	_ = unix.SetNonblock(r.master, true) // the file is open
	defer func() { _ = unix.SetNonblock(r.master, false) }()
	for {
		select {
		case <-ended:
			const maxLeftOver = 64 // reads; what it left running may never stop
			for range maxLeftOver {
				r.copyOutput()
			}
			return
		default:
		}
		waitReadable(lendTick, r.outer.inFd, r.master)
		r.resize()
		r.copyKeys()
		r.copyOutput()
	}
}

func (r *relay) resize() {
	if now := r.outer.size(); now != r.size {
		r.size = now
		window := &unix.Winsize{Col: uint16(now.cols), Row: uint16(now.rows)}
		_ = unix.IoctlSetWinsize(r.master, unix.TIOCSWINSZ, window) // the program then keeps its size
	}
}

func (r *relay) copyKeys() {
	typed, err := r.outer.read()
	if err != nil || string(typed) == keyEscape && r.inner.editsLines() {
		r.stop()
		return
	}
	r.keys = append(r.keys, typed...)
	if len(r.keys) > 0 {
		n, _ := unix.Write(r.master, r.keys) // a full terminal is tried again
		r.keys = r.keys[max(n, 0):]
	}
}

func (r *relay) copyOutput() {
	n, _ := unix.Read(r.master, r.inner.buffer) // nothing is waiting
	if output := r.inner.buffer[:max(n, 0)]; len(output) > 0 {
		r.outer.write(string(output))
		_, _ = r.record.Write(output) // the user has seen it either way
	}
}
