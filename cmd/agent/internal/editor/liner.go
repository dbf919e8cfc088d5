package editor

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/peterh/liner"
	"golang.org/x/term"
)

// encodedTab is how liner sees a tab. To liner a real one has no width, and
// goes with the character before it. This one is a space, so it ends a word.
const encodedTab = "\u2001"

// minColumns is the narrowest window in which liner edits.
const minColumns = 10

// line is a line's text and the cursor's place in it, in runes.
type line struct {
	text   string
	cursor int
}

// lineEditor applies keys to a line by means of liner.
//
// liner can neither print above its prompt nor be cancelled, and it draws in
// many small writes. So it runs one endless prompt that reads a pipe and draws
// to the null device. Between edits it is parked inside its completer, which
// hands it a line; the keys follow, and then a Tab, which calls the completer
// again with the result. It never sees a resize, so any width will do.
type lineEditor struct {
	state      *liner.State
	keys, null *os.File
	load       chan line
	result     chan line
	ended      chan struct{}
	last       edit
}

type edit struct {
	before, after line
	keys          string
	kind          editKind
}

// linerWorksOn reports whether liner would edit on these files. Where it would
// not, it calls no completer and an edit would hang.
func linerWorksOn(in, out int) bool {
	cols, _, err := term.GetSize(out)
	return in == syscall.Stdin && out == syscall.Stdout && err == nil && cols >= minColumns && liner.TerminalSupported()
}

// newLineEditor must be called with the terminal taken: liner applies the
// modes that it finds here once more when it is closed.
func newLineEditor() (*lineEditor, error) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	input, keys, err := os.Pipe()
	if err != nil {
		null.Close()
		return nil, err
	}
	e := &lineEditor{keys: keys, null: null, load: make(chan line), result: make(chan line), ended: make(chan struct{})}

	stdin := os.Stdin
	os.Stdin = input
	e.state = liner.NewLiner()
	os.Stdin = stdin
	signal.Reset(syscall.SIGWINCH)
	e.state.SetWordCompleter(e.park)

	defer e.mute()()
	go func() {
		defer close(e.ended)
		defer input.Close()
		_, _ = e.state.Prompt("") // ends with an error when the pipe is closed
	}()
	e.press("")
	return e, nil
}

// mute points os.Stdout, where liner draws, at the null device.
func (e *lineEditor) mute() (undo func()) {
	stdout := os.Stdout
	os.Stdout = e.null
	return func() { os.Stdout = stdout }
}

func (e *lineEditor) park(text string, cursor int) (head string, completions []string, tail string) {
	e.result <- line{strings.ReplaceAll(text, encodedTab, "\t"), cursor}
	next := <-e.load
	runes := []rune(strings.ReplaceAll(next.text, "\t", encodedTab))
	return string(runes[:next.cursor]), []string{""}, string(runes[next.cursor:])
}

func (e *lineEditor) press(keys string) line {
	_, _ = e.keys.WriteString(strings.ReplaceAll(keys, "\t", encodedTab) + "\t") // liner holds the pipe open
	return <-e.result
}

// apply returns the line after the keys.
func (e *lineEditor) apply(before line, keys string, kind editKind) line {
	// The Tab after each edit makes liner forget what the last key was, so keys
	// that build on the one before are played again together with it.
	if before == e.last.after {
		switch {
		case kind == kills && e.last.kind == kills:
			before, keys = e.last.before, e.last.keys+keys
		case keys == keyYankOlder && e.last.kind == yanks:
			before, keys = e.last.before, keyYank+keyYankOlder
		}
	}
	defer e.mute()()
	e.load <- before
	after := e.press(keys)
	if keys == keyYankOlder {
		kind = moves // there was no yank to go on from
	}
	e.last = edit{before, after, keys, kind}
	return after
}

func (e *lineEditor) close() {
	defer e.null.Close()
	defer e.mute()()
	e.keys.Close()
	e.load <- line{}
	<-e.ended
	e.state.Close()
}
