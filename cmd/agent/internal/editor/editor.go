// Package editor is the terminal's input side. It owns the bottom rows of an
// ordinary scrollback terminal, so that a message can be typed while output
// streams above it.
//
// One goroutine, the loop, holds all state and alone touches the terminal.
// The methods of Editor post jobs to it: they are safe from any goroutine and
// take effect in the order of the calls, except that output may come sooner.
package editor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"
)

// Options configure an Editor.
type Options struct {
	// In and Out must be the process's own standard input and output for lines
	// to be edited, since liner knows no others. Any other files, a dumb
	// terminal or a window under ten columns give plain lines instead.
	In, Out *os.File
	// Term is $TERM.
	Term string
	// Prompt is plain text. Further lines get a prefix of the same width.
	Prompt string
	// History is oldest first. Sent messages are added to a copy of it.
	History []string
	// DoubleEnter makes Enter start a new line and an empty line send. A
	// one-line /command or !command still sends at once.
	DoubleEnter bool
	// Keys, by their names in package keyname, give a Pressed event in the place of whatever they did.
	Keys []string
	// Complete gets the message up to the cursor. It is called from any goroutine, and only Tab waits for it.
	Complete func(before string) Completions
	// Lookup comes before Complete, and must be quick. If the last word is its own, it returns that word's offset.
	Lookup func(before string) (start int, lookup Lookup)
	// Dropped gets a paste, and returns what stands for it if it is files that were dropped on the window.
	Dropped func(pasted string) string
	// Edit runs the user's editor on a text. The terminal has been handed back
	// already, so it must not call Suspend.
	Edit func(text string) (string, error)
	// Echo, if set, styles a message that was sent, for the scrollback.
	Echo func(prompt, text string) string
	// Color allows the editor's own rows to be styled.
	Color bool
	// AnsweredAt is when an editor before this one had its last answer, whose Enter may still be to come.
	AnsweredAt time.Time
}

// EventKind says what the user did.
type EventKind int

const (
	// EOF is Ctrl-D on an empty input, or the loss of the input or the output.
	// It is the zero kind, so a closed Events channel reads as EOF too.
	EOF EventKind = iota
	// Submit carries a whole message.
	Submit
	// Interrupt is Ctrl-C on an empty input, or any Ctrl-C while busy.
	Interrupt
	// Escape is a lone Esc.
	Escape
	// NextMode is Shift-Tab.
	NextMode
	// Background is Ctrl-B.
	Background
	// Resize follows a change of the window's size.
	Resize
	// Typing is the first edit of a message, or after an Interrupt.
	Typing
	// PasteImage is Ctrl-V.
	PasteImage
	// EditQueued is Up on an empty input, while SetQueued says that something is queued.
	EditQueued
	// Details is Ctrl-O.
	Details
	// Pressed carries the name of one of the option Keys.
	Pressed
)

// Event is something that the user did.
type Event struct {
	Kind EventKind
	Text string
	// Pasted holds, for a Submit, all that has been pasted so far, or recalled from another run.
	Pasted []string
	// Echoed is set if the message is in the scrollback. While busy it is not put there, where it would split a reply.
	Echoed bool
}

// Editor is an open prompt. It takes over SIGINT, SIGWINCH and SIGCONT, so a
// process has at most one.
type Editor struct {
	loop   *loop
	asking chan struct{} // holds a token while a question is open
}

// closeTimeout bounds the wait for a loop that is stuck in Complete, or in a
// write to a terminal that has stopped reading.
const closeTimeout = 3 * time.Second

// Open takes over the terminal and draws the prompt.
func Open(opts Options) (*Editor, error) {
	l, err := newLoop(opts)
	if err != nil {
		return nil, fmt.Errorf("open the terminal: %w", err)
	}
	go l.run()
	return &Editor{loop: l, asking: make(chan struct{}, 1)}, nil
}

// Close writes what is still to be printed, erases the prompt and restores the
// terminal's modes. It may be called many times, from any goroutine.
func (e *Editor) Close() {
	l := e.loop
	l.jobs.post(func() { l.closing = true })
	select {
	case <-l.done:
	case <-time.After(closeTimeout):
		l.tty.abandon()
	}
}

// Events delivers what the user does. They queue up for a slow reader. The
// channel is closed with the editor.
func (e *Editor) Events() <-chan Event { return e.loop.events.out }

// SetBusy says whether a turn is running, which Ctrl-C would interrupt.
func (e *Editor) SetBusy(busy bool) {
	l := e.loop
	l.jobs.post(func() {
		l.busy = busy
		if busy {
			l.startGuard()
		}
	})
}

// Show adds text to the scrollback and replaces the live rows, in one frame.
//
// The text is whole lines; the last newline is optional, and "" prints nothing.
// The live rows stand between the scrollback and the prompt. Each is cut to the
// width, and the last ones that fit are shown; plain mode shows none. Both must
// be safe already, and may hold SGR colour.
//
// Show never waits, so a source of bulk output must call Wait. After Close the
// text is written straight out.
func (e *Editor) Show(text string, live []string) {
	l := e.loop
	if l.outbox.put(text, slices.Clone(live)) && !l.jobs.post(l.collect) {
		l.printLate()
	}
}

// Wait returns once the terminal has nearly caught up with what was shown, or ctx has ended.
func (e *Editor) Wait(ctx context.Context) {
	if room := e.loop.outbox.awaited(); room != nil {
		select {
		case <-room:
		case <-e.loop.done:
		case <-ctx.Done():
		}
	}
}

// Err says why the output could not be written, which also gives an EOF event.
func (e *Editor) Err() error {
	if failure := e.loop.tty.failure.Load(); failure != nil {
		return fmt.Errorf("nothing more can be shown: %w", *failure)
	}
	return nil
}

// SetDraft puts text into the input, on a line before whatever is there.
func (e *Editor) SetDraft(text string) {
	l := e.loop
	l.jobs.post(func() {
		l.noteRecalled(text)
		l.prependDraft(text)
	})
}

// Insert puts a word into the input, at the cursor.
func (e *Editor) Insert(word string) {
	l := e.loop
	l.jobs.post(func() { l.insertWord(word) })
}

// SetQueued says whether there are inputs that Up could take back.
func (e *Editor) SetQueued(queued bool) {
	l := e.loop
	l.jobs.post(func() { l.queued = queued })
}

// SetDoubleEnter changes the option of that name.
func (e *Editor) SetDoubleEnter(on bool) {
	l := e.loop
	l.jobs.post(func() { l.opts.DoubleEnter = on })
}

// Bell rings the terminal's bell.
func (e *Editor) Bell() {
	l := e.loop
	l.jobs.post(func() { l.bell = true })
}
