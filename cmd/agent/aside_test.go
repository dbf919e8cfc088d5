package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
)

func opensAside(request *llmtest.Request) bool {
	return strings.HasPrefix(request.UserTexts[len(request.UserTexts)-1], "<agent-aside>")
}

// isAside also counts a question that comes with a transcript.
func isAside(request *llmtest.Request) bool {
	return len(request.ToolNames) == 0 || opensAside(request)
}

func TestAsidesExtendTheLastRequestInEveryAPI(t *testing.T) {
	t.Parallel()
	for _, api := range []string{"chat", "responses", "messages", "gemini", "ollama"} {
		t.Run(api, func(t *testing.T) {
			t.Parallel()
			long := llmtest.Step{Thinking: "hm", Text: strings.Repeat("A long answer. ", 200)}
			r := newRig(t, call("list_files"), long, says("because"), says("tried"), says(`{"met": true}`), says("notes"))
			base := r.model.URL
			if api == "chat" || api == "responses" {
				base += "/v1"
			}
			r.write("~/.agentrc.lua", `provider "own" { api = "`+api+`", base_url = "`+base+`" }`)
			for _, prompt := range []string{"look", "/btw why?", "/goal it works", "/compact"} {
				if _, stderr, status := r.run("--provider", "own", "--session", "s", "-p", prompt); status != 0 {
					t.Fatalf("%s: status %d: %s", prompt, status, stderr)
				}
			}
			requests := r.model.Requests()
			if len(requests) != 6 || requests[0].API != api {
				t.Fatalf("%d requests in the API %s", len(requests), requests[0].API)
			}
			for aside, last := range map[int]int{2: 1, 4: 3, 5: 3} {
				request := requests[aside]
				if !opensAside(request) || !request.Extends(requests[last]) || strings.Contains(string(request.Body), `"none"`) {
					t.Errorf("request %d is no aside to request %d:\n%s", aside, last, request.Body)
				}
			}
		})
	}
}

func TestACallInAnswerToAnAsideDoesNotRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("hello"), call("write_file", "path", "made", "content", "x"), says("from the transcript"))
	r.run("--mode", "edit", "-p", "hi")
	stdout, _, _ := r.run("--mode", "edit", "-c", "-p", "/btw why?")
	r.wantIn(stdout, "from the transcript")
	if _, err := os.Stat(filepath.Join(r.project, "made")); err == nil || len(r.last().ToolNames) > 0 {
		t.Errorf("the call ran (%v), or the second try had the tools %v", err, r.last().ToolNames)
	}
}

func TestSummariesInMidTurnReuseTheCache(t *testing.T) {
	t.Parallel()
	model := &windowed{tokens: 16_000, work: reader(100)}
	r := longRig(t, model, window16k)
	r.run("-p", "go")
	requests := r.model.Requests()
	for i, request := range requests {
		if isAside(request) && (!opensAside(request) || !request.Extends(requests[i-1])) {
			t.Errorf("the summary in request %d does not extend the one before", i)
		}
	}
	if model.summaries == 0 {
		t.Error("nothing was summarised")
	}
}

func TestTheModelHearsOfAnUndoneTurnThatTheSummaryMayTellOf(t *testing.T) {
	t.Parallel()
	r := newRig(t, says(strings.Repeat("A long answer. ", 400)), says("b"), says("notes"))
	for _, prompt := range []string{"first", "second", "/compact", "/undo", "third"} {
		r.run("--session", "s", "-p", prompt)
	}
	r.wantIn(strings.Join(r.last().UserTexts, ""), "notes", "whatever is said of it above: second")
}

func TestAnAsideAfterAnEmptyReplyIsAMessageOfItsOwn(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("hello"))
	r.run("--session", "s", "-p", "hi")
	r.model.Push(slices.Repeat([]llmtest.Step{says(" ")}, 10)...)
	r.run("--session", "s", "-p", "go on")
	r.run("--session", "s", "-p", "/btw why?")
	if !opensAside(r.last()) {
		t.Errorf("the last message is %q", r.last().UserTexts[len(r.last().UserTexts)-1])
	}
}
