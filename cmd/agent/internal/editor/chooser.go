package editor

import (
	"slices"
	"strings"
	"time"
)

// chooser is the state of a decision.
type chooser struct {
	Decision
	// The body is either in bodyRows, or has been printed and takes printedRows with all that followed it.
	bodyRows    []string
	wrappedFor  size
	printed     bool
	printedRows int

	// items are the rows of the list. Each holds the indexes of a choice and of its wider forms.
	items    [][]int
	selected int // or noItem
	widened  int // how often Tab was pressed
	// explaining is set while the line for the selected choice's text is open.
	explaining bool
	// hadDraft is set if a message was being written when the question came.
	hadDraft bool
	openedAt time.Time
	held     *heldKey
}

// noItem is selected while Enter may be meant for a message.
const noItem = -1

func newChooser(decision Decision) *chooser {
	c := &chooser{Decision: decision}
	for i, choice := range decision.Choices {
		at := slices.IndexFunc(c.items, func(item []int) bool {
			return decision.Choices[item[0]].Key == strings.TrimRight(choice.Key, "*")
		})
		if at < 0 {
			c.items = append(c.items, []int{i})
		} else {
			c.items[at] = append(c.items[at], i)
		}
	}
	c.preselect(false)
	return c
}

// preselect sets what Enter alone takes. Whoever rereads a message before sending it has paused, too.
func (c *chooser) preselect(hasDraft bool) {
	c.selected = max(slices.IndexFunc(c.items, func(item []int) bool { return !c.Choices[item[0]].Risky }), 0)
	if hasDraft {
		c.selected = noItem
	}
}

func (c *chooser) itemOf(index int) int {
	return slices.IndexFunc(c.items, func(item []int) bool { return slices.Contains(item, index) })
}

func (c *chooser) keys() (keys []string) {
	for _, choice := range c.Choices {
		keys = append(keys, choice.Key)
	}
	return keys
}

// index is the choice that an item stands for after so many more Tabs.
func (c *chooser) index(item, tabs int) int {
	forms := c.items[item]
	return forms[(c.widened+tabs)%len(forms)]
}

// shortcut is the key that takes an item: its first letter, unless that is another's too.
func (c *chooser) shortcut(item int) string {
	key := c.Choices[c.items[item][0]].Key
	for other, forms := range c.items {
		if other != item && c.Choices[forms[0]].Key[0] == key[0] {
			return key
		}
	}
	return key[:1]
}

func (l *loop) pressInChooser(k key) {
	c := l.question.chooser
	if c.held != nil {
		l.pressAfterHeld(k)
		return
	}
	switch k.code {
	case keyUp, keyShiftTab:
		c.selected = (max(c.selected, 0) + len(c.items) - 1) % len(c.items)
	case keyDown:
		c.selected = (c.selected + 1) % len(c.items)
	case keyTab:
		c.widened++
	case keyEnter, keyNewline:
		if c.selected != noItem {
			l.choose(c.index(c.selected, 0), "")
		}
	case keyText:
		l.typeInChooser(k)
	case keyPaste:
		l.typeOn(k)
	}
}

func (l *loop) typeInChooser(k key) {
	c := l.question.chooser
	index, text, ok := c.match(k.text)
	for item := range c.items {
		rest, found := strings.CutPrefix(k.text, c.shortcut(item))
		takesText := c.Choices[c.index(item, 0)].TakesText
		if strings.EqualFold(k.text, c.shortcut(item)) {
			index, text, ok = c.index(item, 0), "", true
		} else if found && takesText && !ok {
			index, text, ok = c.index(item, 0), rest, true
		}
	}
	switch {
	case !ok:
		l.typeOn(k)
	case l.mayStartWord(index):
		c.selected, c.held = c.itemOf(index), &heldKey{typed: k.text, index: index, due: time.Now().Add(letterGap)}
	default:
		l.chooseByKey(index, k.text, text)
	}
}

func (l *loop) chooseByKey(index int, typed, text string) {
	c := l.question.chooser
	l.choose(index, text)
	if l.question == nil {
		l.keyed = keyedAnswer{at: time.Now(), chooser: c, key: typed}
	}
}

// typeOn gives the draft what is no answer. The choices wait for the next pause,
// so that no later letter of a sentence is taken for one.
func (l *loop) typeOn(k key) {
	l.question, l.nextQuestion = nil, l.question
	l.compose(k)
}

// choose answers, or first opens the line for a choice's text.
func (l *loop) choose(index int, text string) {
	q, c := l.question, l.question.chooser
	if !c.Choices[index].TakesText {
		l.answer(answer{index: index}, []rune(c.Choices[index].Label))
		return
	}
	c.selected = c.itemOf(index)
	c.explaining, q.field = true, fieldOf(oneLine(text))
}

func (l *loop) pressInExplanation(k key) {
	q, c := l.question, l.question.chooser
	switch {
	case k.code == keyEscape, k.code == keyBackspace && len(q.field.text) == 0:
		c.explaining = false
	case k.code == keyEnter, k.code == keyNewline:
		index := c.index(c.selected, 0)
		text, shown := strings.TrimSpace(l.folds.expand(q.field.text)), c.Choices[index].Short()
		if c.isBareAnswer(c.Choices[index].Key + text) { // the rest of a "no"
			text = ""
		}
		if text != "" {
			shown += ": " + oneLine(text)
		}
		l.answer(answer{index: index, text: text}, []rune(shown))
	default:
		l.fields.editLine(&q.field, k)
	}
}

// enterWindow is how long after a key has answered an Enter is taken to belong to it.
const enterWindow = 2 * time.Second

// keyedAnswer is a question that one key has just answered.
type keyedAnswer struct {
	at      time.Time
	chooser *chooser // nil if an earlier editor asked it
	// after is the text that has been typed since the key.
	key, after string
}

// endsAnswer reports whether k is the Enter of a "y" or a "yes", which would otherwise send
// the draft or answer the next question. It takes the "es" out of the draft again.
func (l *loop) endsAnswer(k key) bool {
	last := l.keyed
	l.keyed = keyedAnswer{}
	switch {
	case time.Since(last.at) > enterWindow:
		return false
	case k.code == keyText && last.chooser != nil:
		last.after += k.text
		l.keyed = last
		return false
	case k.code != keyEnter:
		return false
	case last.after == "":
		return true
	}
	d := &l.draft
	if !last.chooser.isBareAnswer(last.key+last.after) || !strings.HasSuffix(string(d.text[:d.cursor]), last.after) {
		return false
	}
	d.replace(d.cursor-len([]rune(last.after)), d.cursor, "")
	return true
}
