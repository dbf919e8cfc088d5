package editor_test

import (
	"strings"
	"testing"

	"agentrc/cmd/agent/internal/termtest"
)

func TestAskPutsTheDraftAside(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.Type("draft")
	s.shows("you> draft")
	s.do("ask", "Run it?\n[y/n] ")
	s.WaitFor("[y/n]")
	s.Type("no" + left + backspace + del + "y" + enter)
	s.expect("answer y")
	s.shows("Run it?", "[y/n] y", "you> draft")
	s.Type(up + enter) // the answer is not in the history
	s.expect("submit draft")
}

func TestAskHearsAnAnswerRightAfterAMessage(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.Type("go" + enter)
	s.expect("submit go")
	s.do("busy", "")
	for _, prompt := range numbered("question %d? ", 5) {
		s.do("ask", prompt)
		s.WaitFor(prompt)
		s.Type("y" + enter)
		s.expect("answer y")
	}
}

func TestTypingUnderWayNeverAnswers(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.do("busy", "")
	s.Type("sa")
	s.do("ask", "allow? ")
	s.shows("you> sa", "a question opens when you pause")
	s.Type("y" + enter)
	s.expect("submit say")
	s.Type("y")
	s.shows("you> say", "allow?")
	s.Type("n" + enter)
	s.expect("answer n")
	s.shows("you> say", "allow? n", "you> y")
}

func TestAPasteNeverAnswers(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.do("ask", "allow? ")
	s.WaitFor("allow?")
	s.Paste("y\ny\n")
	s.shows("allow? y y")
	s.Type(enter)
	s.expect("answer y y")
}

func TestCancellingAQuestion(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	for i, key := range []string{ctrl('c'), esc, ctrl('d')} {
		verb := []string{"ask", "secret", "pick"}[i]
		s.do(verb, verb+"? ", "item")
		s.WaitFor(verb + "?")
		s.Type("y" + key)
		s.expect("error cancelled")
	}
	s.do("ask", "open? ")
	s.WaitFor("open?")
	s.do("ask", "queued? ")
	s.do("cancel", "")
	s.expect("error context canceled", "error context canceled")
	s.shows("ask?", "secret?", "pick?", "open?", "you>")
}

func TestQuestionsTakeTurns(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.do("ask", "first? ")
	s.shows("first?")
	s.do("ask", "second? ")
	s.do("print", "output")
	s.shows("output", "first?")
	s.Type("1" + enter)
	s.expect("answer 1")
	s.shows("output", "first? 1", "second?")
	s.do("close", "")
	s.expect("error cancelled")
}

func TestSecretIsNeverShown(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	s.do("secret", "key: ")
	s.WaitFor("key:")
	s.Type("hunter1" + ctrl('u') + "hunter")
	s.shows("key: [hidden]")
	s.Paste("23\n")
	s.Type(backspace + enter)
	s.expect("answer hunter2")
	s.Type(ctrl('y') + up + ".")
	s.shows("key:", "you> .")
	if strings.Contains(s.Raw(), "hunter") {
		t.Errorf("the secret was written: %q", s.Raw())
	}
}

func TestPick(t *testing.T) {
	t.Parallel()
	s := startSized(t, setup{}, 30, 6)
	s.do("pick", "Model", numbered("Model-%d", 5000)...)
	s.shows("Model:", "> Model-0", "  Model-1", "  Model-2", "  Model-3", "  1/5000")
	s.Type(up)
	s.endsWith("> Model-4999", "  5000/5000")
	s.Type("x")
	s.shows("Model: x", "  nothing matches")
	s.Type(enter + backspace)
	s.endsWith("  1/5000")
	s.Type("999 mod" + down + down)
	s.shows("Model: 999 mod", "  Model-999", "  Model-1999", "> Model-2999", "  Model-3999", "  3/5")
	s.Type(enter)
	s.expect("answer 2999")
	s.shows("Model: Model-2999", "you>")

	s.do("pick", "Which?", "gpt-mini", "gpt", "\x1b[2Jgpt")
	s.WaitFor("␛[2Jgpt")
	s.Type("gpt" + enter)
	s.expect("answer 1")
	s.do("pick", "Priced?", "gpt-mini  $1", "gpt       $5")
	s.WaitFor("$5")
	s.Type("gpt" + enter)
	s.expect("answer 1")
	s.do("pick", "Empty")
	s.expect("error there is nothing to pick from")
}

func TestAPickersLettersTakeActions(t *testing.T) {
	t.Parallel()
	s := start(t, setup{})
	for keys, want := range map[string]string{termtest.Enter: "0", "x" + termtest.Down + "c": "1c"} {
		s.do("act", "Go back", "one", "two")
		s.endsWith("Go back:", "> one", "  two", "Enter: all · c: conversation only", "f: fork")
		s.Type(keys)
		s.expect("answer " + want)
		s.endsWith("you>")
	}

	cmd := hostCommand(setup{})
	cmd.Env = append(cmd.Env, "TERM=dumb")
	s = launch(t, cmd, 80, 24).opened()
	s.do("act", "Go back", "one", "two")
	s.WaitFor("NUMBER f: fork")
	s.Type("2 f" + termtest.Enter)
	s.expect("answer 1f")
}
