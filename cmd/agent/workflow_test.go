package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"agentrc/agent/llm/llmtest"
)

const branching = `
local items = {}
for i = 1, arg[1] do items[i] = i end
local results, errors = agent.map(items, function(i)
  local first = agent.ask("first " .. i)
  return first .. "+" .. agent.run("second " .. i .. " after " .. first).text
end, { limit = 10 })
assert(next(errors) == nil, select(2, next(errors)))
print(table.concat(results, "\n"))
`

// echo answers by the question alone, after one read if it has tools.
func echo(request *llmtest.Request) llmtest.Step {
	if len(request.ToolNames) > 0 && len(request.ToolResults) == 0 {
		return call("list_files")
	}
	return llmtest.Step{Text: "<" + request.UserTexts[0] + ">", Stall: 0.002}
}

func TestAKilledWorkflowGivesTheSameResultAndRepeatsNoFinishedRequest(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var logged map[string]bool // the answers in the log when this run began
	asked := make(chan struct{}, 10_000)
	r := newRigWith(t, llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
		mu.Lock()
		defer mu.Unlock()
		if logged["<"+request.UserTexts[0]+">"] {
			t.Errorf("%q was sent again", request.UserTexts[0])
		}
		asked <- struct{}{}
		return echo(request)
	}))
	r.write("flow.lua", branching)
	r.write("~/.agentrc.lua", `
		local calls = 0
		on("before_tool_use", function() calls = calls + 1; fs.exists "flow.lua" end)
		on("after_response", function() calls = calls + 1 end)`)
	unbroken, stderr, status := r.run("run", "--no-session", "flow.lua", "100")
	if status != 0 || strings.Count(unbroken, "\n") != 100 {
		t.Fatalf("status %d: %s", status, stderr)
	}

	answer := regexp.MustCompile(`"kind":"reply".*"text":"(<[^"]*>)".*\n`)
	noteAnswers := func() {
		// A request of the killed run may still be on its way to the server.
		time.Sleep(20 * time.Millisecond)
		mu.Lock()
		defer mu.Unlock()
		for logged = map[string]bool{}; len(asked) > 0; {
			<-asked
		}
		logs, _ := filepath.Glob(r.path("~/.local/share/agent/sessions/*/events.jsonl"))
		for _, log := range logs {
			content, _ := os.ReadFile(log)
			for _, match := range answer.FindAllStringSubmatch(string(content), -1) {
				logged[match[1]] = true
			}
		}
	}
	random := rand.New(rand.NewPCG(2, 0))
	for range 20 {
		noteAnswers()
		cmd := r.command("run", "--continue", "flow.lua", "100")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		exited := make(chan struct{})
		go func() {
			_ = cmd.Wait()
			close(exited)
		}()
		for range 1 + random.IntN(24) {
			select {
			case <-asked:
			case <-exited:
			}
		}
		_ = cmd.Process.Kill()
		<-exited
	}
	if noteAnswers(); len(logged) < 20 {
		t.Fatalf("only %d answers were logged", len(logged))
	}
	if stdout, stderr, _ := r.run("run", "--continue", "flow.lua", "100"); stdout != unbroken {
		t.Errorf("got:\n%s%s\nwant:\n%s", stdout, stderr, unbroken)
	}
}
