package editor

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

const maxMenuRows = 8

// Completions are what the word before the cursor could become.
type Completions struct {
	// Start is the byte offset of the word.
	Start int
	Items []Completion
	// Whole is set if the word needs no completing, so that Enter sends it as it is.
	Whole bool
	// Sends is set if Enter sends the message once it has completed the word.
	Sends bool
	// Note shows if there are no items.
	Note string
	// foreign is set for those of a Lookup, which count as pasted.
	foreign bool
}

// Completion is one row of the menu. Its text gets a space after it, unless it ends in a slash.
type Completion struct{ Text, Help string }

// menu lists completions below the draft. They are worked out beside the loop, so keys never wait for them.
type menu struct {
	// wanted is set while the user types a word, and not after they have moved or recalled a message.
	wanted, working bool
	Completions
	// before is the draft up to the cursor, as it was when they were worked out.
	before        string
	selected, top int
	moved         bool
	lookup        *runningLookup
}

func (m *menu) isOpen() bool { return m.wanted && len(m.Items) > 0 }

func (m *menu) close() {
	m.stopLookup()
	*m = menu{working: m.working}
}

func (m *menu) fill(before string, found Completions) {
	if found.Start < 0 || found.Start > len(before) {
		found = Completions{}
	}
	*m = menu{wanted: m.wanted, working: m.working, lookup: m.lookup, Completions: found, before: before}
}

// beforeCursor leaves folds as they are, since a word never reaches into one.
func (c *composer) beforeCursor() string { return string(c.draft.text[:c.draft.cursor]) }

// refreshMenu starts to work the menu out if it is behind the draft, one search at a time.
func (l *loop) refreshMenu() {
	m, before := &l.menu, l.beforeCursor()
	if !m.wanted || l.tty.plain || l.lookUp() || m.working || m.before == before || l.opts.Complete == nil {
		return
	}
	m.working = true
	l.beside(func() {
		found := l.opts.Complete(before)
		l.jobs.post(func() {
			m.working = false
			if m.wanted && m.before != l.beforeCursor() {
				m.fill(before, found)
			}
			l.drawnAt = time.Time{} // no waiting for the next frame
			l.refreshMenu()
		})
	})
}

// beside does work on a goroutine of its own.
func (l *loop) beside(work func()) {
	go func() {
		defer func() {
			if value := recover(); value != nil {
				l.jobs.post(func() { panic(value) }) // the loop restores the terminal
			}
		}()
		work()
	}()
}

// catchUpMenu is refreshMenu for a key that needs the result. It reports whether that is there.
func (l *loop) catchUpMenu() bool {
	m, before := &l.menu, l.beforeCursor()
	switch {
	case m.before == before:
	case l.lookUp():
		m.wanted, m.lookup.tabbed = true, before
		return false
	case l.opts.Complete != nil:
		m.fill(before, l.opts.Complete(before))
	}
	return true
}

// pressInMenu reports whether the open menu has used the key up.
func (l *loop) pressInMenu(k key) bool {
	m := &l.menu
	switch k.code {
	case keyUp:
		m.selected, m.moved = (m.selected+len(m.Items)-1)%len(m.Items), true
	case keyDown:
		m.selected, m.moved = (m.selected+1)%len(m.Items), true
	case keyEscape:
		m.close()
	case keyEnter:
		// Enter takes only what the user has had before their eyes.
		if m.before != l.beforeCursor() || m.Whole && !m.moved {
			return false
		}
		sends := m.Sends
		l.complete()
		return !sends
	default:
		return false
	}
	return true
}

// complete puts the selected completion in the place of its word.
func (l *loop) complete() {
	m, d := &l.menu, &l.draft
	if !l.catchUpMenu() || len(m.Items) == 0 {
		return
	}
	text, end := oneLine(m.Items[m.selected].Text), d.cursor
	if m.foreign {
		l.pasted = append(l.pasted, text)
	}
	isFolder := strings.HasSuffix(text, "/")
	if !isFolder {
		text += " "
		if end < len(d.text) && d.text[end] == ' ' {
			end++
		}
	}
	d.replace(utf8.RuneCountInString(m.before[:m.Start]), end, text)
	m.close()
	m.wanted = isFolder
}

func (p painter) menuRows(m *menu, height int) (rows []string) {
	const indent = "   "
	room := p.size.cols - len(indent) - 3
	switch {
	case height == 0, !m.wanted, len(m.Items) == 0 && m.Note == "":
		return nil
	case len(m.Items) == 0:
		return []string{p.colors.paint(styleFaint, indent+"  "+shorten(oneLine(m.Note), room))}
	}
	shown := min(len(m.Items), maxMenuRows, max(height-1, 1))
	m.top = min(max(m.top, m.selected-shown+1), m.selected, len(m.Items)-shown)
	items, width := m.Items[m.top:m.top+shown], 0
	for _, item := range items {
		width = max(width, runewidth.StringWidth(item.Text)+2)
	}
	for i, item := range items {
		mark, style := "  ", ""
		if m.top+i == m.selected {
			mark, style = "> ", styleSelected
		}
		name := shortenLeft(oneLine(strings.TrimPrefix(item.Text, "@")), room)
		row := indent + p.colors.paint(style, mark+name)
		if item.Help != "" && width < room {
			gap := strings.Repeat(" ", max(width-runewidth.StringWidth(name), 1))
			row += gap + p.colors.paint(styleFaint, shorten(oneLine(item.Help), room-width))
		}
		rows = append(rows, row)
	}
	if below := len(m.Items) - m.top - shown; below > 0 && shown < height {
		rows = append(rows, p.colors.paint(styleFaint, fmt.Sprintf("%s  and %d more", indent, below)))
	}
	return rows
}
