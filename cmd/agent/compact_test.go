package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentrc/agent/llm/llmtest"
)

// windowed is a model with a real limit, at four bytes a token. It writes a
// summary when it is asked aside, and otherwise takes its steps from work.
type windowed struct {
	tokens int
	work   func(step int, request *llmtest.Request) llmtest.Step

	mu                          sync.Mutex
	steps, overflows, summaries int
}

func (w *windowed) answer(request *llmtest.Request) llmtest.Step {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case len(request.Body)/4 > w.tokens:
		w.overflows++
		return llmtest.Step{Status: 400, Error: map[string]any{"code": "context_length_exceeded", "message": "This model's maximum context length is exceeded."}}
	case isAside(request):
		w.summaries++
		return says(fmt.Sprintf("summary number %d", w.summaries))
	default:
		w.steps++
		return w.work(w.steps, request)
	}
}

// reader reads a file of 1 kB at each step, and at the end looks up what the third one said.
func reader(steps int) func(int, *llmtest.Request) llmtest.Step {
	return func(step int, request *llmtest.Request) llmtest.Step {
		switch {
		case step == 3:
			return call("read_file", "path", "fact.txt")
		case step < steps:
			return call("read_file", "path", "filler.txt", "limit", fmt.Sprint(100+step))
		case step == steps:
			return call("query_history", "query", "vault combination")
		case step == steps+1:
			return says(request.ToolResults[len(request.ToolResults)-1])
		default:
			return says("done")
		}
	}
}

func longRig(t testing.TB, model *windowed, rc string) *rig {
	r := newRigWith(t, llmtest.StartFunc(model.answer))
	r.write("fact.txt", "The vault combination is 4-8-15.\n")
	r.write("filler.txt", strings.Repeat("some ordinary line of code;\n", 32))
	r.write("~/.agentrc.lua", "set { max_steps = 10000, auto_clear = false }\n"+rc)
	return r
}

const window16k = `provider "custom" { context_window = 16000 }`

func TestALongSessionNeverFillsItsWindow(t *testing.T) {
	t.Parallel()
	model := &windowed{tokens: 16_000, work: reader(300)}
	r := longRig(t, model, window16k)
	stdout, stderr, status := r.run("-p", "never touch the blue wire")
	if status != 0 || model.overflows > 0 || model.summaries < 3 {
		t.Fatalf("status %d after %d overflows and %d summaries: %s", status, model.overflows, model.summaries, stderr)
	}
	r.wantIn(stdout, "4-8-15")
	r.wantIn(r.last().UserTexts[0], "never touch the blue wire", fmt.Sprintf("summary number %d", model.summaries))

	r.run("--continue", "-p", "and now?")
	if breaks, compactions := prefixBreaks(r.model.Requests()), strings.Count(stderr, "Compacted"); breaks != compactions {
		t.Errorf("the prefix broke %d times in %d compactions", breaks, compactions)
	}
}

func prefixBreaks(requests []*llmtest.Request) (breaks int) {
	requests = slices.DeleteFunc(requests, isAside)
	for i := 1; i < len(requests); i++ {
		if !requests[i].Extends(requests[i-1]) {
			breaks++
		}
	}
	return breaks
}

func TestAWindowThatNobodyReportedIsLearnt(t *testing.T) {
	t.Parallel()
	model := &windowed{tokens: 8_000, work: reader(150)}
	stdout, stderr, status := longRig(t, model, "").run("-p", "go")
	if status != 0 || !strings.Contains(stdout, "4-8-15") || model.overflows == 0 || model.overflows > 2 {
		t.Errorf("status %d after %d overflows: %s", status, model.overflows, stderr)
	}
}

func TestCompactingAHistoryTwiceTheWindow(t *testing.T) {
	t.Parallel()
	model := &windowed{tokens: 1_000_000, work: reader(120)}
	r := longRig(t, model, "")
	r.run("-p", "go")
	if size := len(r.last().Body) / 4; size < 32_000 {
		t.Fatalf("the history has only %d tokens", size)
	}
	model.mu.Lock()
	model.tokens = 16_000
	model.mu.Unlock()
	r.write("small.lua", window16k)
	for _, prompt := range []string{"/compact", "go on"} {
		if _, stderr, status := r.run("--rc", "small.lua", "-c", "-p", prompt); status != 0 || model.overflows > 0 {
			t.Fatalf("%s: status %d after %d overflows: %s", prompt, status, model.overflows, stderr)
		}
	}
}

func TestInstructionsThatFillTheWindowStopWithTheReason(t *testing.T) {
	t.Parallel()
	for _, lines := range []int{2000, 3000} { // nearly all of the window, and more than it
		model := &windowed{tokens: 16_000, work: reader(100)}
		r := longRig(t, model, window16k)
		r.write("AGENTS.md", strings.Repeat("Follow this rule closely.\n", lines))
		_, stderr, status := r.run("-p", "go")
		if requests := len(r.model.Requests()); status == 0 || requests > 15 {
			t.Errorf("%d lines: status %d after %d requests", lines, status, requests)
		}
		r.wantIn(stderr, "AGENTS.md and the tool list alone take")

		// The advice works, in the same session.
		r.write("AGENTS.md", "Be brief.")
		if _, stderr, status := r.run("-c", "-p", "go on"); status != 0 {
			t.Errorf("%d lines, then one: status %d: %s", lines, status, stderr)
		}
	}
}

func TestTheFirstRequestIsSmall(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write(".git/HEAD", "ref: refs/heads/main\n")
	r.run("-p", "hi")
	r.wantIn(string(r.last().Body), "spawn_background", "Git branch: main")
	// The test's folder has a longer name than a project's.
	if size := len(r.last().Body) - len(r.project) + len("/home/someone/src/project"); size > 7500 {
		t.Errorf("the request has %d bytes:\n%s", size, r.last().Body)
	}
}

func TestParallelResultsAreSeenBeforeTheyAreSummarised(t *testing.T) {
	t.Parallel()
	model := &windowed{tokens: 16_000}
	model.work = func(step int, request *llmtest.Request) llmtest.Step {
		if step > 1 && len(request.ToolResults) < 4 {
			t.Errorf("step %d has %d results", step, len(request.ToolResults))
		}
		if step > 12 {
			return says("done")
		}
		return llmtest.Step{Calls: slices.Repeat(call("read_file", "path", "large.txt", "limit", fmt.Sprint(400+step)).Calls, 4)}
	}
	r := longRig(t, model, window16k)
	r.write("large.txt", strings.Repeat("some ordinary line of code;\n", 400))
	if _, stderr, status := r.run("-p", "go"); status != 0 || model.summaries == 0 || model.overflows > 0 {
		t.Errorf("status %d after %d summaries and %d overflows: %s", status, model.summaries, model.overflows, stderr)
	}
}

func TestWhatOutlastsACompactionCannotFillTheWindow(t *testing.T) {
	t.Parallel()
	model := &windowed{tokens: 16_000, work: func(step int, _ *llmtest.Request) llmtest.Step {
		if step > 24 {
			return says("done")
		}
		return call("read_file", "path", fmt.Sprintf("d%d/a", step))
	}}
	r := longRig(t, model, window16k)
	for i := range 25 {
		r.write(fmt.Sprintf("d%d/a", i), "a")
		r.write(fmt.Sprintf("d%d/AGENTS.md", i), strings.Repeat("Follow this rule closely.\n", 160))
	}
	if _, stderr, status := r.run("-p", "go"); status != 0 {
		t.Fatalf("status %d: %s", status, stderr)
	}
	r.wantIn(r.last().UserTexts[0], "no longer fit")
}

func TestAPasteThatCannotFitCostsNoHistory(t *testing.T) {
	t.Parallel()
	model := &windowed{tokens: 16_000, work: reader(5)}
	r := longRig(t, model, window16k)
	r.run("-p", "go")
	if _, _, status := r.run("-c", "-p", strings.Repeat("pasted ", 15_000)); status != exitFailure || model.summaries > 0 {
		t.Errorf("status %d after %d summaries", status, model.summaries)
	}
	if _, stderr, status := r.run("-c", "-p", "hello"); status != 0 {
		t.Errorf("status %d: %s", status, stderr)
	}
}
