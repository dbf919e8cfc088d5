package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

// atif has the fields of the specification, which allows no others.
type atif struct {
	Version   string `json:"schema_version"`
	SessionID string `json:"session_id"`
	ID        string `json:"trajectory_id"`
	Notes     string
	Agent     struct {
		Name, Version string
		Model         string           `json:"model_name"`
		Tools         []map[string]any `json:"tool_definitions"`
	}
	Steps  []atifStep
	Totals struct {
		Prompt     int      `json:"total_prompt_tokens"`
		Completion int      `json:"total_completion_tokens"`
		Cached     int      `json:"total_cached_tokens"`
		Cost       *float64 `json:"total_cost_usd"`
		Steps      int      `json:"total_steps"`
	} `json:"final_metrics"`
	Subagents []atif `json:"subagent_trajectories"`
}

type atifStep struct {
	ID        int `json:"step_id"`
	Timestamp time.Time
	Source    string
	Message   *string
	Model     string `json:"model_name"`
	Reasoning string `json:"reasoning_content"`
	Requests  *int   `json:"llm_call_count"`
	Copied    bool   `json:"is_copied_context"`
	Extra     map[string]any
	Metrics   *struct {
		Prompt     int     `json:"prompt_tokens"`
		Completion int     `json:"completion_tokens"`
		Cached     int     `json:"cached_tokens"`
		Cost       float64 `json:"cost_usd"`
		Extra      map[string]any
	}
	Calls []struct {
		ID               string `json:"tool_call_id"`
		Name             string `json:"function_name"`
		Arguments, Extra map[string]any
	} `json:"tool_calls"`
	Observation struct {
		Results []struct {
			CallID  string `json:"source_call_id"`
			Content string
			Extra   map[string]any
			Refs    []struct {
				ID string `json:"trajectory_id"`
			} `json:"subagent_trajectory_ref"`
		}
	}
}

// trajectory reads a file, and holds it to the rules of ATIF v1.7.
func (r *rig) trajectory(name string) (read atif) {
	r.Helper()
	info, err := os.Stat(r.path(name))
	testkit.Must(r, err)
	r.wantText(info.Mode().String(), "-rw-------")
	decoder := json.NewDecoder(strings.NewReader(r.read(name)))
	decoder.DisallowUnknownFields()
	testkit.Must(r, decoder.Decode(&read))
	read.check(r)
	return read
}

func (a atif) check(t testing.TB) {
	t.Helper()
	rule := func(holds bool, what string) {
		t.Helper()
		if !holds {
			t.Errorf("not so: %s, in\n%s", what, a.outline())
		}
	}
	rule(a.Version == "ATIF-v1.7" && a.Agent.Name != "" && a.Agent.Version != "", "the root is complete")
	rule(len(a.Steps) > 0 && a.Totals.Steps == len(a.Steps), "there are steps, and they are counted")
	var linked, embedded []string
	for i, step := range a.Steps {
		rule(step.ID == i+1 && step.Message != nil && slices.Contains([]string{"system", "user", "agent"}, step.Source), "a step is complete")
		rule(step.Source == "agent" || step.Model+step.Reasoning == "" && step.Metrics == nil && step.Calls == nil, "only an agent's step has its fields")
		rule(step.Requests == nil || *step.Requests > 0 || step.Metrics == nil, "no request, no metrics")
		ids := []string{""}
		for _, call := range step.Calls {
			ids = append(ids, call.ID)
			rule(call.Arguments != nil, "arguments are an object")
		}
		for _, result := range step.Observation.Results {
			rule(slices.Contains(ids, result.CallID), "a result names a call of its step")
			for _, ref := range result.Refs {
				linked = append(linked, ref.ID)
			}
		}
	}
	for _, subagent := range a.Subagents {
		rule(!slices.Contains(embedded, subagent.ID), "ids are unique")
		embedded = append(embedded, subagent.ID)
		subagent.check(t)
	}
	rule(slices.Equal(slices.Sorted(slices.Values(linked)), slices.Sorted(slices.Values(embedded))), "each subagent is linked once")
}

// outline gives a line to each step but the agent's own remarks, and indents the subagents.
func (a atif) outline() string {
	var text strings.Builder
	for _, step := range a.Steps {
		words := []string{step.Source + ":", *step.Message}
		if step.Source == "system" && step.Extra["context_management"] == nil {
			continue
		}
		for i, call := range step.Calls {
			words = append(words, fmt.Sprintf("%s(%v)", call.Name, step.Observation.Results[i].Extra["status"]))
		}
		if step.Extra["undone"] != nil {
			words = append(words, "[undone]")
		}
		if step.Copied {
			words = append(words, "[copied]")
		}
		fmt.Fprintf(&text, "%.80s\n", strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	for _, subagent := range a.Subagents {
		for line := range strings.Lines(subagent.outline()) {
			text.WriteString("  " + line)
		}
	}
	return text.String()
}

func TestTrajectoryCoversTheWholeSession(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, step := range []llmtest.Step{
		call("task", "prompt", "look"), call("list_files"), says("seen"),
		{Thinking: "hm", Calls: []llmtest.Call{{Name: "grep", Args: "{broken"}, {Name: "grep", Args: "[1]"}, {Name: "nothing"}}},
		runLua(`tools.list_files { pattern = "*.go" }`), says("one"), says("two"), says("three"), says("aside"),
	} {
		r.model.Push(counted(step, 1000, 100))
	}
	r.write("~/.agentrc.lua", pricedRC)
	for _, prompt := range []string{"first", "second", "/undo", "third", "/undo", "/redo", "/btw why"} {
		r.runTo(0, "-m", "lab/m", "--session", "s", "--trajectory-out", "t.json", "-p", prompt)
	}
	whole := r.trajectory("t.json")
	r.wantText(whole.outline(), `user: first
agent: task(ran)
agent: grep(invalid) grep(invalid) nothing(invalid)
agent: run_lua(ran)
agent: list_files(ran)
agent: one
user: second [undone]
agent: two [undone]
system: Turns undone by the user: 1.
user: third
agent: three
system: Turns undone by the user: 1.
  user: look
  agent: list_files(ran)
  agent: seen
`)
	r.wantText(*whole.Steps[0].Message, r.model.Requests()[0].System)
	r.wantIn(r.read("t.json"), `"invalid_arguments":"{broken"`, `"arguments":{"pattern":"*.go"}`, `"llm_call_count":0`, `"reasoning_content":"hm"`, `"session_id":"s"`)
	r.wantText(fmt.Sprint(whole.Totals.Prompt, whole.Totals.Completion, *whole.Totals.Cost, whole.Subagents[0].Totals.Prompt), "9000 900 0.018 2000")

	r.model.Push(says("the summary"))
	r.runTo(0, "--session", "s", "--trajectory-out", "t.json", "-p", "/compact")
	compacted := r.trajectory("t.json")
	r.wantIn(compacted.outline(), "user: first\n", "system: The older messages were replaced by a summary.\n")
	r.wantIn(r.read("t.json"), "the summary", `{"type":"compaction","boundary":"replace"}`)
	if compacted.Totals.Cost != nil {
		t.Errorf("a price is unknown, and yet the total is %v", *compacted.Totals.Cost)
	}
}

func TestTrajectoryIsWrittenHoweverTheRunEnds(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("hello"), llmtest.Step{Status: 401}, call("task", "prompt", "inner"), says("found"), says("outer done"))
	c := r.repl("--no-session", "--trajectory-out", "t.json")
	c.say("hi", "hello")
	c.quit()
	r.wantText(r.trajectory("t.json").outline(), "user: hi\nagent: hello\n")

	testkit.Must(t, os.Chmod(r.path("t.json"), 0o644))
	r.runTo(1, "--trajectory-out", "t.json", "-p", "fail")
	r.wantText(r.trajectory("t.json").outline(), "user: fail\n")

	r.write("x.lua", `agent.run "outer" agent.exit(4)`)
	r.runTo(4, "run", "--trajectory-out", "t.json", "x.lua")
	r.wantIn(r.trajectory("t.json").outline(), "\n  user: outer\n  agent: task(ran)\n  agent: outer done\n    user: inner\n    agent: found\n")

	r.runTo(2, "--trajectory-out", "t.json", "--mode", "x", "-p", "hi")
	r.wantText(*r.trajectory("t.json").Steps[0].Message, "The run failed before its session began.")
	r.wantText(r.bash("ls -A"), "t.json\nx.lua\n")
}

func TestTrajectoryDestroysNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("work.lua", `sh "ln -s work.lua t.json"`)
	r.write("blocks.lua", `sh "mkdir blocked" agent.exit(0)`)
	for args, want := range map[string]string{
		"run --trajectory-out work.lua": "other than a trajectory", "--trajectory-out . -p hi": "not a regular file", "--trajectory-out /dev/null -p hi": "not a regular file",
		"--trajectory-out - -p hi": "name of a file", "--trajectory-out= -p hi": "name of a file", "--trajectory-out t.json check": "goes with",
	} {
		r.wantIn(r.lastError(2, strings.Fields(args)...), want)
	}
	r.runTo(0, "run", "--trajectory-out", "t.json", "work.lua")
	r.trajectory("t.json")
	r.wantText(r.read("work.lua"), `sh "ln -s work.lua t.json"`)
	r.wantIn(r.lastError(1, "run", "--trajectory-out", "blocked", "blocks.lua"), "--trajectory-out: ")
}
