package editor

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	pasteModeOn  = "\x1b[?2004h"
	pasteModeOff = "\x1b[?2004l"
)

type size struct{ cols, rows int }

// tty is the terminal as a device: its modes, its size and its bytes.
type tty struct {
	in, out       *os.File
	inFd, outFd   int
	original      *unix.Termios // nil if the input is no terminal
	outIsTerminal bool
	outIsFile     bool
	plain         bool // the kernel edits the lines, and no escape sequence is written
	buffer        []byte
	title         string
	titled        atomic.Bool           // the window shows title
	failure       atomic.Pointer[error] // of a write
	reporting     atomic.Bool           // key reports are on; the terminal keeps a stack of such requests
}

func newTTY(opts Options) *tty {
	t := &tty{in: opts.In, out: opts.Out, inFd: int(opts.In.Fd()), outFd: int(opts.Out.Fd()), buffer: make([]byte, 4096)}
	t.original = t.modes()
	t.outIsTerminal = term.IsTerminal(t.outFd)
	info, err := t.out.Stat()
	t.outIsFile = err == nil && info.Mode().IsRegular()
	t.plain = t.original == nil || opts.Term == "" || opts.Term == "dumb" || !linerWorksOn(t.inFd, t.outFd)
	return t
}

func (t *tty) size() size {
	cols, rows, err := term.GetSize(t.outFd)
	if err != nil || cols == 0 || rows == 0 {
		return size{80, 24}
	}
	return size{cols, rows}
}

// modes is nil if the input is no terminal, or one that has hung up.
func (t *tty) modes() *unix.Termios {
	modes, err := unix.IoctlGetTermios(t.inFd, getTermios)
	if err != nil {
		return nil
	}
	return modes
}

// setModes fails only when the terminal is gone, which read reports.
func (t *tty) setModes(modes *unix.Termios) {
	if modes != nil {
		_ = unix.IoctlSetTermios(t.inFd, setTermios, modes)
	}
}

func (t *tty) write(text string) {
	for text != "" {
		n, err := t.out.WriteString(text)
		text = text[n:]
		if errors.Is(err, unix.EAGAIN) {
			time.Sleep(time.Millisecond) // another program has left the terminal non-blocking
		} else if err != nil {
			t.failure.Store(&err)
			return
		}
	}
}

// change alters some of the original modes.
func (t *tty) change(alter func(*unix.Termios)) {
	if t.original != nil {
		modes := *t.original
		alter(&modes)
		t.setModes(&modes)
	}
}

func byteAtATime(modes *unix.Termios) {
	modes.Lflag &^= unix.ICANON
	modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 1, 0
}

func noEcho(modes *unix.Termios) { modes.Lflag &^= unix.ECHO }

// take makes the terminal report each key as it is. Output is left as it was,
// so that a log line or a crash on stderr stays readable.
func (t *tty) take() {
	if t.plain {
		return
	}
	t.change(rawInput)
}

func rawInput(modes *unix.Termios) {
	byteAtATime(modes)
	modes.Lflag &^= unix.ECHO | unix.ISIG | unix.IEXTEN
	modes.Iflag &^= unix.ICRNL | unix.INLCR | unix.IGNCR | unix.ISTRIP | unix.IXON
}

// editsLines reports whether the kernel collects whole lines.
func (t *tty) editsLines() bool {
	modes := t.modes()
	return modes != nil && modes.Lflag&unix.ICANON != 0
}

// askForReports has pastes bracketed, and keys told apart.
func (t *tty) askForReports() {
	t.endKeyReports()
	t.reporting.Store(true)
	t.write(pasteModeOn + keyReportsOn)
}

func (t *tty) endKeyReports() {
	if t.reporting.CompareAndSwap(true, false) {
		t.write(keyReportsOff)
	}
}

// release undoes take and askForReports.
func (t *tty) release() {
	t.setModes(t.original)
	t.write(t.titleOff())
	t.titled.Store(false)
	if !t.plain {
		t.endKeyReports()
		t.write(pasteModeOff)
	}
}

// abandon is release for a terminal that may block a write for ever.
func (t *tty) abandon() {
	released := make(chan struct{})
	go func() { t.release(); close(released) }()
	select {
	case <-released:
	case <-time.After(time.Second):
	}
}

// inBackground reports whether another job has the terminal, so that touching
// it would stop this process.
func (t *tty) inBackground() bool {
	group, err := unix.IoctlGetInt(t.inFd, unix.TIOCGPGRP)
	return err == nil && group != unix.Getpgrp()
}

// read returns the input that is waiting, if any. It gives io.EOF for Ctrl-D
// in plain mode, and at the end of the input.
func (t *tty) read() ([]byte, error) {
	if !waitReadable(0, t.inFd) {
		return nil, nil
	}
	n, err := unix.Read(t.inFd, t.buffer)
	switch {
	case errors.Is(err, unix.EINTR), errors.Is(err, unix.EAGAIN):
		return nil, nil
	case err != nil:
		return nil, err
	case n == 0:
		return nil, io.EOF
	}
	return t.buffer[:n], nil
}

// readUnfinished returns the line that is being typed in plain mode, which the
// kernel would keep to itself until Enter.
func (t *tty) readUnfinished() []byte {
	modes := t.modes()
	if modes == nil {
		return nil
	}
	defer t.setModes(modes)
	unbuffered := *modes
	byteAtATime(&unbuffered)
	t.setModes(&unbuffered)
	input, _ := t.read() // the next read meets the same error
	return input
}

const forever time.Duration = -1

// waitReadable reports whether one of the files has input within the timeout.
// It may return early. It uses select because macOS cannot poll a terminal.
func waitReadable(timeout time.Duration, fds ...int) bool {
	var limit *unix.Timeval
	if timeout != forever {
		limit = new(unix.NsecToTimeval(timeout.Nanoseconds()))
	}
	for {
		var set unix.FdSet
		highest := 0
		for _, fd := range fds {
			set.Set(fd)
			highest = max(highest, fd)
		}
		n, err := unix.Select(highest+1, &set, nil, nil, limit)
		if timeout != 0 || !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}
