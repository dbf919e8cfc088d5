// Package ask holds the tool with which the model puts a question to the user.
package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentrc/internal/text"
	"agentrc/tools"
)

// One digit picks a choice.
const minChoices, maxChoices = 2, 9

// ErrNobody is what the model hears where there is no one to ask.
var ErrNobody = errors.New("nobody can be asked in this run. If a choice is safe to assume, go on with it " +
	"and say so in your answer; otherwise end with the question")

// Question is what the model asks.
type Question struct {
	Question string   `json:"question"`
	Choices  []string `json:"choices" jsonschema:"2 to 9, the best first. The user may also answer freely."`
}

// Answer is one of the choices, or the user's own words. With neither, they chose none.
type Answer struct {
	Choice, Words string
}

// Func puts the question of a call to the user.
type Func func(ctx context.Context, callID string, question Question) (Answer, error)

// Tool makes the tool. If unattended is set, the model is not offered it.
func Tool(ask Func, unattended bool) tools.Tool {
	spec := tools.Spec{
		Name:        tools.AskTool,
		Description: "Ask the user one question with choices, when a decision is theirs and you cannot go on without it.",
		MainOnly:    true,
		NoScripts:   true,
		Aliases:     []string{"AskUserQuestion", "request_user_input", "ask_question"},
		Adapt:       adapt,
		Check: func(*tools.Env) error {
			if unattended {
				return ErrNobody
			}
			return nil
		},
	}
	return tools.New(spec, func(env *tools.Env, question Question) (tools.Action, error) {
		if err := errors.Join(spec.Check(env), question.check()); err != nil {
			return tools.Action{}, err
		}
		run := func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
			answer, err := ask(ctx, execCtx.CallID, question)
			if err != nil {
				return tools.Result{}, err
			}
			return answer.result(), nil
		}
		return tools.Action{Subject: text.OneLine(question.Question), Exclusive: true, Run: run}, nil
	})
}

func (q Question) check() error {
	isBlank := func(words string) bool { return strings.TrimSpace(words) == "" }
	switch {
	case isBlank(q.Question):
		return errors.New("the question is empty")
	case len(q.Choices) < minChoices || len(q.Choices) > maxChoices:
		return fmt.Errorf("give %d to %d choices, not %d; ask an open question in your answer instead",
			minChoices, maxChoices, len(q.Choices))
	case slices.ContainsFunc(q.Choices, isBlank):
		return errors.New("a choice is empty")
	default:
		return nil
	}
}

func (a Answer) result() tools.Result {
	switch {
	case a.Choice != "":
		return tools.Text("The user chose: " + a.Choice)
	case a.Words != "":
		return tools.Text("The user chose none of those, and said: " + a.Words)
	default:
		return tools.Text("The user chose none of those. End your turn, so that they can answer in their own words.")
	}
}

// adapt takes the list of questions that Claude Code and Codex have, if it holds one.
func adapt(_ string, args tools.Args) error {
	questions, listed, err := tools.Take[[]tools.Args](args, "questions")
	switch {
	case err != nil:
		return err
	case listed && len(questions) != 1:
		return errors.New("ask one question in each call")
	case listed:
		maps.Copy(args, questions[0])
	}
	if several, _, _ := tools.Take[bool](args, "multiSelect"); several {
		return errors.New("the user picks one choice; make each useful combination a choice, and leave multiSelect out")
	}
	args.Drop("header", "id")
	args.Rename("choices", "options")
	var options []struct{ Label, Description string }
	if json.Unmarshal(args["choices"], &options) == nil {
		choices := make([]string, len(options))
		for i, option := range options {
			choices[i] = strings.TrimSuffix(option.Label+": "+option.Description, ": ")
		}
		tools.Set(args, "choices", choices)
	}
	return nil
}
