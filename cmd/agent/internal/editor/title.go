package editor

// A terminal that knows these keeps a stack of titles.
const (
	saveTitle    = "\x1b[22;2t"
	restoreTitle = "\x1b[23;2t"
	// noTitle makes most of the others go back to their own.
	noTitle = "\x1b]2;\x1b\\"
)

// SetTitle names the window for as long as the editor has the terminal.
func (e *Editor) SetTitle(title string) {
	l := e.loop
	l.jobs.post(func() {
		l.tty.title = oneLine(title)
		if !l.away {
			l.tty.showTitle()
		}
	})
}

// Send writes a sequence that draws nothing, unless another program has the terminal.
func (e *Editor) Send(sequence string) {
	l := e.loop
	l.jobs.post(func() {
		if !l.away && !l.tty.plain {
			l.tty.write(sequence)
		}
	})
}

func (t *tty) showTitle() {
	if t.plain || t.title == "" {
		return
	}
	if !t.titled.Swap(true) {
		t.write(saveTitle)
	}
	t.write("\x1b]2;" + t.title + "\x1b\\")
}

// titleOff returns what gives the window its title back, if it has one of ours.
func (t *tty) titleOff() string {
	if t.titled.Load() {
		return noTitle + restoreTitle
	}
	return ""
}
