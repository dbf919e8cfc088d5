package ask

import (
	"strings"
	"testing"

	"agentrc/internal/testkit"
	"agentrc/tools"
)

func TestOtherAgentsQuestionsAreUnderstood(t *testing.T) {
	for given, want := range map[string]string{
		`{"question":"Q","choices":["a","b"]}`: `{"choices":["a","b"],"question":"Q"}`,
		`{"question":"Q","options":["a","b"]}`: `{"choices":["a","b"],"question":"Q"}`,
		`{"questions":[{"question":"Q","header":"H","multiSelect":false,"options":[{"label":"a","description":"fast"},{"label":"b"}]}]}`: `{"choices":["a: fast","b"],"question":"Q"}`,
		`{"questions":[{"question":"Q"},{"question":"R"}]}`:   "ask one question",
		`{"questions":[{"question":"Q","multiSelect":true}]}`: "the user picks one choice",
	} {
		args, err := tools.ParseArgs(given)
		testkit.Must(t, err)
		err = adapt(tools.AskTool, args)
		got := string(args.JSON())
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s gave %s, want %s", given, got, want)
		}
	}
}

func TestAQuestionNeedsWordsAndAFewChoices(t *testing.T) {
	for _, question := range []Question{
		{" ", []string{"a", "b"}}, {"Q", []string{"a"}}, {"Q", []string{"a", " "}}, {"Q", strings.Split("abcdefghij", "")},
	} {
		if question.check() == nil {
			t.Errorf("%q was accepted", question)
		}
	}
	testkit.Must(t, Question{"Q", strings.Split("abcdefghi", "")}.check())
}
