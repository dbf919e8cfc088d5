package editor

import (
	"strings"
	"time"
)

// letterGap is longer than the time between two letters of a word.
const letterGap = 400 * time.Millisecond

// unseenFor is how long the choices may have been there without being seen by someone who starts a message.
const unseenFor = 2 * time.Second

// heldKey is a choice's key that answers unless it turns out to start a word, as the p of "please" does.
type heldKey struct {
	typed string
	index int
	due   time.Time
}

// mayStartWord reports whether a choice's key is held. A refusal does no harm, and the
// first choice, which is the usual one, waits only if it is likely to be meant for a message.
func (l *loop) mayStartWord(index int) bool {
	c := l.question.chooser
	choice := c.Choices[index]
	if choice.TakesText || choice.Key == "n" {
		return false
	}
	return index > 0 || choice.Risky || len(l.draft.text) > 0 || time.Since(c.openedAt) < unseenFor
}

func (l *loop) held() *heldKey {
	if l.question == nil || l.question.chooser == nil {
		return nil
	}
	return l.question.chooser.held
}

func (l *loop) pressAfterHeld(k key) {
	c := l.question.chooser
	held := c.held
	switch {
	case k.code == keyEnter, k.code == keyNewline:
		l.choose(held.index, "")
	case k.code == keyText && c.spells(held.index, held.typed+k.text):
		held.typed, held.due = held.typed+k.text, time.Now().Add(letterGap)
	default:
		c.held = nil
		l.typeOn(key{code: keyText, text: held.typed})
		l.compose(k)
	}
}

// spells reports whether text is the start of a choice's word, such as "yes" or "all".
func (c *chooser) spells(index int, text string) bool {
	word := c.Choices[index].Key
	if word == "y" {
		word = "yes"
	}
	return strings.HasPrefix(word, strings.ToLower(text))
}

// settleHeld lets a key answer once no other has followed it.
func (l *loop) settleHeld() {
	held := l.held()
	if _, decoding := l.decoder.due(); held == nil || decoding || time.Now().Before(held.due) {
		return
	}
	if !waitReadable(0, l.tty.inFd) {
		l.chooseByKey(held.index, held.typed, "")
		l.dirty = true
	}
}
