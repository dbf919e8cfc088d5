package editor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	pickerRows      = 10
	plainPickerRows = 40
)

// Action is something to do with a picker's item. The one with no key is that of Enter.
type Action struct{ Key, Label string }

// Pick is Ask for one of the items, and returns its index. Typing keeps the
// items that hold every typed word. Plain mode shows a numbered list.
func (e *Editor) Pick(ctx context.Context, title string, items []string) (int, error) {
	index, _, err := e.PickAction(ctx, title, items, nil)
	return index, err
}

// PickAction is Pick in which a letter takes an action on the selected item, and does not filter.
// It returns that action's key too.
func (e *Editor) PickAction(ctx context.Context, title string, items []string, actions []Action) (int, string, error) {
	if len(items) == 0 {
		return 0, "", errors.New("there is nothing to pick from")
	}
	prompt := strings.TrimRight(oneLine(title), ": ")
	if !strings.HasSuffix(prompt, "?") {
		prompt += ":"
	}
	list := newPicker(items)
	list.actions = actions
	a := e.ask(ctx, &question{prompt: prompt + " ", picker: list})
	return a.index, a.key, a.err
}

type picker struct {
	items, lowered []string
	matches        []int // indexes of items
	selected, top  int   // indexes of matches
	actions        []Action
}

func (p *picker) hasAction(key string) bool {
	return key == "" || slices.ContainsFunc(p.actions, func(action Action) bool { return action.Key == key })
}

// help names the keys, in as many rows as the width calls for.
func (p *picker) help(width int) (rows []string) {
	for _, action := range p.actions {
		item := cmp.Or(action.Key, "Enter") + ": " + action.Label
		if last := len(rows) - 1; last >= 0 && runewidth.StringWidth(rows[last]+" · "+item) < width {
			rows[last] += " · " + item
		} else {
			rows = append(rows, item)
		}
	}
	return rows
}

func newPicker(items []string) *picker {
	p := &picker{items: make([]string, len(items)), lowered: make([]string, len(items))}
	for i, item := range items {
		p.items[i] = oneLine(item)
		p.lowered[i] = strings.ToLower(p.items[i])
	}
	p.filter("")
	return p
}

func (p *picker) filter(query string) {
	query = strings.ToLower(strings.TrimSpace(query))
	words := strings.Fields(query)
	p.matches, p.selected, p.top = p.matches[:0], 0, 0
	for i, item := range p.lowered {
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(item, word) }) {
			continue
		}
		// An item whose first column is typed out in full is the one meant, even if others hold it too.
		if first, _, _ := strings.Cut(item, "  "); first == query {
			p.selected = len(p.matches)
		}
		p.matches = append(p.matches, i)
	}
}

func (p *picker) move(down int) {
	if count := len(p.matches); count > 0 {
		p.selected = (p.selected + down + count) % count
	}
}

func (l *loop) pressInPicker(k key) {
	q, p := l.question, l.question.picker
	switch k.code {
	case keyEnter, keyNewline:
		if l.tty.plain {
			l.enterInPlainPicker()
		} else if len(p.matches) > 0 {
			l.pick(p.matches[p.selected], "")
		}
	case keyUp, keyShiftTab:
		p.move(-1)
	case keyDown, keyTab:
		p.move(+1)
	case keyPageUp:
		p.move(-min(pickerRows, p.selected))
	case keyPageDown:
		p.move(min(pickerRows, len(p.matches)-1-p.selected))
	default:
		if p.actions != nil && !l.tty.plain {
			if k.code == keyText && p.hasAction(k.text) {
				l.pick(p.matches[p.selected], k.text)
			}
			return
		}
		before := q.field.text
		l.fields.editLine(&q.field, k)
		if !slices.Equal(before, q.field.text) {
			p.filter(l.folds.expand(q.field.text))
		}
	}
}

func (l *loop) pick(index int, key string) {
	// The padding that lined an item up with the others means nothing on its own.
	var columns []string
	for column := range strings.SplitSeq(l.question.picker.items[index], "  ") {
		column = strings.TrimSpace(column)
		if column != "" {
			columns = append(columns, column)
		}
	}
	l.answer(answer{index: index, key: key}, []rune(strings.Join(columns, " · ")))
}

func (p painter) pickerView(q *question, height int) view {
	list := q.picker
	v := p.fieldView(q.prompt, &q.field, max(height/2, 1))
	room := height - len(v.rows)
	keys := list.help(p.size.cols)
	shown := min(len(list.matches), pickerRows, room, max(room-max(len(keys), 1), 1))
	list.top = min(max(list.top, list.selected-shown+1), list.selected, len(list.matches)-shown)
	for i := list.top; i < list.top+shown; i++ {
		item := shorten(list.items[list.matches[i]], p.size.cols-3)
		if i == list.selected {
			v.rows = append(v.rows, p.colors.paint(styleSelected, "> "+item))
		} else {
			v.rows = append(v.rows, "  "+item)
		}
	}
	for _, row := range keys[:min(len(keys), room-shown)] {
		v.rows = append(v.rows, p.colors.paint(styleFaint, row))
	}
	if shown < room && keys == nil {
		footer := "  nothing matches"
		if len(list.matches) > 0 {
			footer = fmt.Sprintf("  %d/%d", list.selected+1, len(list.matches))
		}
		help := footer + " · type to filter · Enter picks · Esc cancels"
		if len(list.matches) > 0 && len(help) <= p.size.cols {
			footer = help
		}
		v.rows = append(v.rows, p.colors.paint(styleFaint, footer))
	}
	return v
}

// list is the numbered list of plain mode. An item keeps its number however the
// list is narrowed.
func (p *picker) list() string {
	if len(p.matches) == 0 {
		return "Nothing matches.\n"
	}
	var out strings.Builder
	for _, index := range p.matches[:min(len(p.matches), plainPickerRows)] {
		fmt.Fprintf(&out, "%3d. %s\n", index+1, p.items[index])
	}
	if more := len(p.matches) - plainPickerRows; more > 0 {
		fmt.Fprintf(&out, "and %d more\n", more)
	}
	for _, action := range p.actions {
		fmt.Fprintf(&out, "%s: %s\n", strings.TrimSpace("NUMBER "+action.Key), action.Label)
	}
	return out.String() + "Type a number, or words to narrow the list.\n"
}

func (l *loop) enterInPlainPicker() {
	q, p := l.question, l.question.picker
	typed := strings.TrimSpace(l.folds.expand(q.field.text))
	digits, key, _ := strings.Cut(typed, " ")
	number, err := strconv.Atoi(digits)
	if err == nil && number >= 1 && number <= len(p.items) && p.hasAction(key) {
		l.pick(number-1, key)
		return
	}
	l.echo(q.prompt, q.field.text)
	l.print(p.list())
	q.field = field{}
	p.filter("")
}
