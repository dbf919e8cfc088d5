package main

import (
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
)

func TestACPShowsACallWhileItIsWritten(t *testing.T) {
	t.Parallel()
	slow := writes("long.txt", strings.Repeat("word ", 40))
	slow.Delay = 0.05
	broken := slow
	broken.Cut = 12
	r := newRig(t, broken, slow, says("done"))
	e := r.ide("--mode", "edit")
	calls := e.open().say("go").calls
	r.wantIn(e.wire(), "kB so far", `"rawInput":{`)
	if len(calls) != 2 {
		t.Fatalf("the calls are %s", asJSON(calls))
	}
	r.wantIn(asJSON(calls[0]), "so far", "failed")
	r.wantIn(asJSON(calls[1]), "long.txt", "completed")
}

func TestACPShowsACompaction(t *testing.T) {
	t.Parallel()
	r := newRig(t, says(strings.Repeat("word ", 2000)), says("two"), llmtest.Step{Text: "A summary.", Stall: 0.5})
	p := r.ide().open()
	p.say("one")
	p.say("two")
	r.wantIn(strings.Join(p.say("/compact").activities, ","), "Compacting,ended")
}

func TestACPShowsWhatASubagentSays(t *testing.T) {
	t.Parallel()
	looks := call("list_files")
	looks.Text = "I look at the files first."
	r := newRig(t, call("task", "prompt", "look"), looks, llmtest.Step{Text: "Nothing.", Stall: 0.5}, says("done"))
	e := r.ide()
	e.open().say("go")
	r.wantIn(e.wire(), "I look at the files first.")
}
