package editor

import (
	"bytes"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"agentrc/internal/proc"
)

// loop is the editor's state. Only the goroutine in run may touch the fields
// after the first group.
type loop struct {
	opts     Options
	tty      *tty
	jobs     *jobQueue
	outbox   outbox
	events   eventQueue
	signals  chan os.Signal
	handover sync.Mutex // held while another program has the terminal
	late     sync.Mutex // guards output once the loop has ended
	done     chan struct{}

	decoder decoder
	composer
	question     *question
	nextQuestion *question // waits for a pause in the typing
	answeredAt   time.Time
	keyed        keyedAnswer
	typedAt      time.Time // zero once a run of typing is over

	colors   palette
	size     size
	screen   screen
	lines    plainLines
	output   bytes.Buffer // lines on their way to the scrollback
	live     []string
	bell     bool
	dirty    bool
	drawnAt  time.Time
	behindAt time.Time // when the backlog was last too long

	backAt time.Time // when another program last gave the terminal back

	dismissGuard func() // nil until there is one

	busy, queued, away, inputEnded, closing bool
}

func newLoop(opts Options) (*loop, error) {
	jobs, err := newJobQueue()
	if err != nil {
		return nil, err
	}
	opts.Prompt = oneLine(opts.Prompt)
	l := &loop{opts: opts, tty: newTTY(opts), jobs: jobs, signals: make(chan os.Signal, 8), done: make(chan struct{})}
	l.colors = palette(opts.Color && !l.tty.plain)
	l.keyed.at = opts.AnsweredAt
	l.bindings = defaultBindings()
	l.fields.folds = &l.folds
	l.history = newHistory(slices.Clone(opts.History))
	l.takeTerminal()
	if !l.tty.plain {
		l.fields.liner, err = newLineEditor()
		if err != nil {
			l.tty.release()
			jobs.close()
			return nil, err
		}
	}
	l.events = newEventQueue()
	proc.Notify(l.signals, os.Interrupt, syscall.SIGWINCH, syscall.SIGCONT)
	go l.forwardSignals()
	l.size = l.tty.size()
	l.draw()
	return l, nil
}

func (l *loop) run() {
	// A panic restores the terminal but leaves Events open: an EOF could end the
	// process before the panic is printed.
	defer func() {
		if !l.closing {
			l.releaseTerminal()
		}
	}()
	jobsFd := int(l.jobs.ready.Fd())
	for !l.closing {
		if !l.inputEnded && l.tty.failure.Load() != nil {
			l.endInput() // nobody could see what a key did
		}
		var fds []int
		if !l.away && !l.inputEnded {
			fds = append(fds, l.tty.inFd)
		}
		// While a frame is pending, new jobs wait for it and do not wake the loop.
		if !l.dirty || l.away {
			fds = append(fds, jobsFd)
		}
		waitReadable(l.timeout(), fds...)

		if l.jobs.run() {
			l.dirty = true
		}
		if l.away || l.closing {
			continue
		}
		pressed := l.handleInput()
		if l.away {
			continue
		}
		if pressed || l.dirty && !time.Now().Before(l.frameDue()) {
			l.draw()
		}
		if pressed {
			l.startGuard()
		}
		l.settleHeld()
		l.openQuestion()
	}
	l.shutDown()
}

// timeout is how long the loop may sleep if nothing happens.
func (l *loop) timeout() time.Duration {
	var deadlines []time.Time
	if due, ok := l.decoder.due(); ok {
		deadlines = append(deadlines, due)
	} else if held := l.held(); held != nil {
		deadlines = append(deadlines, held.due)
	} else if l.nextQuestion != nil {
		deadlines = append(deadlines, l.nextQuestion.due(l.typedAt, l.answeredAt))
	}
	if l.dirty {
		deadlines = append(deadlines, l.frameDue())
	}
	if l.away || len(deadlines) == 0 {
		return forever
	}
	return max(time.Until(slices.MinFunc(deadlines, time.Time.Compare)), 0)
}

func (l *loop) shutDown() {
	defer close(l.done)
	l.jobs.close()
	l.menu.stopLookup()
	if !l.tty.inBackground() {
		if l.fields.liner != nil {
			l.fields.liner.close()
		}
		l.releaseTerminal()
	}
	if l.dismissGuard != nil {
		l.dismissGuard()
	}
	signal.Stop(l.signals)
	close(l.signals)
	close(l.events.in)
}
