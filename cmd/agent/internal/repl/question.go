package repl

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/editor"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
)

// Ask implements frontend.UI.
func (t *Terminal) Ask(ctx context.Context, question event.Question) (event.Answer, error) {
	return withEditor(ctx, t, func(e *editor.Editor) (event.Answer, error) {
		decision := decisionOf(t.style(), question)
		t.update(func(v *view, style render.Style) string {
			before := v.head(style, question.Parent)
			if before == "" && !v.afterBlank {
				decision.Body = "\n" + decision.Body
			}
			return before
		})
		t.onQuestion(question.Title)
		// Asking again needs only the choices.
		for ; ; decision.Body = "" {
			answer, err := e.Decide(ctx, decision)
			if err != nil {
				return event.Answer{}, err
			}
			t.set(func(v *view) {
				t.answeredAt = time.Now()
				if answer.Kept {
					v.shownDiff = question.Body
				}
			})
			if answer.Edits {
				e.Suspend(func() { answer.Text, err = t.editExternally(question.Body) })
			}
			if err == nil {
				return event.Answer{Key: answer.Key, Text: answer.Text}, nil
			}
			t.Print(err.Error())
		}
	})
}

func decisionOf(style render.Style, question event.Question) editor.Decision {
	title := strings.ReplaceAll(render.Exact(cmp.Or(question.Heading, question.Title)), "\n", "↵")
	choices := slices.Clone(question.Choices)
	for i, choice := range choices {
		choices[i].Label, choices[i].Scope = render.Exact(choice.Label), render.Exact(choice.Scope)
	}
	return editor.Decision{
		Title:   title,
		Body:    describe(style, title, question),
		Keep:    question.Format == event.Markdown, // a plan is read again as it is carried out
		Choices: choices,
		Grants:  !question.GrantsNothing,
	}
}

func describe(style render.Style, title string, question event.Question) string {
	lines := []string{style.Bold(title)}
	switch {
	case question.Body == "":
	case question.Format == event.Diff:
		lines = append(lines, style.DiffUnder(question.Title, render.OddSpaces(question.Body)))
	case question.Format == event.Markdown:
		lines = append(lines, "", style.Markdown(question.Body), "")
	default:
		lines = append(lines, quote(style, render.Exact(question.Body))...)
	}
	if question.Reason != "" {
		lines = append(lines, style.Dim(style.Wrap("Why: "+render.Exact(question.Reason), transcript.Indent)))
	}
	return strings.Join(lines, "\n") + "\n"
}

// quote puts a bar before each line, so that none can pass for one of the
// question's own, and folds the blank ones that could push the start out of sight.
func quote(style render.Style, text string) []string {
	const maxBlank = 2
	var rows []string
	for lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n"); len(lines) > 0; {
		blank := 0
		for blank < len(lines) && strings.TrimSpace(lines[blank]) == "" {
			blank++
		}
		if blank > maxBlank {
			rows, lines = append(rows, style.Yellow("┆ ")+style.Dim(fmt.Sprintf("%d blank lines", blank))), lines[blank:]
		} else {
			rows, lines = append(rows, style.Yellow("│ ")+lines[0]), lines[1:]
		}
	}
	return rows
}
