package editor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrc/agent/event"
)

// reactionTime is about the least in which a person can act on what they see.
const reactionTime = 300 * time.Millisecond

// Decision is a question in two stages. The body shows at once; whoever sees
// the choices can answer, and nobody sooner.
type Decision struct {
	// Title is plain text. With the answer, it is the line that stays in the scrollback.
	Title string
	// Body is all that shows above the choices, as Show takes it.
	Body string
	// Keep leaves the body in the scrollback. One that does not fit the screen stays in any case.
	Keep bool
	// Choices must have safe labels. A key with a star after it is the wider form of that choice.
	Choices []event.Choice
	// Grants is set if an answer may grant something. The choices then wait for a pause after the last answer too.
	Grants bool
}

// Decided is the answer to a Decision.
type Decided struct {
	event.Choice
	Text string
	// Kept is set if the body has stayed in the scrollback.
	Kept bool
}

// Decide is Ask for a decision, which takes one key. Plain mode reads the key and Enter.
func (e *Editor) Decide(ctx context.Context, decision Decision) (Decided, error) {
	c := newChooser(decision)
	a := e.ask(ctx, &question{chooser: c})
	if a.err != nil {
		return Decided{}, a.err
	}
	return Decided{Choice: decision.Choices[a.index], Text: a.text, Kept: c.printed}, nil
}

// announced reports whether a waiting question is a decision, whose body is already shown. q may be nil.
func (q *question) announced() bool { return q != nil && q.chooser != nil }

// due is when the question may open.
func (q *question) due(typedAt, answeredAt time.Time) time.Time {
	times := []time.Time{typedAt.Add(typingPause)}
	if c := q.chooser; c != nil {
		times = append(times, q.shownAt.Add(reactionTime))
		if c.Grants {
			// An answer counts as typing, so that one typed twice does not answer the next question too.
			times = append(times, answeredAt.Add(typingPause))
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// decision returns the one that is open or announced, if any.
func (l *loop) decision() *chooser {
	for _, q := range []*question{l.question, l.nextQuestion} {
		if q.announced() {
			return q.chooser
		}
	}
	return nil
}

// placeBody wraps a decision's body for the rows that are redrawn, or else prints it. No part of it is ever cut.
func (l *loop) placeBody() {
	c := l.decision()
	if c == nil || c.printed || c.wrappedFor == l.size {
		return
	}
	const spare = 2 // for a reason, or for the longer labels of wider grants
	room := l.size.rows - spare - len(l.painter().choiceView(c, l.size.rows).rows)
	if !c.Keep && !l.tty.plain && l.size.cols >= minColumns && rowsOf(c.Body, l.size.cols) <= room {
		c.bodyRows, c.wrappedFor = wrapRows(c.Body, l.size.cols), l.size
		if len(c.bodyRows) <= room {
			return
		}
	}
	c.bodyRows, c.printed = nil, true
	l.print(c.Body)
}

// aboveWarning is empty unless so many more rows push the start of a printed body off the screen.
func (l *loop) aboveWarning(c *chooser, rows int) string {
	above := c.printedRows + rows + 1 - l.size.rows
	if above <= 0 || !c.printed || !l.tty.outIsTerminal {
		return ""
	}
	return l.colors.paint(stylePrompt, fmt.Sprintf("↑ %d more rows above: scroll up first", above))
}

// match reads an answer that was typed out. It is strict about a choice that takes no text,
// so that a sentence such as "a test would help" grants nothing.
func (c *chooser) match(line string) (index int, text string, ok bool) {
	word, text, _ := strings.Cut(strings.TrimSpace(line), " ")
	word = strings.ToLower(strings.TrimRight(word, ",.:"))
	if word == "yes" || word == "no" {
		word = word[:1]
	}
	index = slices.IndexFunc(c.Choices, func(choice event.Choice) bool {
		return choice.Key == word && (text == "" || choice.TakesText)
	})
	return index, strings.TrimSpace(text), index >= 0
}

// isBareAnswer reports whether text is only an answer, perhaps a key that was pressed again and again.
func (c *chooser) isBareAnswer(text string) bool {
	if text != "" && strings.Trim(text, text[:1]) == "" {
		text = text[:1]
	}
	_, rest, ok := c.match(text)
	return ok && rest == ""
}

// openPlainDecision lists the choices, and returns the prompt for the answer.
func (l *loop) openPlainDecision(c *chooser) (prompt string) {
	var rows []string
	for _, choice := range c.Choices {
		row := fmt.Sprintf("  %-3s %s", choice.Key, choice.Label)
		if choice.TakesText {
			row += " (words may follow the " + choice.Key + ")"
		}
		rows = append(rows, row)
	}
	list := strings.Join(rows, "\n")
	l.print(l.aboveWarning(c, rowsOf(list, l.size.cols)+1))
	l.print(list)
	return "[" + strings.Join(c.keys(), "/") + "] "
}

func (l *loop) enterInPlainDecision() {
	q := l.question
	if index, text, ok := q.chooser.match(l.folds.expand(q.field.text)); ok {
		l.answer(answer{index: index, text: text}, q.field.text)
		return
	}
	l.echo(q.prompt, q.field.text)
	l.print("Answer with one of " + strings.Join(q.chooser.keys(), ", ") + ", then Enter. Ctrl-C stops.")
	q.field = field{}
}
