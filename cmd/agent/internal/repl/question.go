package repl

import (
	"context"
	"fmt"
	"strings"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/editor"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
)

// Ask implements frontend.UI.
func (t *Terminal) Ask(ctx context.Context, question event.Question) (event.Answer, error) {
	var keys []string
	for _, choice := range question.Choices {
		keys = append(keys, choice.Key)
	}
	return withEditor(t, func(e *editor.Editor) (event.Answer, error) {
		t.update(func(v *view, style render.Style) string {
			heading := v.head(style, question.Parent)
			if heading != "" {
				heading = v.gap() + heading
			}
			v.shownDiff, v.choices, v.afterText = question.Body, question.Choices, true
			return heading
		})
		t.onQuestion(question.Title)
		style := t.style()
		decision := editor.Decision{
			Body:    describe(style, question),
			Choices: listChoices(style, question.Choices),
			Grants:  !question.GrantsNothing,
		}
		// Asking again needs nothing but the prompt.
		for ; ; decision = (editor.Decision{}) {
			line, err := e.Decide(ctx, decision, "["+strings.Join(keys, "/")+"] ")
			if err != nil {
				return event.Answer{}, err
			}
			choice, text, understood := match(question.Choices, line)
			if choice.Edits {
				e.Suspend(func() { text, err = t.editExternally(question.Body) })
			}
			switch {
			case err != nil:
				t.Print(err.Error())
			case !understood:
				t.Print("Answer with one of " + strings.Join(keys, ", ") + ", then Enter. Esc stops.")
			default:
				return event.Answer{Key: choice.Key, Text: text}, nil
			}
		}
	})
}

// isEarlyAnswer reports whether a message is only an answer to a question that was
// not yet open. The model could take it for consent.
func (t *Terminal) isEarlyAnswer(message string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, text, understood := match(t.view.choices, message)
	return understood && text == ""
}

// match is strict about a choice that takes no text, so that a sentence such
// as "a test would help" grants nothing.
func match(choices []event.Choice, line string) (choice event.Choice, text string, ok bool) {
	word, text, _ := strings.Cut(strings.TrimSpace(line), " ")
	word = strings.ToLower(strings.TrimRight(word, ",.:"))
	if word == "yes" || word == "no" {
		word = word[:1]
	}
	for _, choice := range choices {
		if choice.Key == word && (text == "" || choice.TakesText) {
			return choice, strings.TrimSpace(text), true
		}
	}
	return event.Choice{}, "", false
}

func describe(style render.Style, question event.Question) string {
	title := style.Hang("? ", strings.ReplaceAll(render.Exact(question.Title), "\n", "↵"))
	lines := []string{"", style.Yellow("? ") + style.Bold(strings.TrimPrefix(title, "? "))}
	switch {
	case question.Body == "":
	case question.Format == event.Diff:
		lines = append(lines, style.Diff(render.OddSpaces(withoutName(question.Body, question.Title)), 0))
	case question.Format == event.Markdown:
		lines = append(lines, "", style.Markdown(question.Body))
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

func listChoices(style render.Style, choices []event.Choice) string {
	var text strings.Builder
	for _, choice := range choices {
		key := style.Cyan(fmt.Sprintf("%s%-3s", transcript.Indent, choice.Key))
		text.WriteString(style.Hang(key, render.Exact(choice.Label)) + "\n")
	}
	return text.String()
}
