// Package termtest runs a program in a pseudo-terminal, and lets a test type at
// it and read its screen.
package termtest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Keys, as a terminal sends them.
const (
	Enter     = "\r"
	AltEnter  = "\x1b\r"
	Tab       = "\t"
	ShiftTab  = "\x1b[Z"
	Esc       = "\x1b"
	Backspace = "\x7f"
	Delete    = "\x1b[3~"
	Up        = "\x1b[A"
	Down      = "\x1b[B"
	Right     = "\x1b[C"
	Left      = "\x1b[D"
	Home      = "\x1b[H"
	End       = "\x1b[F"
)

// Ctrl is the key that Ctrl and a letter make.
func Ctrl(letter byte) string { return string(rune(letter & 0x1f)) }

// patience is far more than anything takes, since only a failure waits it out.
const patience = 30 * time.Second

// Terminal is a running program and its screen. Its methods fail the test when
// something goes wrong, so they belong to the test's goroutine.
type Terminal struct {
	t        testing.TB
	cmd      *exec.Cmd
	pty      *os.File
	original *term.State
	exited   chan struct{}
	drained  chan struct{}

	mu      sync.Mutex
	display *display
	raw     bytes.Buffer
}

// Start runs cmd as the leader of a new session in a terminal of this size. Of
// its standard files, those that are nil become the terminal. TERM is
// xterm-256color unless cmd.Env sets it. The program is killed when the test ends.
func Start(t testing.TB, cmd *exec.Cmd, cols, rows int) *Terminal {
	t.Helper()
	master, slave, err := pty.Open()
	if err != nil {
		t.Fatalf("open a pseudo-terminal: %v", err)
	}
	defer slave.Close()
	tt := &Terminal{t: t, cmd: cmd, pty: pollable(t, master), exited: make(chan struct{}), drained: make(chan struct{})}
	tt.setSize(cols, rows)
	tt.original = tt.modes()

	if cmd.Env == nil {
		cmd.Env = append(cmd.Environ(), "TERM=xterm-256color")
	} else {
		cmd.Env = append([]string{"TERM=xterm-256color"}, cmd.Env...)
	}
	if cmd.Stdin == nil {
		cmd.Stdin = slave
	}
	if cmd.Stdout == nil {
		cmd.Stdout = slave
	}
	if cmd.Stderr == nil {
		cmd.Stderr = slave
	}
	controlling := slices.Index([]any{cmd.Stdin, cmd.Stdout, cmd.Stderr}, any(slave))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: controlling >= 0, Ctty: max(controlling, 0)}
	if err := cmd.Start(); err != nil {
		tt.pty.Close()
		t.Fatalf("start %s: %v", cmd, err)
	}
	tt.display = newDisplay(cols, rows, tt.pty)
	go tt.readOutput()
	go func() {
		defer close(tt.exited)
		_ = cmd.Wait() // Wait reads the status from ProcessState
	}()
	t.Cleanup(tt.stop)
	return tt
}

// pollable reopens a file so that deadlines and Close can end a blocked call.
func pollable(t testing.TB, file *os.File) *os.File {
	t.Helper()
	defer file.Close()
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		t.Fatalf("reopen the pseudo-terminal: %v", err)
	}
	return os.NewFile(uintptr(fd), file.Name())
}

func (tt *Terminal) readOutput() {
	defer close(tt.drained)
	buffer := make([]byte, 64<<10)
	for {
		n, err := tt.pty.Read(buffer)
		tt.mu.Lock()
		tt.raw.Write(buffer[:n])
		tt.display.write(buffer[:n])
		tt.mu.Unlock()
		if err != nil {
			return
		}
	}
}

func (tt *Terminal) stop() {
	_ = tt.cmd.Process.Kill() // it may have ended
	tt.HangUp()
	<-tt.exited
	tt.display.close()
}

// HangUp closes the terminal, as closing its window does.
func (tt *Terminal) HangUp() {
	tt.pty.Close()
	<-tt.drained
}

// control does an ioctl. File.Fd would make the file blocking again.
func (tt *Terminal) control(do func(fd int) error) {
	tt.t.Helper()
	conn, err := tt.pty.SyscallConn()
	if err == nil {
		var failed error
		err = errors.Join(conn.Control(func(fd uintptr) { failed = do(int(fd)) }), failed)
	}
	if err != nil {
		tt.t.Fatalf("control the terminal: %v", err)
	}
}

func (tt *Terminal) modes() (state *term.State) {
	tt.t.Helper()
	tt.control(func(fd int) (err error) {
		state, err = term.GetState(fd)
		return err
	})
	return state
}

func (tt *Terminal) setSize(cols, rows int) {
	tt.t.Helper()
	tt.control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
}

// Type sends keys in one write. Calls that follow each other at once may reach
// the program as one burst, and text after an Enter then reads as a paste: wait
// for an Enter's effect before typing on.
func (tt *Terminal) Type(keys string) {
	tt.t.Helper()
	_ = tt.pty.SetWriteDeadline(time.Now().Add(patience)) // not every system has them
	if _, err := tt.pty.WriteString(keys); err != nil {
		tt.t.Fatalf("type %.40q: %v\n%s", keys, err, tt.Text())
	}
}

// Paste sends text as a terminal does: with returns for its line ends, and in
// brackets if the program has asked for them, so wait for its prompt first.
func (tt *Terminal) Paste(text string) {
	tt.t.Helper()
	text = strings.ReplaceAll(text, "\n", "\r")
	if look(tt, func(d *display) bool { return d.modes[ansi.ModeBracketedPaste] }) {
		text = ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd
	}
	tt.Type(text)
}

// Resize changes the window. Rows that no longer fit are wrapped, as most
// terminals do; they are not joined again when it grows.
func (tt *Terminal) Resize(cols, rows int) {
	tt.t.Helper()
	tt.mu.Lock()
	defer tt.mu.Unlock()
	tt.setSize(cols, rows)
	tt.display.resize(cols, rows)
}

// Pid returns the program's process id.
func (tt *Terminal) Pid() int { return tt.cmd.Process.Pid }

// Signal sends a signal to the program.
func (tt *Terminal) Signal(signal os.Signal) {
	tt.t.Helper()
	if err := tt.cmd.Process.Signal(signal); err != nil {
		tt.t.Fatalf("send %v: %v\n%s", signal, err, tt.Text())
	}
}

// Wait waits for the program to end and for its last output. It returns the
// exit status, which is 128 plus the signal's number if one killed it.
func (tt *Terminal) Wait() int {
	tt.t.Helper()
	select {
	case <-tt.exited:
	case <-time.After(patience):
		tt.t.Fatalf("the program did not end:\n%s", tt.Text())
	}
	select {
	case <-tt.drained:
	case <-time.After(2 * time.Second): // a process that it left behind holds the terminal
	}
	if status, ok := tt.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return tt.cmd.ProcessState.ExitCode()
}

// WaitFor waits until text is on the screen or in the scrollback. Spaces at its
// end match the empty end of a row, so "you> " finds an empty prompt.
func (tt *Terminal) WaitFor(text string) {
	tt.t.Helper()
	trimmed := strings.TrimRight(text, " ")
	tt.poll(strconv.Quote(text), func() bool {
		all := tt.Text() + "\n"
		return strings.Contains(all, text) || trimmed != text && strings.Contains(all, trimmed+"\n")
	})
}

// WaitUntil waits until ok accepts the screen.
func (tt *Terminal) WaitUntil(ok func(screen string) bool) {
	tt.t.Helper()
	tt.poll("the screen to be right", func() bool { return ok(tt.Screen()) })
}

// WaitRestored waits until the terminal's modes are as the program found them.
func (tt *Terminal) WaitRestored() {
	tt.t.Helper()
	tt.poll("the terminal's modes to be restored", tt.Restored)
}

func (tt *Terminal) poll(what string, ok func() bool) {
	tt.t.Helper()
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; ; pause = min(pause+time.Millisecond, 20*time.Millisecond) {
		ended := false
		select {
		case <-tt.drained:
			ended = true
		default:
		}
		switch {
		case ok():
			return
		case ended:
			tt.t.Fatalf("the program ended while the test waited for %s:\n%s", what, tt.Text())
		case time.Now().After(deadline):
			tt.t.Fatalf("waited %v for %s:\n%s", patience, what, tt.Text())
		}
		time.Sleep(pause)
	}
}

func look[T any](tt *Terminal, at func(*display) T) T {
	tt.mu.Lock()
	defer tt.mu.Unlock()
	return at(tt.display)
}

// Screen is the visible rows, without blanks at the end of each or of all.
func (tt *Terminal) Screen() string { return look(tt, (*display).screen) }

// Text is the scrollback and then the screen.
func (tt *Terminal) Text() string { return look(tt, (*display).text) }

// Raw is every byte that the program has written.
func (tt *Terminal) Raw() string {
	return look(tt, func(*display) string { return tt.raw.String() })
}

// Cursor is the cursor's place on the screen, counted from zero.
func (tt *Terminal) Cursor() (col, row int) {
	at := look(tt, func(d *display) uv.Position { return d.emulator.CursorPosition() })
	return at.X, at.Y
}

// Restored reports whether the terminal's modes are as the program found them:
// the kernel's, and those that escape sequences set.
func (tt *Terminal) Restored() bool {
	tt.t.Helper()
	return *tt.modes() == *tt.original && look(tt, (*display).restored)
}
