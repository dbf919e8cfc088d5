package editor

import (
	"context"
	"fmt"
	"time"
)

// reactionTime is about the least in which a person can act on what they see.
const reactionTime = 300 * time.Millisecond

// Decision is a question in two stages. The body shows at once; the choices show
// together with the prompt, so whoever sees them can answer, and nobody sooner.
type Decision struct {
	// Body and Choices are text for the scrollback, as Show takes it.
	Body, Choices string
	// Grants is set if an answer may grant something. The choices then wait until the user can have seen the body.
	Grants bool
}

// Decide is Ask for a decision.
func (e *Editor) Decide(ctx context.Context, decision Decision, prompt string) (string, error) {
	a := e.ask(ctx, &question{Decision: decision, prompt: clean(prompt)})
	return a.text, a.err
}

// announced reports whether a waiting question is a decision whose body is already shown. q may be nil.
func (q *question) announced() bool { return q != nil && q.Body != "" }

// due is when the question may open.
func (q *question) due(typedAt, answeredAt time.Time) time.Time {
	due := typedAt.Add(typingPause)
	if q.Grants {
		// An answer counts as typing, so that one typed twice does not answer the next question too.
		for _, other := range []time.Time{q.shownAt.Add(reactionTime), answeredAt.Add(typingPause)} {
			if other.After(due) {
				due = other
			}
		}
	}
	return due
}

// printChoices prints the choices, with a warning if they and the prompt push the body's start off the screen.
func (l *loop) printChoices(q *question) {
	above := q.rows + rowsOf(q.Choices, l.size.cols) + 1 - l.size.rows
	if above > 0 && q.Body != "" && l.tty.outIsTerminal {
		l.print(l.colors.paint(stylePrompt, fmt.Sprintf("↑ %d more rows above: scroll up first", above+1)))
	}
	l.print(q.Choices)
}
