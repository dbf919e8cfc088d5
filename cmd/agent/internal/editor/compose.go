package editor

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// composer is the state of the message that is being written.
type composer struct {
	fields   fieldEditor
	folds    folds
	draft    field
	history  history
	search   *search
	menu     menu
	bindings map[string]binding
	undo     undoStack
	pasted   []string
	sent     []string // in this run
	column   int      // where a run of Up and Down began, or 0
	// interrupted is set while nothing has been typed since the last Interrupt.
	interrupted bool
	// offered is set while the draft is just what Offer put there.
	offered bool
}

func (l *loop) compose(k key) {
	if k.code == keyDetails {
		l.typedAt = time.Time{} // the list is asked for, so it need not wait for a pause
		l.events.emit(Event{Kind: Details})
		return
	}
	l.settleOffer(k)
	if k.code != keyUp && k.code != keyDown {
		l.column = 0
	}
	bound, isBound := l.bindings[k.code]
	if !bound.notTyping {
		l.typedAt = time.Now()
		if l.interrupted || len(l.draft.text) == 0 {
			l.interrupted = false
			l.events.emit(Event{Kind: Typing})
		}
	}
	if l.search != nil && l.pressInSearch(k, l.busy) {
		return
	}
	l.undo.note(l.draft, k)
	defer l.refreshMenu()
	if (l.menu.isOpen() || l.menu.Note != "" && k.code == keyEscape) && l.pressInMenu(k) {
		return
	}
	switch k.code {
	case keyText, keyBackspace:
		l.menu.wanted = true
	case keyTab:
	default:
		l.menu.close()
	}
	if isBound {
		bound.press(l)
	} else {
		l.editDraft(k)
	}
}

// editDraft takes a key that has no binding. A terminal without brackets for pastes types a dropped file.
func (l *loop) editDraft(k key) {
	before := l.beforeCursor()
	wantsPath := isCommand(before) || strings.HasSuffix(before, "@")
	if len(k.text) > 1 && l.opts.Dropped != nil && !l.tty.plain && !wantsPath {
		if files := l.opts.Dropped(k.text); files != "" {
			l.insertWord(files)
			return
		}
	}
	if k.code == keyPaste || len(k.text) > foldPasteBytes {
		l.pasted = append(l.pasted, clean(k.text))
	}
	l.fields.edit(&l.draft, k)
}

// noteRecalled counts a message from elsewhere as pasted, since it is not known which parts of it were.
func (c *composer) noteRecalled(message string) {
	if !slices.Contains(c.sent, message) {
		c.pasted = append(c.pasted, clean(message))
	}
}

func (l *loop) insertWord(word string) {
	if d := l.draft; d.cursor > 0 && !unicode.IsSpace(d.text[d.cursor-1]) {
		word = " " + word
	}
	l.draft.insert(clean(word))
}

func (l *loop) enter() {
	d := &l.draft
	before := rune(0)
	if d.cursor > 0 {
		before = d.text[d.cursor-1]
	}
	switch {
	case before == '\\':
		d.replace(d.cursor-1, d.cursor, "\n")
	case !l.opts.DoubleEnter, len(d.text) == 0, isCommand(l.folds.expand(d.text)):
		l.send()
	case before == '\n' && d.cursor == len(d.text):
		d.replace(d.cursor-1, d.cursor, "")
		l.send()
	default:
		d.insert("\n")
	}
}

// isCommand tells "/help" and "!ls" from "/etc/hosts is wrong".
func isCommand(message string) bool {
	word, _, _ := strings.Cut(message, " ")
	return !strings.Contains(message, "\n") && (strings.HasPrefix(word, "!") || strings.LastIndexByte(word, '/') == 0)
}

func (l *loop) send() {
	message := l.folds.expand(l.draft.text)
	if c := l.decision(); c != nil && c.isBareAnswer(message) {
		// The model could take it for consent.
		l.print("! that came before the choices, so it is no answer, and was not sent")
	} else if strings.TrimSpace(message) != "" {
		echoed := l.echoMessage([]rune(strings.TrimRight(string(l.draft.text), "\n")))
		l.history.add(message)
		l.sent = append(l.sent, message)
		l.undo = undoStack{}
		l.events.emit(Event{Kind: Submit, Text: message, Echoed: echoed, Pasted: slices.Clip(l.pasted)})
		if !l.busy {
			// A user who starts a turn expects its questions, so they need not wait for a pause in typing.
			l.typedAt = time.Time{}
		}
	}
	l.clearDraft()
}

// echoMessage keeps a sent message in the scrollback, unless that is left to whoever is busy.
func (l *loop) echoMessage(text []rune) (echoed bool) {
	switch {
	case l.tty.plain || l.opts.Echo == nil:
		l.echo(l.opts.Prompt, text)
	case l.busy:
		return false
	default:
		l.printMessage(text)
	}
	return true
}

func (l *loop) printMessage(text []rune) {
	if l.opts.Echo == nil {
		l.print(l.painter().transcript(l.opts.Prompt, text) + "\n")
		return
	}
	shown := l.folds.replace(text, func(f fold) string { return f.label })
	l.print(l.opts.Echo(l.opts.Prompt, strings.ReplaceAll(shown, "\t", tabSpaces)) + "\n")
}

// echo keeps a finished input in the scrollback.
func (l *loop) echo(prompt string, text []rune) {
	if l.tty.plain {
		l.plainEcho(prompt, text)
	} else {
		l.print(l.painter().transcript(prompt, text) + "\n")
	}
}

func (c *composer) clearDraft() {
	c.draft = field{}
	c.menu.close()
	c.history.rewind()
}

func (l *loop) prependDraft(text string) {
	if text == "" {
		return
	}
	text = l.folds.message(text)
	if len(l.draft.text) > 0 && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	l.menu.close()
	cursor := l.draft.cursor
	l.draft.replace(0, 0, text)
	l.draft.cursor += cursor
	l.lines.stale = true
}

// moveRow moves through the rows of text, which is the wrapped draft, and past them into the history.
func (c *composer) moveRow(text layout, down int) {
	from := text.positions[c.draft.cursor]
	if c.column == 0 {
		c.column = from.col
	}
	if index, found := text.nearest(position{from.row + down, c.column}); found {
		c.draft.cursor = index
	} else {
		c.recall(c.history.at + down)
		c.column = 0
	}
}

func (l *loop) editOutside() {
	if l.opts.Edit == nil {
		return
	}
	draft := l.draft
	text := l.folds.expand(draft.text)
	started := l.handOver(func() {
		edited, err := l.opts.Edit(text)
		l.jobs.post(func() {
			if err != nil {
				l.print("The editor failed, so the message is as it was: " + oneLine(err.Error()))
			} else {
				draft = fieldOf(l.folds.message(strings.TrimRight(edited, "\r\n")))
			}
			meanwhile := l.folds.expand(l.draft.text)
			l.draft = draft
			l.prependDraft(meanwhile)
		})
	})
	if started {
		l.draft = field{}
	}
}
