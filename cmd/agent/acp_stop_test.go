package main

import (
	"fmt"
	"strings"
	"testing"

	acp "github.com/coder/acp-go-sdk"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

func TestACPCancel(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		step   llmtest.Step
		answer string
		// sign shows once it is time to cancel.
		sign string
	}{
		"a reply":               {llmtest.Step{Text: strings.Repeat("word ", 50), Stall: 60}, "", "word"},
		"a command":             {shell("./job"), "", "begun"},
		"a question":            {shell("touch a"), "wait", "allow_once"},
		"by the question's end": {shell("touch a"), "cancel", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newTaskRig(t, "", test.step, says("Going on."))
			e := r.ide()
			e.willAnswer(test.answer)
			p := e.open()
			stop := p.begin("go")
			if test.sign != "" {
				e.until(test.sign, func() bool {
					return strings.Contains(asJSON(e.questions())+asJSON(p.now().calls)+p.now().said, test.sign)
				})
				if test.sign == "begun" {
					defer r.wantGone(r.awaitPid())
				}
				p.cancel()
			}
			r.wantText(stop(), "cancelled")
			r.wantNotIn(asJSON(p.now().calls), "pending", "in_progress")
			r.wantIn(p.say("next").said, "Going on.")
			if r.exists("a") {
				t.Error("the command ran")
			}
		})
	}
}

func TestACPACancelOnTheHeelsOfItsPrompt(t *testing.T) {
	t.Parallel()
	r := newRigWith(t, llmtest.StartFunc(func(*llmtest.Request) llmtest.Step { return llmtest.Step{Text: "slow", Stall: 60} }))
	e := r.ide()
	p := e.open()
	for i := 1; i <= 20; i++ {
		_, err := fmt.Fprintf(e.stdin, `{"jsonrpc":"2.0","id":"own%d","method":"session/prompt","params":{"sessionId":%q,"prompt":[{"type":"text","text":"go"}]}}
			{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":%[2]q}}`+"\n", i, p.id)
		testkit.Must(t, err)
		e.until("the prompt's end", func() bool { return strings.Count(e.wire(), `"stopReason":"cancelled"`) == i })
	}
}

func TestACPStopReasons(t *testing.T) {
	t.Parallel()
	r := newRig(t, llmtest.Step{Text: "cut", Finish: "length"}, llmtest.Step{Text: "no", Finish: "refusal"}, call("list_files"), llmtest.Step{Status: 401, Error: "bad key"})
	r.write("~/.agentrc.lua", `set { max_steps = 1 }
		on("user_prompt_submit", function(text) if text == "veto" then deny "not that" end end)`)
	p := r.ide().open()
	for _, test := range [][]string{
		{"one", "max_tokens"}, {"two", "refusal"}, {"three", "max_turn_requests"}, {"four", "-32000", "bad key"}, {"veto", "refusal"},
		{" ", "the message is empty"}, {"/modle", "did you mean"}, {"/clear", "begin a new thread"}, {"/setup", "in a terminal"}, {"/shell touch a", "only when typed"},
	} {
		r.wantIn(p.send(acp.TextBlock(test[0])), test[1:]...)
	}
	r.wantIn(p.now().said, "limit of 1 steps", "not that")
}

// An editor erases a refused turn, so the model must not keep it, and one that has done work must stay.
func TestACPARefusedPromptLeavesTheConversation(t *testing.T) {
	t.Parallel()
	refuses := llmtest.Step{Text: "no", Finish: "refusal"}
	r := newRig(t, writes("a", "x"), refuses, refuses, says("Done."))
	p := r.ide("--mode", "edit").open()
	r.wantIn(p.say("the first").said, "refused to answer")
	r.wantText(p.send(acp.TextBlock("the second")), "refusal")
	p.say("the third")
	r.wantIn(r.told(), "the first", "the third")
	r.wantNotIn(r.told(), "the second")
}

func TestACPARetryShowsNoTextTwice(t *testing.T) {
	t.Parallel()
	const answer = "The first part, the second part, and the third part."
	r := newRig(t, llmtest.Step{Text: answer, Cut: 3}, llmtest.Step{Text: answer, Chunk: 5})
	shown := r.ide().open().say("go")
	r.wantText(shown.said, answer)
	r.wantIn(shown.thought, "trying")
}
