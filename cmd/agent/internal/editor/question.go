package editor

import (
	"context"
	"errors"
	"time"
)

// ErrCancelled is the answer to a question that the user dismissed, or that
// has nobody left to answer it.
var ErrCancelled = errors.New("cancelled")

// typingPause ends a run of typing. A question does not appear before then, so
// a key is for the question exactly when it was pressed with that in sight.
const typingPause = 750 * time.Millisecond

// question takes the draft's place until it is answered.
type question struct {
	shownAt time.Time // when the terminal had taken a decision's body

	prompt  string
	secret  bool
	picker  *picker
	chooser *chooser
	field   field
	reply   chan answer
}

type answer struct {
	text  string
	index int
	key   string
	err   error
}

// Ask reads one line, which is not added to the history. The prompt is plain
// text, and may have several lines. While the user is typing, it appears only
// once they pause; until then keys go to the draft. Ctrl-C, Esc and Ctrl-D give
// ErrCancelled. Questions take turns.
func (e *Editor) Ask(ctx context.Context, prompt string) (string, error) {
	a := e.ask(ctx, &question{prompt: clean(prompt)})
	return a.text, a.err
}

// Secret is Ask for an answer that is never shown.
func (e *Editor) Secret(ctx context.Context, prompt string) (string, error) {
	a := e.ask(ctx, &question{prompt: clean(prompt), secret: true})
	return a.text, a.err
}

func (e *Editor) ask(ctx context.Context, q *question) answer {
	if err := ctx.Err(); err != nil {
		return answer{err: err}
	}
	select {
	case e.asking <- struct{}{}:
		defer func() { <-e.asking }()
	case <-ctx.Done():
		return answer{err: ctx.Err()}
	}
	l := e.loop
	q.reply = make(chan answer, 1)
	l.jobs.post(func() {
		l.nextQuestion = q
		if q.chooser != nil {
			q.chooser.hadDraft = len(l.draft.text) > 0
		}
	})
	select {
	case a := <-q.reply:
		return a
	case <-l.done:
		return answer{err: ErrCancelled}
	case <-ctx.Done():
		l.jobs.post(l.withdrawQuestion)
		return answer{err: ctx.Err()}
	}
}

func (l *loop) withdrawQuestion() {
	l.nextQuestion = nil
	if l.question != nil {
		l.answer(answer{err: ErrCancelled}, nil)
	}
}

func (l *loop) cancelNextQuestion() {
	l.nextQuestion.reply <- answer{err: ErrCancelled}
	l.nextQuestion = nil
}

func (l *loop) openQuestion() {
	q := l.nextQuestion
	if q == nil {
		return
	}
	if l.inputEnded {
		l.cancelNextQuestion()
		return
	}
	// Pending output is written first, so that keys pressed while a slow terminal shows it answer nothing.
	if l.output.Len() > 0 || q.shownAt.IsZero() {
		l.draw()
		if l.output.Len() > 0 {
			return
		}
	}
	if q.shownAt.IsZero() {
		q.shownAt = time.Now()
	}
	if _, decoding := l.decoder.due(); decoding || time.Now().Before(q.due(l.typedAt, l.answeredAt)) {
		return
	}
	if l.tty.plain {
		l.decoder.receive(l.tty.readUnfinished(), true)
	}
	if _, decoding := l.decoder.due(); decoding || len(l.decoder.keys) > 0 || waitReadable(0, l.tty.inFd) {
		return
	}
	l.question, l.nextQuestion = q, nil
	if c := q.chooser; c != nil {
		if !c.hadDraft && c.isBareAnswer(string(l.draft.text)) {
			l.clearDraft() // it came too early to count, and is no message either
		}
		c.preselect(len(l.draft.text) > 0)
		c.openedAt = time.Now()
	}
	if l.tty.plain {
		l.openPlainQuestion()
	}
	l.draw()
}

func (l *loop) pressInQuestion(k key) {
	q := l.question
	switch {
	case q.chooser != nil && q.chooser.explaining && k.code != keyInterrupt:
		l.pressInExplanation(k)
	case k.code == keyInterrupt, k.code == keyEscape, k.code == keyEOF:
		l.answer(answer{err: ErrCancelled}, nil)
	case q.chooser != nil && !l.tty.plain:
		l.pressInChooser(k)
	case q.picker != nil:
		l.pressInPicker(k)
	case k.code != keyEnter && k.code != keyNewline:
		if q.secret {
			editSecret(&q.field, k)
		} else {
			l.fields.editLine(&q.field, k)
		}
	case q.chooser != nil:
		l.enterInPlainDecision()
	case q.secret:
		l.answer(answer{text: string(q.field.text)}, nil)
	default:
		l.answer(answer{text: l.folds.expand(q.field.text)}, q.field.text)
	}
}

// editSecret edits without liner, whose kill ring would let Ctrl-Y paste the
// secret into a visible field.
func editSecret(f *field, k key) {
	switch k.code {
	case keyText, keyPaste:
		f.insert(oneLine(k.text))
	case keyBackspace:
		f.replace(max(f.cursor-1, 0), f.cursor, "")
	case keyKillToStart, keyKillWordLeft:
		*f = field{}
	}
}

// answer closes the question, and leaves it in the scrollback with what is shown.
func (l *loop) answer(a answer, shown []rune) {
	q := l.question
	if q.chooser != nil && !l.tty.plain {
		l.print(l.painter().answerLine(q.chooser.Title, string(shown)))
	} else {
		l.echo(q.prompt, shown)
	}
	l.question, l.answeredAt = nil, time.Now()
	if l.tty.plain {
		l.tty.hideSecret(l.question)
		l.lines.stale = true
	}
	q.reply <- a
}

func (p painter) questionView(q *question, height int) view {
	switch {
	case q.chooser != nil && q.chooser.explaining:
		return p.explanationView(q.chooser, &q.field, height)
	case q.chooser != nil:
		return p.choiceView(q.chooser, height)
	case q.picker != nil:
		return p.pickerView(q, height)
	case q.secret && len(q.field.text) > 0:
		return p.fieldView(q.prompt, new(fieldOf("[hidden]")), height)
	}
	return p.fieldView(q.prompt, &q.field, height)
}
