package host

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/ask"
)

// askUser puts the model's question to the user, with its choices by number.
func (w *Workspace) askUser(ctx context.Context, callID string, asked ask.Question) (ask.Answer, error) {
	title := text.OneLine(asked.Question)
	question := event.Question{
		Title:         title,
		Call:          &event.AskingCall{Call: event.Call{ID: callID, Name: tools.AskTool, Subject: title}},
		GrantsNothing: true,
	}
	// A title is neither wrapped nor formatted.
	if width := w.User.Width(); width > 0 && frontend.Clip(title, width) != strings.TrimSpace(asked.Question) {
		question.Heading, question.Body, question.Format = "A question for you", asked.Question, event.Markdown
	}
	for i, choice := range asked.Choices {
		question.Choices = append(question.Choices, event.Choice{Key: strconv.Itoa(i + 1), Label: text.OneLine(choice)})
	}
	ownWords := event.Choice{Key: "n", Label: "None of these, and say what", TakesText: true}
	question.Choices = append(question.Choices, ownWords)
	answer, err := w.User.Ask(ctx, question)
	switch {
	case errors.Is(err, event.ErrNobody):
		return ask.Answer{}, ask.ErrNobody
	case err != nil:
		return ask.Answer{}, errors.New("the user did not answer")
	}
	for i, choice := range asked.Choices {
		if question.Choices[i].Key == answer.Key {
			return ask.Answer{Choice: choice}, nil
		}
	}
	return ask.Answer{Words: strings.TrimSpace(answer.Text)}, nil
}
